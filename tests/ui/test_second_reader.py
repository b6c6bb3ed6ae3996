"""What the panes show of the second reader's work."""

import json

import pytest

from tests.debaters import ANSWER, CLAIM, Held, changes, claims, refusal, rephrasing

pytestmark = pytest.mark.usefixtures("models")
SCROLL_BARS = " ▁▂▃▄▅▆▇"


def finding(*quotes):
    """A reader that flags the quotes in whatever it is given that holds the first word of the first."""
    return [lambda call: changes(*quotes) if quotes[0].split()[0] in call.text else changes()] * 9


def flagged(user):
    return user.words_where(lambda style: style.reverse).removeprefix("MADCAP").strip(SCROLL_BARS)


@pytest.mark.parametrize("quote", ["Reject this", "Merge this", "Reject this change. It drops"])
async def test_a_flag_marks_its_words_on_either_side_and_across_passages(app, models, quote):
    models.will(
        Answer="**Reject** this change. It drops a table.",
        Restatement=[claims("Merge this change.", "A table is dropped by it.")] * 2,
        Fidelity=finding(quote),
    )
    async with app(question="Q?") as user:
        await user.settled()
        await user.press("tab", "ctrl+o")
        await user.sees("⚠ It says the opposite", "Read by qwen3.")
        assert flagged(user) == quote
        await user.press("d")
        await user.sees("dismissed")
        assert flagged(user) == ""


async def test_a_question_that_stays_changed_is_flagged_and_goes_with_the_users_words(app, models):
    models.will(Rephrasing=[rephrasing("Which ports should be opened?")] * 2, Fidelity=finding("unopened"))
    async with app(question="Which ports should stay unopened?") as user:
        await user.settled()
        await user.press("ctrl+o")
        await user.sees("⚠ It says the opposite", "your own words went to the debaters")
        assert flagged(user) == "unopened"


async def test_the_pane_says_that_reading_is_under_way_and_then_who_read(app, models):
    held = Held("", json.dumps(changes()))
    models.will(Fidelity=[changes(), held], Verdict=Held())
    async with app(question="Q?") as user:
        await user.sees("Critic saw", "qwen3 is comparing the meaning…")
        held.release.set()
        await user.until(lambda: user.screen.count("Read by qwen3: the same meaning.") == 2)
        await user.sees("compares the meaning of the claims ✓ the same")


async def test_a_failed_reading_never_looks_like_assent(app, models):
    models.will(Fidelity=[refusal(400)] * 9)
    async with app(question="Q?") as user:
        await user.settled()
        await user.press("ctrl+o")
        await user.until(lambda: user.screen.count("✗ Not checked.") == 2)
        assert "✓ Read by" not in user.screen


async def test_the_panes_drop_what_was_said_about_a_question_that_is_then_mended(app, models):
    reading = Held("", json.dumps(changes("cache")))
    models.will(
        Rephrasing=[rephrasing("Which cache suits?"), rephrasing("Which queue suits?")],
        Fidelity=reading,
        Answer=["Redis is a fine cache.", again := Held("Frankly", ANSWER.removeprefix("Frankly"))],
        Restatement=claims("Redis is a fine cache."),
        Critique=Held(),
    )
    async with app(question="Queue?") as user:
        await user.sees("Critic saw", "Critic attacks")
        await user.press("tab", "up")
        reading.release.set()
        await user.sees("Debated as Which queue suits?", "Mended", "Frankly")
        assert "Redis" not in user.screen
        again.release.set()
        await user.sees("HIGH")


async def test_the_panes_follow_a_mended_restatement(app, models):
    reading = Held("", json.dumps(changes("poor queue")))
    models.will(
        Restatement=[claims("The database is a poor queue."), claims(CLAIM)],
        Fidelity=[changes(), reading],
        Critique=[Held('{"objections": [{"text": "It is not poor'), Held()],
    )
    async with app(question="Q?") as user:
        await user.sees("a poor queue.", "It is not poor")
        reading.release.set()
        await user.sees(f"1 {CLAIM}", "1 claim, 1 mended")
        assert "It is not poor" not in user.screen


async def test_an_answer_restated_in_parts_has_one_true_count(app, models):
    sentence = "The database is a fine queue for a small team. "
    models.will(
        Answer=(answer := Held(f"{sentence * 10}\n\nIt needs", " no broker.")),
        Restatement=[claims(CLAIM, "It suits a small team."), claims("It needs no broker.")],
        Critique=Held(),
    )
    async with app(question="Q?") as user:
        await user.sees("2 claims so far")
        answer.release.set()
        await user.sees("Critic attacks", "3 claims")
        assert ("2 claims" in user.screen, "1 claim" in user.screen) == (False, False)


async def test_the_claims_of_a_long_answer_are_in_sight_as_they_come_and_its_parts_are_numbered(app, models):
    answer = "\n\n".join(f"Point {number} holds. " * 12 for number in range(12))
    models.will(Answer=answer, Restatement=[Held('{"claims": ["The first claim is here."') for _ in range(9)])
    async with app(question="Q?") as user:
        await user.sees("restates part 1 of", "restates part 2 of", "1 The first claim is here.")


@pytest.mark.parametrize("fails", [False, True])
async def test_guesses_are_shown_only_where_no_reader_answers(app, models, fails):
    held = Held("", "nonsense" if fails else json.dumps(changes()))
    models.will(
        Answer="Postgres locks rows. Backups run nightly.",
        Restatement=claims("Postgres locks rows."),
        Fidelity=[changes(), held, *[refusal(400)] * 9],
        Critique=Held(),
    )

    def guesses():
        return "no claim restates this" in user.screen, "Backups" in user.words_where(
            lambda style: style.strike
        )

    async with app(question="Q?") as user:
        await user.sees("Critic saw", "is comparing the meaning…")
        assert guesses() == (False, False)
        held.release.set()
        await user.sees("Not checked." if fails else "claims ✓ the same")
        await user.until(lambda: "is comparing" not in user.screen and guesses() == (fails, fails))
