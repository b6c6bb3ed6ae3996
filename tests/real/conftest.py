import pytest
from platformdirs import user_cache_path


@pytest.fixture(scope="session")
def models_dir():
    """Outlives the tests, so that a model is downloaded once."""
    return user_cache_path("madcap-test-models")
