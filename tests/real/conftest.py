import pytest
from platformdirs import user_cache_path

from madcap_tui.llm.quirks import Quirks


@pytest.fixture(scope="session")
def models_dir():
    """Outlives the tests, so that a model is downloaded once."""
    return user_cache_path("madcap-test-models")


@pytest.fixture(autouse=True)
def greedy(monkeypatch):
    """Left to sample, the tiny model now and then says nothing, or fills a short reply with blanks."""
    applied = Quirks.applied

    def without_sampling(lessons, body):
        settings = body.get("options", body)
        settings["temperature"] = 0
        return applied(lessons, body)

    monkeypatch.setattr(Quirks, "applied", without_sampling)
