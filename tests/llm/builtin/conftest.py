import httpx
import pytest

from madcap_tui.llm.builtin.fetcher import Fetcher
from madcap_tui.llm.builtin.library import Library
from tests.llm.builtin.mock_hub import MockHub
from tests.llm.calls import ignore


@pytest.fixture
def engine():
    pytest.importorskip("xllamacpp")


@pytest.fixture
def hub(serve):
    return MockHub(serve)


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "models")


@pytest.fixture
async def fetch(hub, library):
    """Fetch models as a new process would, without starting them. Returns the last one's file."""
    async with httpx.AsyncClient(trust_env=False, verify=False) as client:

        async def run(*models, report=ignore, **environ):
            fetcher = Fetcher(library, {"HF_ENDPOINT": hub.api.url, **environ}, lambda _: client)
            await fetcher.plan(models)
            return [await fetcher.fetch(model, report) for model in models][-1]

        yield run
