"""The verdict, the label that it earned and why; or why there is none."""

from collections.abc import Iterator

from textual.content import Content

from madcap_tui.domain import Decision
from madcap_tui.export import wording
from madcap_tui.run_state import RunState
from madcap_tui.ui import keys
from madcap_tui.ui.panes.base import CONFIDENCE_STYLES, SheetPane
from madcap_tui.ui.prose import bare, prose
from madcap_tui.ui.sheet import Part, Row, labelled, line, plain, spaced


class VerdictPane(SheetPane):
    TITLE = "Verdict"
    HINTS = ("rate_right", "rate_wrong", "copy_verdict", "export", "changes", "object", "zoom")

    def show(
        self, state: RunState, *, running: bool, problem: str | None, record: str | None, alerts: list[str]
    ) -> None:
        decision, turn = state.decision, state.turns.get(state.verdict_key)
        if decision:
            confidence = decision.label.confidence
            self.entitle(
                Content("Verdict ")
                + plain(wording.badge(confidence), f"bold {CONFIDENCE_STYLES[confidence]}")
            )
            source = (
                state.id,
                decision,
                state.status,
                len(state.results),
                state.noted,
                record,
                problem,
                alerts,
            )
            health = [labelled("Health", alert, "$warning") for alert in alerts]
            self.draw(
                source,
                lambda: spaced(
                    [*_decided(state, decision, record, problem, self._next_steps(state)), health]
                ),
            )
        elif not running:
            self.entitle(plain("No verdict", "bold $error"))
            self.draw((state.id, state.ended, problem), lambda: self._unfinished(state, problem))
        elif turn:
            self.entitle(self.TITLE)
            answer, explanation = wording.arriving(turn, "answer"), wording.arriving(turn, "explanation")
            heading = line(answer, "bold") if answer else line("The Judge is weighing the debate…", "$muted")
            self.draw(turn.text, lambda: spaced([[heading], prose(explanation)]))

    def _next_steps(self, state: RunState) -> list[Part]:
        usable = [
            name for name in ("decide", "to_roundtable", "to_debate") if self.screen.check_action(name, ())
        ]
        return [Row(keys.hints(self, *usable))] if state.status == "needs_human" else []

    def _unfinished(self, state: RunState, problem: str | None) -> list[Part]:
        why = problem or state.error
        actions: list[str | tuple[str, str]] = ["resume", "models", "new_conversation"]
        if self.screen.check_action("verdict_now", ()):
            actions.append(
                (f"{keys.label(self, 'next_pane')} {keys.label(self, 'verdict_now')}", "verdict now")
            )
        cause = line(why, "$error") if why else line("Stopped. What arrived is kept.", "$warning")
        earlier = [labelled("Before", state.superseded.answer, "$muted")] if state.superseded else []
        return spaced([[cause], [Row(keys.hints(self, *actions))], earlier])


def _decided(
    state: RunState, decision: Decision, record: str | None, problem: str | None, next_steps: list[Part]
) -> Iterator[list[Part]]:
    label = decision.label
    yield [
        line(bare(decision.answer), "bold"),
        *(line(caveat, "$warning") for caveat in (*wording.standing(state), *wording.caveats(state))),
        *next_steps,
    ]
    facts: list[Part] = [
        labelled("Confidence", wording.label_summary(label), CONFIDENCE_STYLES[label.confidence])
    ]
    facts += [labelled("".ljust(12) + "•", reason, width=14) for reason in label.reasons]
    if record:
        facts.append(
            labelled("Record", record + (f" (you rated this one {state.rating})" if state.rating else ""))
        )
    if decision.uncertainty:
        facts.append(labelled("Uncertain", decision.uncertainty))
    if problem:
        facts.append(labelled("Not stored", problem, "$error"))
    yield facts
    yield prose(decision.explanation)
    if state.noted and state.noted.outcome != "none":
        yield [labelled("Profile", f"{state.noted.text} {state.noted.summary}".strip(), "$muted")]
