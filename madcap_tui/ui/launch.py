"""Starting the app."""

import gc
import os

from madcap_tui.service.run import Run
from madcap_tui.service.service import Service
from madcap_tui.ui.driver import Launch
from madcap_tui.ui.hang_up import outliving_the_terminal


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
