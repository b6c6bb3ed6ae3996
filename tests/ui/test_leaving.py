"""The app as a process in a terminal, left in mid-stream in each way that there is."""

import os
import signal
import sys

import pytest

from tests.debaters import Held

Terminal = pytest.importorskip("tests.ui.terminal").Terminal

WAYS = {
    "quit": (lambda terminal: terminal.type("\x11"), 0),
    "SIGTERM": (lambda terminal: terminal.process.send_signal(signal.SIGTERM), 130),
    "closed": (lambda terminal: terminal.hang_up(), 130),
}


@pytest.mark.parametrize("way", WAYS)
def test_nothing_is_left_behind_and_the_run_resumes(models, madcap, way):
    leave, status = WAYS[way]
    models.will(Answer=Held("Halfway"))
    with Terminal([sys.executable, "-m", "madcap_tui", "Q?"], os.environ) as terminal:
        terminal.shows("Halfway")
        leave(terminal)
        assert terminal.exit_status() == status
        assert way == "closed" or terminal.is_as_it_was
    assert models.asked("Answer")[0].received.hung_up.wait(30)
    assert madcap("history", "list", "--json").json[0]["status"] == "stopped"
    assert (madcap("resume", "last", "--json").json["status"], len(models.asked("Rephrasing"))) == ("done", 1)


def test_no_color_leaves_the_terminal_its_own_colours(models):
    with Terminal([sys.executable, "-m", "madcap_tui"], os.environ | {"NO_COLOR": "1"}) as terminal:
        terminal.shows("Type a question")
    assert (b"38;2;" in terminal.written, b"48;2;" in terminal.written) == (False, False)
