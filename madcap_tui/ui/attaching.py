"""What goes with the next question, and what it would cost to send."""

import asyncio

from textual.content import Content

from madcap_tui.core.domain import Attachments
from madcap_tui.core.errors import MadcapError
from madcap_tui.core.text import one_line
from madcap_tui.ui.driver import Driver
from madcap_tui.ui.sheet import plain


class Attaching:
    def __init__(self, driver: Driver, given: Attachments) -> None:
        self._driver, self._given = driver, given

    @property
    def waiting(self) -> Attachments:
        """What came with the command waits until a run that had it reaches a verdict: a pipe is read once."""
        sent = (set(state.started.attachments.receipt) for state in self._driver.conversation)
        if self._given.receipt and any(set(self._given.receipt) <= receipt for receipt in sent):
            self.forget()
        return self._given

    def forget(self) -> None:
        self._given = Attachments()

    async def gathered(self, paths: list[str]) -> Attachments:
        """Read in a thread, since a folder or a PDF can take seconds."""
        if not paths:
            return self.waiting
        service, exclude = self._driver.service, self._driver.options.exclude
        return self.waiting + await asyncio.to_thread(service.attach, paths, exclude=exclude)

    async def cost(self, paths: list[str]) -> Content:
        """The estimate in a line, or why the files cannot be sent. Empty where the run is free."""
        driver = self._driver
        try:
            attachments = await self.gathered(paths)
        except MadcapError as error:
            return plain(one_line(str(error)), "$error")
        estimate = driver.seating and await driver.service.estimate(
            driver.options, driver.seating, attachments, earlier=driver.conversation
        )
        if not estimate:
            return Content()
        return plain(estimate.summary, "$muted" if estimate.fits else "bold $warning")
