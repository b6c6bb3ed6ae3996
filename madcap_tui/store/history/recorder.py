"""Stores one run's events as they happen."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace

from madcap_tui.core import events
from madcap_tui.core.errors import MadcapError, NotSavedError
from madcap_tui.core.events import Event
from madcap_tui.core.state import RunState
from madcap_tui.store.history.runs import Annotation, History

_CHANGES_THE_ROW = (
    events.Seated,
    events.Rephrased,
    events.Ruled,
    events.RunEnded,
    events.Rated,
    events.UserDecided,
    events.UserObjected,
    events.RoundAdded,
)


class Recorder:
    """A listener that saves events. Any that cannot be saved are retried with each later one."""

    def __init__(
        self,
        history: History,
        state: RunState,
        stored: int,
        annotate: Callable[[RunState], Mapping[Annotation, object]],
    ) -> None:
        self._history, self._state, self._annotate = history, state, annotate
        # The next event's position. It is taken if another process has added to the run.
        self._stored = stored
        self._waiting: list[Event] = [] if stored else [state.started]
        self._playing = False
        self.not_saved: NotSavedError | None = None
        """Set while the history lacks part of a run that has ended."""

    def __call__(self, event: Event) -> None:
        if isinstance(event, events.Transient | events.Seated):
            return
        self._waiting.append(event)
        if self._playing:
            with suppress(MadcapError):
                self._store(self._state)
        else:
            with self._history.locks.hold(self._state.id):
                self._store(self._state)

    def catch_up(self) -> bool:
        """Try again to store what waits, and say whether all is stored now."""
        with suppress(MadcapError):
            if self._waiting:
                with self._history.locks.hold(self._state.id, wait_seconds=0):
                    self._store(self._state)
        return self.is_saved

    @property
    def is_saved(self) -> bool:
        return not self._waiting

    @property
    def is_stale(self) -> bool:
        """Whether another process has added to the run since it was opened here."""
        # When the history is gone or damaged, the copy here is the only one.
        with suppress(MadcapError):
            return self._history.length(self._state.id) > self._stored
        return False

    @contextmanager
    def playing(self, seated: events.Seated) -> Iterator[None]:
        """Lock and save the run while it plays. A failure to save stops it only before the first call."""
        state = self._state
        with self._history.locks.hold(state.id):
            self._store(replace(state, seatings=[seated], status="running"), seated)
            self._playing = True
            try:
                yield
            finally:
                self._playing = False
                self._finish()

    def _finish(self) -> None:
        try:
            if self._waiting:
                self._store(self._state)
        except MadcapError as error:
            ruled = any(isinstance(event, events.Ruled) for event in self._waiting)
            what = "The verdict" if ruled else "The end of the run"
            self.not_saved = NotSavedError(
                f"{what} was not saved. {error} `madcap resume {self._state.id}` would repeat the calls "
                "that the history lacks."
            )
            raise self.not_saved from None

    def _store(self, state: RunState, *more: Event) -> None:
        added = [*self._waiting, *more]
        changed = any(isinstance(event, _CHANGES_THE_ROW) for event in added)
        self._history.append(state, self._stored, added, self._annotate(state) if changed else None)
        self._stored += len(added)
        self._waiting.clear()
        self.not_saved = None
