import pytest
from textual.app import App

from madcap_tui.ui.layout import line
from madcap_tui.ui.panes.base import StaticText, TextPane


class Growing(TextPane):
    TITLE, HINTS = "", ()
    DEFAULT_CSS = "Growing { height: auto; }"


@pytest.mark.parametrize("kind", [Growing, StaticText])
async def test_a_pane_grows_to_lines_that_came_while_a_layout_was_pending(kind):
    async with App().run_test() as pilot:
        await pilot.app.mount(pane := kind())
        await pilot.pause()
        pane.refresh(layout=True)
        pane.screen._clear_arrangement_cache()
        pane.screen._refresh_layout()
        pane.draw("three", lambda: [line("one"), line("two"), line("three")])
        await pilot.pause()
        await pilot.pause()
        assert pane.size.height == 3
