"""What `ask` says on stderr while a run goes on."""

from madcap_tui.core.domain import ReceiptLine
from madcap_tui.report.phrases import receipt
from tests.debaters import ANSWER, CLAIM, REPHRASED, Held, changes, claims, rephrasing

QUESTION = "Which queue is not too costly?"


def once_reached(held, reply):
    def wait(_call):
        assert held.reached.wait(30)
        return reply

    return wait


def test_what_a_reader_passes_is_printed_once(models, madcap):
    for text in (
        madcap("ask", QUESTION).err,
        madcap("history", "show", "last").out.partition("Question:")[0],
    ):
        assert [text.count(each) for each in (REPHRASED, ANSWER, CLAIM, "1 claim")] == [1, 1, 1, 1]
        assert (text.count("found the same meaning"), "starts over" in text) == (2, False)


def test_a_reader_does_not_break_into_the_streaming_answer(models, madcap):
    held = Held("Frankly, the database ", "is a fine queue.")

    def second_try(_call):
        held.release.set()
        return changes()

    models.will(Answer=held, Fidelity=[once_reached(held, "no JSON"), second_try])
    err = madcap("ask", QUESTION).err
    assert err.index(ANSWER) < err.index("eader")


def test_a_mended_question_says_that_the_work_starts_over(models, madcap):
    held = Held("The dearest is")
    models.will(
        Rephrasing=[rephrasing(), rephrasing("Which queue is cheap?")],
        Answer=held,
        Fidelity=once_reached(held, changes("not too costly", kind="lost", problem="The cost is lost.")),
    )
    for text in (madcap("ask", QUESTION).err, madcap("history", "show", "last").out):
        parts = [
            "⚠ The cost is lost (“not too costly”)",
            "mended: Which queue is cheap?",
            "starts over",
            ANSWER,
        ]
        assert [text.index(each) for each in parts] == sorted(text.index(each) for each in parts)
        assert text.count("⚠") == text.count("starts over") == 1


def test_mended_claims_print_only_what_changed_and_a_true_count(models, madcap):
    held, kept = Held(), "Locks are needed."
    models.will(
        Answer=f"{kept} {ANSWER}",
        Restatement=[claims(kept, "The database is a poor queue."), claims(kept, CLAIM)],
        Critique=held,
        Fidelity=[changes(), once_reached(held, changes("poor queue"))],
    )
    err = madcap("ask", QUESTION).err
    assert (err.count(f"1. {kept}"), err.count("⚠ It says the opposite (“poor queue”)")) == (1, 1)
    assert (
        f" 2. {CLAIM}\n2 claims, 1 mended\nThe attack on the first claims is dropped, and starts over." in err
    )


def test_a_long_receipt_never_folds_away_what_the_seats_are_told():
    lines = [ReceiptLine(name=f"{number}.py", outcome="sent", detail="1 line") for number in range(20)]
    lines += [
        ReceiptLine(name="a.pdf", outcome="sent", detail="page 2 is a scan", unread=True),
        ReceiptLine(name="b.log", outcome="sent", detail="read as cp949", tell_seats=True),
    ]
    assert receipt(tuple(lines)) == [
        "sent 20 files unchanged",
        "sent a.pdf: page 2 is a scan",
        "sent b.log: read as cp949",
    ]
