import os
from contextlib import asynccontextmanager

import pytest

from madcap_tui.service.service import Service
from madcap_tui.ui.app import MadcapApp
from madcap_tui.ui.runner import Launch
from tests.ui.using import LARGE, User


@pytest.fixture
def app(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("madcap_tui.ui.screens.debate.FRAME_SECONDS", 0.01)
    # The pilot naps after each key.
    monkeypatch.setattr("textual._wait.SLEEP_GRANULARITY", 0.003)

    @asynccontextmanager
    async def opened(size=LARGE, **launch):
        async with MadcapApp(Service(os.environ), Launch(**launch)).run_test(size=size) as pilot:
            yield User(pilot)

    return opened
