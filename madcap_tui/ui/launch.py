"""Starting the app."""

import gc
import os
from dataclasses import dataclass, field

from madcap_tui.core.domain import Attachments
from madcap_tui.service.service import Run, RunOptions, Service
from madcap_tui.ui.hang_up import outliving_the_terminal


@dataclass(frozen=True)
class Launch:
    options: RunOptions = field(default_factory=RunOptions)
    question: str | None = None
    attachments: Attachments = field(default_factory=Attachments)
    """For the first question."""
    run: Run | None = None
    """To show, and go on from."""
    scripted: bool = False


def open_app(service: Service, launch: Launch) -> Run | None:
    """Gives the run that was on the screen when the user quit."""
    if os.environ.get("TERM_PROGRAM") == "iTerm.app":
        # With the Kitty protocol on, iTerm2 loses text composed in an input method.
        os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
    from madcap_tui.ui.app import MadcapApp

    app = MadcapApp(service, launch)
    # Collections would otherwise walk every imported module while text streams.
    gc.freeze()
    with outliving_the_terminal():
        app.run()
    if app.return_code:
        raise SystemExit(app.return_code)
    return app.driver.run
