"""Picking a model for each seat, from what was found or the built-in engine."""

from collections.abc import Iterator, Sequence

from textual import on
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Footer, OptionList
from textual.widgets.option_list import Option

from madcap_tui.checks.proposal import ranked
from madcap_tui.core.domain import Cast, Offer
from madcap_tui.core.text import counted
from madcap_tui.llm.call import Found
from madcap_tui.report.phrases import money, open_tool
from madcap_tui.service.casting import (
    Seating,
    agents_on_offer,
    built_in,
    built_in_offers,
    offers_of,
    what_is_sent,
)
from madcap_tui.ui import keys
from madcap_tui.ui.layout import Block, Row, labelled, line, plain, spaced
from madcap_tui.ui.panes.base import StaticText
from madcap_tui.ui.runner import Runner
from madcap_tui.ui.screens.dialogs import ModelDialog, in_worker
from madcap_tui.ui.screens.repository import providers_of

_OPTIONAL: dict[str, str] = {
    "restater": "the Judge; a cheaper model can do it",
    "verifier": "none; a model outside the panel can check the winner",
    "reader": "a seat that did not write the rewrite; it checks the meaning",
}
_FIELDS = {"critic": "critics", "member": "panel"}
_MIN_SEATS = {"critic": 1, "member": 2}
_WIDEST_ALIGNED = 40


def _lists(cast: Cast) -> dict[str, tuple[str, ...]]:
    return {"critic": cast.critics, "member": tuple(cast.members.values())}


class ModelsScreen(Screen[Seating | None]):
    BINDINGS = [*keys.MODELS, *keys.BACK]

    def __init__(self, runner: Runner) -> None:
        super().__init__()
        self._service, self._flags, self._mode = runner.service, runner.options.cast, runner.options.mode
        self._cast = runner.seating.cast if runner.seating else None
        self._repos, self._tools = runner.repos, runner.tools
        self._found: list[Found] | None = None
        self._menu = OptionList(classes="pane", id="cast")
        self._facts = StaticText()

    def compose(self) -> ComposeResult:
        self._menu.border_title = "Models"
        self._menu.border_subtitle = keys.hints(self, ("↑↓", "move"), ("enter", "choose"))
        yield self._menu
        with VerticalScroll(classes="pane", id="found") as found:
            found.border_title = "What you should know"
            yield self._facts
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self.action_look_again()

    @in_worker
    async def action_look_again(self) -> None:
        self._found = None
        self._draw()
        self._found = await self._service.casts.discover()
        self._cast = self._cast or self._service.casts.proposal(self._flags, self._found, self._mode)
        self._draw()

    def action_drop_seat(self) -> None:
        role, _, index = (self._highlighted or "").partition(":")
        if (cast := self._cast) and role in _OPTIONAL:
            self._recast(cast, **{role: None})
        elif cast and len(seats := _lists(cast).get(role, ())) > _MIN_SEATS.get(role, 0):
            self._recast(cast, **{_FIELDS[role]: seats[: int(index)] + seats[int(index) + 1 :]})

    @on(OptionList.OptionSelected, "#cast")
    def _selected(self, event: OptionList.OptionSelected) -> None:
        self._choose(*str(event.option_id).partition(":")[::2])

    @in_worker
    async def _choose(self, role: str, detail: str) -> None:
        casts, cast = self._service.casts, self._cast
        if role == "local":
            self.dismiss(built_in(detail).for_mode(self._mode))
        elif role == "use" and cast:
            seating = Seating(cast, allow_echo=not casts.passes(Seating(cast)))
            await casts.check(seating)
            self.dismiss(seating)
        elif seat := await self._pick(role):
            casts.check_names([seat])
            cast = cast or Seating(Cast(answerer=seat, critics=(seat,), judge=seat)).for_mode(self._mode).cast
            if seats := _lists(cast).get(role):
                self._recast(
                    cast, **{_FIELDS[role]: (*seats[: int(detail)], seat, *seats[int(detail) + 1 :])}
                )
            else:
                self._recast(cast, **{role: seat})

    async def _pick(self, role: str) -> str | None:
        found = ranked(offers_of(self._found or ()), self._service.casts.families)
        seated = self._cast.seats if self._cast else ()
        choices = self._described([*found, *seated, *(offer.seat for offer in built_in_offers())])
        return await ModelDialog(f"{role.title()}: search, or type provider/model", choices).ask()

    def _recast(self, cast: Cast, **seats: object) -> None:
        self._cast = cast.model_copy(update=seats)
        self._draw()

    @property
    def _offers(self) -> dict[str, Offer]:
        return {offer.seat: offer for offer in (*built_in_offers(), *offers_of(self._found or ()))}

    @property
    def _highlighted(self) -> str | None:
        return option.id if (option := self._menu.highlighted_option) else None

    def _described(self, seats: Sequence[str]) -> dict[str, Content]:
        offers, width = self._offers, min(max(map(len, seats)), _WIDEST_ALIGNED)
        remote = self._service.casts.remote_seats(seats, self._found or ())

        def described(seat: str) -> Content:
            facts = [f"{self._service.casts.families.name(seat)} family"]
            if (offer := offers.get(seat)) and offer.output_price:
                facts.append(f"${offer.input_price:.3g} in, ${offer.output_price:.3g} out a million")
            where = plain("remote", "bold $warning") if seat in remote else plain("local", "$success")
            return Content.assemble(
                plain(seat.ljust(width)), "  ", where, plain(f" · {' · '.join(facts)}", "$muted")
            )

        return {seat: described(seat) for seat in seats}

    def _draw(self) -> None:
        highlighted = self._highlighted
        self._menu.clear_options().add_options(self._options())
        ids = [option.id for option in self._menu.options]
        # Until the search is over, Enter must not fall on a download that nobody chose.
        ready = self._cast or self._found is not None
        self._menu.highlighted = ids.index(highlighted) if highlighted in ids else 0 if ready else None
        self._facts.draw(
            (self._cast, self._found), lambda: spaced([[*self._about_cast()], [*self._about_providers()]])
        )

    def _options(self) -> Iterator[Option | None]:
        def seat_row(role: str, text: Content, key: str) -> Option:
            return Option(Row(text, plain(f"{role.title():<10}", f"bold ${role}")), key)

        if cast := self._cast:
            passes = self._service.casts.passes(Seating(cast))
            use = "Use this cast" if passes else "Use this cast anyway; no verdict will be labelled high"
            yield Option(line(use, "bold"), "use")
            described = self._described([cast.answerer, *cast.critics, *cast.seats])
            yield None
            several = "member" if cast.is_panel else "critic"
            if several == "critic":
                yield seat_row("answerer", described[cast.answerer], "answerer")
            seats = _lists(cast)[several]
            yield from (
                seat_row(several, described[seat], f"{several}:{at}") for at, seat in enumerate(seats)
            )
            yield seat_row("judge", described[cast.judge], "judge")
            for role, when_empty in _OPTIONAL.items():
                if role in cast.in_use:
                    seat = getattr(cast, role)
                    yield seat_row(role, described[seat] if seat else plain(when_empty, "$muted"), role)
            yield Option(line(f"Add a {several.title()}", "$muted"), f"{several}:{len(seats)}")
            yield None
        for name, summary in self._service.casts.built_in_choices().items():
            yield Option(line(summary, "", f"Built-in {name}".ljust(19), "bold"), f"local:{name}")
        if cast is None:
            yield Option(line("Name a model yourself", "$muted"), "answerer")

    def _about_cast(self) -> Iterator[Block]:
        if (cast := self._cast) is None:
            if self._found is not None:
                yield line("No running server and no key was found.", "bold")
                yield line("The built-in engine needs neither: choose a tier above.")
                yield line(
                    f"For stronger models, start Ollama and press {keys.label(self, 'look_again')}, "
                    "or set a key such as OPENROUTER_API_KEY and start MADCAP again."
                )
                if agents := agents_on_offer(self._found):
                    yield line(f"{agents} Choose “Name a model yourself”.")
            return
        review = self._service.casts.review(cast, self._found or ())
        remote, cost = review.remote, review.typical_cost
        if remote:
            sent = f"Sent to {providers_of(remote)}: {what_is_sent(self._repos)}."
            yield labelled("Privacy", sent, "$warning")
        else:
            yield labelled("Privacy", "Every seat is on this machine.")
        yield from (labelled("Tool", open_tool(name), "$warning") for name in self._tools)
        budget = self._service.config.limits.budget
        typical = "Unknown, since a seat has no price." if cost is None else f"A typical run: {money(cost)}."
        ceiling = f" A run never costs more than ${budget:g}." if cost or remote else ""
        if review.notices:
            ceiling = f" That leaves out what a plan pays for. The budget is ${budget:g}."
        yield labelled("Cost", typical + ceiling)
        if review.notices:
            yield labelled("Terms", " ".join(review.notices), "$warning")
        if review.objection:
            yield labelled("Gate", review.objection, "$warning")

    def _about_providers(self) -> Iterator[Block]:
        if self._found is None:
            yield line("Looking for running servers and keys…", "$muted")
        for each in self._found or ():
            detail = each.problem or f"{counted(len(each.offers), 'model')} at {each.address}"
            style = "$muted" if each.problem else "$success"
            yield labelled(each.provider, detail, style, width=max(12, len(each.provider) + 1))


async def ready_to_play(runner: Runner) -> bool:
    """Whether there is a cast that passes the gate. If not, the user is asked for one first."""
    seating = runner.seating
    return (seating is not None and runner.service.casts.passes(seating)) or await pick_models(runner)


async def pick_models(runner: Runner) -> bool:
    screen = ModelsScreen(runner)
    if seating := await screen.app.push_screen_wait(screen):
        runner.seat(seating)
    return seating is not None
