import httpx
import pytest
from platformdirs import user_cache_path

from tests.real import repeatable


@pytest.fixture(scope="session")
def models_dir():
    """Outlives the tests, so that a model is downloaded once."""
    return user_cache_path("madcap-test-models")


@pytest.fixture(autouse=True)
def repeatable_replies(monkeypatch):
    monkeypatch.setattr(httpx.AsyncClient, "build_request", repeatable.build_request)
