"""Starts the app. It imports Textual last, since Textual reads its environment at import."""

import gc
import os

from madcap_tui.service.run import Run
from madcap_tui.service.service import Service
from madcap_tui.ui.runner import Launch
from madcap_tui.ui.signals import surviving_hang_up


def open_app(service: Service, launch: Launch) -> Run | None:
    """Run the app, and return the run that was on the screen when the user quit."""
    if os.environ.get("TERM_PROGRAM") == "iTerm.app":
        # With the Kitty protocol on, iTerm2 loses text composed in an input method.
        os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
    from madcap_tui.ui.app import MadcapApp

    app = MadcapApp(service, launch)
    # Collections would otherwise walk every imported module while text streams.
    gc.freeze()
    with surviving_hang_up():
        app.run()
    if app.return_code:
        raise SystemExit(app.return_code)
    return app.runner.run
