"""Using the app as a person does: keys in, text on the screen out."""

import asyncio
import re

from textual.pilot import Pilot
from textual.widgets import Footer

from madcap_tui.ui.screens.debate import DebateScreen

LARGE, SMALL = (160, 45), (80, 24)


class User:
    def __init__(self, pilot: Pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def state(self):
        return self.app.runner.state

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    def words_where(self, styled):
        """The text on the screen whose Rich style passes a test."""
        strips = self.app.screen._compositor.render_strips()
        runs = (
            segment.text for strip in strips for segment in strip if segment.style and styled(segment.style)
        )
        return " ".join(" ".join(runs).split())

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.pilot.pause()

    async def type(self, text, then="enter"):
        await self.press(*text, *[then] * bool(then))

    async def until(self, condition):
        try:
            async with asyncio.timeout(60):
                while not condition():
                    await self.pilot.pause()
        except TimeoutError:
            raise AssertionError(f"It never happened. The screen:\n{self.screen}") from None

    async def sees(self, *texts):
        await self.until(lambda: all(text in re.sub(" +", " ", self.screen) for text in texts))

    async def is_told(self, text):
        await self.until(lambda: any(text in notice.message for notice in self.app._notifications))

    async def settled(self, done=lambda: True):
        """The run has ended, and the screen has caught up with it."""
        await self.until(lambda: self.state and not self.app.runner.running and done())
        await self.drawn()

    async def drawn(self):
        debate = self.app.screen_stack[0]
        assert isinstance(debate, DebateScreen)
        await self.until(lambda: not debate._draw_due)
        await self.pilot.pause()

    async def ready_for_a_picture(self):
        """The footer is rebuilt some frames after its keys change, and a busy machine cuts a pause short."""
        await self.drawn()
        await self.until(self._footer_is_current)
        await self.pilot.pause()

    def _footer_is_current(self):
        screen = self.app.screen
        wanted = {each.binding.action for each in screen.active_bindings.values() if each.binding.show}
        return all(
            {key.action for key in footer.query("FooterKey").exclude(".-command-palette") if key.size}
            == wanted
            for footer in screen.query(Footer)
        )

    async def debates(self, question="Q?"):
        before = self.state
        await self.type(question)
        await self.settled(lambda: self.state is not before)
