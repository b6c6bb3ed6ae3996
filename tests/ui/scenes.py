"""Moments of the scripted demo, for the snapshots and the screenshots alike."""

import asyncio
from contextlib import contextmanager
from datetime import UTC, date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from unittest.mock import patch

from madcap_tui.service.demo import QUESTION, scripted_service
from madcap_tui.service.options import RunOptions
from madcap_tui.ui.app import MadcapApp
from madcap_tui.ui.runner import Launch, Runner
from tests.ui import refunds
from tests.ui.using import User

NOON = datetime(2027, 1, 2, 12).astimezone().astimezone(UTC)


async def _without_a_thread(work, /, *args, **kwargs):
    """Stand in for `asyncio.to_thread`, and always return after the calls begun beside it have queued.

    The second reader starts after work in a thread, so its place among the turns would depend on timing.
    """
    # Ballots queue within three turns of the event loop, and no reply arrives within six.
    for _ in range(4):
        await asyncio.sleep(0)
    return work(*args, **kwargs)


@contextmanager
def stopped_clock():
    with (
        patch("asyncio.to_thread", _without_a_thread),
        patch("madcap_tui.tools.toolbox._in_thread", lambda _, work: _without_a_thread(work, Event())),
        patch.object(Runner, "seconds", 0),
        patch("madcap_tui.service.new_run._new_identity", lambda: {"id": "5c81f7ed00", "at": NOON}),
        # Rewording a prompt then changes no picture.
        patch("madcap_tui.llm.scripted.estimate_tokens", lambda _: 300),
        patch("textual.widgets.TextArea._restart_blink", lambda self: None),
        patch("textual.widgets.Input._toggle_cursor", lambda self: None),
    ):
        yield


@contextmanager
def demo_app(question=QUESTION):
    with scripted_service(seconds_a_word=0) as service, stopped_clock():
        yield MadcapApp(service, Launch(question=question, scripted=bool(question)))


@contextmanager
def review_app():
    with (
        TemporaryDirectory() as folder,
        patch("madcap_tui.service.demo._reply", refunds.scripted),
        scripted_service(seconds_a_word=0) as service,
        stopped_clock(),
    ):
        run = service.reviews.new_run(RunOptions(), folder=str(refunds.repository(Path(folder))))
        yield MadcapApp(service, Launch(run=run, play=True, scripted=True))


async def welcome(user):
    await user.sees("Type a question")


async def clarification(user):
    await user.sees("The Judge asks")


async def verdict(user):
    await clarification(user)
    await user.press("down", "enter")
    await user.settled()


async def panes(user):
    await verdict(user)
    await user.press("ctrl+o")


async def ledger(user):
    await verdict(user)
    await user.press("tab", "tab")


async def evidence(user):
    await ledger(user)
    await user.press("tab")


async def source(user):
    await ledger(user)
    await user.press("s")
    await user.sees("Computed")


async def transcript(user):
    await verdict(user)
    await user.press("tab", "1")


async def drift(user):
    await transcript(user)
    await user.press("tab", "z")


async def changes(user):
    await verdict(user)
    await user.press("tab", "c")


async def code(user):
    await verdict(user)
    await user.press("tab", "b")


async def profile(user):
    await verdict(user)
    service = user.app.service
    curator, model = service.curator, service.config.cast.answerer
    curator.mark(
        curator.add(model, "Ignores the cost of running what it recommends.", 1).id, "pinned", on=True
    )
    curator.add(model, "Generalises from a single case.", 1)
    curator.mark(curator.add(model, "Prefers the newer tool.", 1).id, "muted", on=True)
    service.profile.change(
        lambda notes: [note.model_copy(update={"last_seen": date(2027, 1, 2)}) for note in notes]
    )
    await user.press("f2")
    await user.sees("Generalises")


async def history(user):
    await verdict(user)
    await user.press("f3")
    await user.sees("1 run", "Keep the queue in Postgres")


async def models(user):
    await user.press("f4")
    await user.until(lambda: "Use this cast" in user.screen and "Looking for" not in user.screen)


async def code_review(user):
    await user.settled(lambda: user.state.decision)
    await user.sees("Confirmed by")


async def code_review_overview(user):
    await code_review(user)
    await user.press("p")


SCENES = {
    scene.__name__: scene
    for scene in (
        welcome,
        clarification,
        verdict,
        panes,
        ledger,
        evidence,
        source,
        transcript,
        drift,
        changes,
        code,
        profile,
        history,
        models,
        code_review,
        code_review_overview,
    )
}


def app_for(name):
    if name.startswith("code_review"):
        return review_app()
    return demo_app(None if name in ("welcome", "models") else QUESTION)


async def stage(name, pilot, theme="dark"):
    pilot.app.theme = theme
    user = User(pilot)
    await SCENES[name](user)
    await user.ready_for_a_picture()
