"""The actions on the run on show: steering, inspecting, rating, copying and exporting it."""

from functools import partialmethod

from textual.screen import Screen

from madcap_tui.core.choices import ModeName
from madcap_tui.core.domain import Rating
from madcap_tui.core.errors import UsageError
from madcap_tui.core.state import Flag, RunState
from madcap_tui.core.text import as_budget, counted
from madcap_tui.report import phrases
from madcap_tui.report.as_markdown import result_markdown
from madcap_tui.report.formats import save
from madcap_tui.report.result import readable
from madcap_tui.service.run import Run
from madcap_tui.ui.code_blocks import code_of, code_summary
from madcap_tui.ui.layout import plain
from madcap_tui.ui.panes.restatement import shown_flags
from madcap_tui.ui.runner import Runner
from madcap_tui.ui.screens import pages
from madcap_tui.ui.screens.dialogs import ChoiceDialog, PageDialog, TextDialog, ask_for_new_file, copy, notify
from madcap_tui.ui.screens.models import ready_to_play
from madcap_tui.ui.screens.run_view import RunView
from madcap_tui.ui.screens.sources import SourceDialog, Sources

_EXPORTS = {
    False: ("Short note", "the debated question and the result, for a pull request"),
    True: ("In full", "also the transcript, and your own words"),
}


class RunActions:
    """Each public method is the action of that name in `keys`."""

    def __init__(self, screen: Screen[None], run_view: RunView, runner: Runner) -> None:
        self.screen, self.run_view, self.runner = screen, run_view, runner

    @property
    def _run(self) -> Run:
        return self.runner.current()

    async def resume(self) -> None:
        state, budget = self._run.state, None
        if state.ended and state.ended.over_budget:
            dialog = TextDialog("New budget, in US dollars", f"{state.next_budget:g}", state.error or "")
            if (typed := await dialog.ask()) is None:
                return
            if not (budget := as_budget(typed)):
                raise UsageError("Give a sum above 0, such as 2.50.")
        if await ready_to_play(self.runner):
            self.runner.play(budget)

    async def correct(self) -> None:
        run = self._run
        assert run.state.rephrased
        note = "The debaters get this as it stands, in a new run."
        if text := await TextDialog("Debate this instead", run.state.rephrased.text, note).ask():
            await self.runner.start(self.runner.linked(text))

    async def object(self) -> None:
        note = (
            "The Answerer must reply to it, and is not told that it is yours. "
            "The Critic does not see it, so edit the question to add a fact."
        )
        if text := await TextDialog("Your objection", note=note).ask():
            await self.runner.steer(lambda run: run.object_to(text), interrupt=False)

    async def another_round(self) -> None:
        await self.runner.steer(Run.add_round, interrupt=False)
        notify(self.screen, f"The Critic will read round {self._run.state.rounds_owed}.")

    async def verdict_now(self) -> None:
        turn = self._run.state.turns.get(self._run.state.verdict_key)
        if not (turn and turn.status == "live"):
            await self.runner.steer(Run.call_verdict, interrupt=True)

    async def dismiss_flag(self) -> None:
        state = self._run.state
        flags = sorted(shown_flags(state), key=lambda flag: not flag.drift.firm)
        choices = {flag: plain(_described(flag, state)) for flag in flags}
        flag = flags[0] if len(flags) == 1 else await ChoiceDialog("Which flag?", choices).ask()
        if flag:
            self._run.toggle_flag(flag)

    async def _rerun_as(self, mode: ModeName) -> None:
        run = self._run
        assert run.state.rephrased
        self.runner.set_mode(mode)
        if await ready_to_play(self.runner):
            await self.runner.start(self.runner.linked(run.state.rephrased.text, mode))

    to_roundtable = partialmethod(_rerun_as, "roundtable")
    to_debate = partialmethod(_rerun_as, "debate")

    async def decide(self) -> None:
        service, note = self.runner.service, "Later audits of similar questions are told of it."
        if text := await TextDialog("What do you decide, and why?", note=note).ask():
            service.runs.decide(self._run, text)

    async def prompt(self) -> None:
        if turn := self.run_view.selected_turn:
            title = turn.title if turn.is_given else f"What {turn.title} was sent · {turn.key} · {turn.seat}"
            await PageDialog(title, pages.prompt_page(turn)).ask()

    async def source(self) -> None:
        """Open the sources of what is selected, or else the verdict's, or else any that the run has."""
        view, focused = self.run_view, self.screen.focused
        sources = Sources(self._run.earlier, self._run.state)
        if focused is view.evidence:
            await SourceDialog(sources.of_looks(), view.evidence.highlighted or 0).ask()
        elif focused is view.ledger and (objection := view.ledger.selected):
            if own := sources.of_objections([objection]):
                await SourceDialog(own).ask()
            else:
                why = "what it quotes was not found" if objection.quotes else "it quotes nothing"
                notify(self.screen, f"O{objection.number} has no source: {why}.")
        else:
            turn = view.selected_turn if focused is view.transcript else None
            found = (turn and sources.of_turn(turn)) or sources.of_verdict() or sources.of_looks()
            await SourceDialog(found or sources.of_objections(self._run.state.objections)).ask()

    async def zoom(self) -> None:
        screen, tab_order = self.screen, self.run_view.tab_order
        if screen.maximized:
            screen.minimize()
        else:
            self.run_view.go_to(pane := screen.focused if screen.focused in tab_order else tab_order[0])
            screen.maximize(pane, container=False)
        screen.refresh_bindings()
        self.runner.on_change()

    async def thinking(self) -> None:
        self.run_view.transcript.thinking_shown ^= True
        if self.run_view.shows_result:
            self.run_view.switch_view()
        self.run_view.show()

    async def changes(self) -> None:
        if len(self._run.state.answered_rounds) == 1:
            notify(self.screen, "Nothing changed: the first answer is also the last.")
        else:
            await PageDialog("What changed", pages.changes_page(self._run.state)).ask()

    async def details(self) -> None:
        await PageDialog("Usage and attachments", pages.details_page(self._run.state), wide=False).ask()

    async def _rate(self, rating: Rating) -> None:
        """Rate the verdict, or take back the same rating."""
        run, runs = self._run, self.runner.service.runs
        runs.rate(run, None if run.state.rating == rating else rating)
        if run.state.rating == "wrong" and len(run.state.final_polls) == 1 and not run.state.is_opinion:
            dialog = TextDialog("The right answer, if you know it", note="Votes learn most from this.")
            if answer := await dialog.ask():
                runs.rate(run, "wrong", answer)

    rate_right = partialmethod(_rate, "right")
    rate_wrong = partialmethod(_rate, "wrong")

    async def copy_verdict(self) -> None:
        copy(self.screen, result_markdown(self._run.state), "the result")

    async def copy_code(self) -> None:
        if not (blocks := code_of(self._run.state)):
            raise UsageError("This debate holds no code block.")
        choices = {block: code_summary(block) for block in blocks}
        if block := blocks[0] if len(blocks) == 1 else await ChoiceDialog("Which code?", choices).ask():
            lines = counted(len(block.code.splitlines()), "line")
            copy(self.screen, block.code, f"{lines} of code ({block.origin})")

    async def export(self) -> None:
        state = self._run.state
        forms = {
            form: plain(f"{name:<12}", "bold") + plain(holds, "$muted")
            for form, (name, holds) in _EXPORTS.items()
        }
        if (full := await ChoiceDialog("Export", forms).ask()) is None:
            return
        note = "End the name in .md for Markdown, .html for one page, or .json, which is always in full."
        if path := await ask_for_new_file("Export to", f"madcap-{state.id}.md", note):
            save(state, path, full=full)
            notify(self.screen, f"Wrote {path}.")


def _described(flag: Flag, state: RunState) -> str:
    where = f"round {flag.round}" if flag.round else "the question"
    choice = "Bring back" if flag in state.dismissed else "Dismiss"
    drift = flag.drift.model_copy(update={"quote": phrases.flagged_words(flag, state)})
    return f"{choice} · {where} · {readable(phrases.flag(drift), state)}"
