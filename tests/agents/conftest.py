import pytest

from tests.agents.standing_in import StandIns
from tests.llm.conftest import open_gateway  # noqa: F401
from tests.ui.conftest import app  # noqa: F401


@pytest.fixture
def agents(tmp_path, monkeypatch):
    stand_ins = StandIns(tmp_path)
    for name, value in stand_ins.environ.items():
        monkeypatch.setenv(name, value)
    return stand_ins
