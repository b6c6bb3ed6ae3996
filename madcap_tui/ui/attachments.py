"""The attachments of the next question, and what it would cost to send them."""

import asyncio

from textual.content import Content

from madcap_tui.core.domain import Attachments
from madcap_tui.core.errors import MadcapError
from madcap_tui.core.text import one_line
from madcap_tui.ui.layout import plain
from madcap_tui.ui.runner import Runner


class NextAttachments:
    def __init__(self, runner: Runner, given: Attachments) -> None:
        self._runner, self._given = runner, given

    @property
    def pending(self) -> Attachments:
        """The command line's attachments, kept until a run reaches a verdict, since a pipe is read once."""
        sent = (set(state.started.attachments.receipt) for state in self._runner.conversation)
        if self._given.receipt and any(set(self._given.receipt) <= receipt for receipt in sent):
            self.forget()
        return self._given

    def forget(self) -> None:
        self._given = Attachments()

    async def gather(self, paths: list[str]) -> Attachments:
        """The pending attachments and these paths, read in a thread since a folder can take seconds."""
        if not paths:
            return self.pending
        service, exclude = self._runner.service, self._runner.options.exclude
        return self.pending + await asyncio.to_thread(service.attach, paths, exclude=exclude)

    async def cost(self, paths: list[str]) -> Content:
        """The estimate in a line, or why the files cannot be sent. Empty where the run is free."""
        runner = self._runner
        try:
            attachments = await self.gather(paths)
        except MadcapError as error:
            return plain(one_line(str(error)), "$error")
        estimate = runner.seating and await runner.service.estimate(
            runner.options, runner.seating, attachments, earlier=runner.conversation
        )
        if not estimate:
            return Content()
        return plain(estimate.summary, "$muted" if estimate.fits else "bold $warning")
