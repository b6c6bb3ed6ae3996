"""Fetch the models of a cast: check them all first, then download them one by one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

import httpx

from madcap_tui.core.errors import MadcapError
from madcap_tui.llm.builtin import weights
from madcap_tui.llm.builtin.catalog import ALTERNATIVES, TIERS
from madcap_tui.llm.builtin.hub import Hub
from madcap_tui.llm.builtin.library import Library
from madcap_tui.llm.builtin.plans import FetchPlan, plan_for
from madcap_tui.llm.call import OnProgress


class Fetcher:
    def __init__(
        self, library: Library, environ: Mapping[str, str], client_for: Callable[[str], httpx.AsyncClient]
    ) -> None:
        self._library = library
        # A folder's conversion needs no hub, and so no valid settings for one.
        self._hub = cache(partial(Hub, environ, client_for))
        self._planned: dict[str, tuple[FetchPlan, str]] = {}

    async def plan(self, models: Sequence[str]) -> None:
        """Refuse a model that cannot be had or run, or that has no room, before any is downloaded."""
        with _naming_alternatives(models):
            plans = {model: await plan_for(model, self._library, self._hub) for model in models}
            distinct = list({plan.target: plan for plan in plans.values()}.values())
            weights.check_space(distinct)
        downloads = [plan.target for plan in distinct if plan.download_bytes]
        total = f"{sum(plan.download_bytes for plan in distinct) / 1e9:.1f} GB in all"
        notes = {path: f" ({place} of {len(downloads)}, {total})" for place, path in enumerate(downloads, 1)}
        for model, plan in plans.items():
            self._planned[model] = plan, notes.get(plan.target, "") if len(downloads) > 1 else ""

    async def fetch(self, model: str, report: OnProgress) -> Path:
        if model not in self._planned:
            await self.plan([model])
        plan, note = self._planned.pop(model)
        with _naming_alternatives([model]):
            await weights.fetch(plan, self._hub, report, note)
        return plan.target


@contextmanager
def _naming_alternatives(models: Sequence[str]) -> Iterator[None]:
    try:
        yield
    except MadcapError as error:
        if TIERS["standard"].models.issuperset(models):
            error.args = (f"{error} {ALTERNATIVES}",)
        raise
