"""Tables stay tables, and no character is lost."""

import random
import re
from collections import Counter

import pytest
from rich.cells import cell_len

from madcap_tui.ui.layout import _COLOURLESS, Stack
from madcap_tui.ui.prose import prose
from tests.debaters import Held, claims, critique, rephrasing
from tests.ui.using import SMALL

TABLE = (
    "| Option | Throughput | Delivery |\n|---|---|---|\n"
    "| PostgreSQL | thousands a second | in the same transaction as the data |"
)
WORDS = ["a", "queue", "transactional", "데이터베이스를", "큐", "テスト", "5,000", "x" * 30]


def drawn(markdown, width):
    return [
        "".join(each.text for each in line()) for line in Stack(prose(markdown)).lines(width, _COLOURLESS)
    ]


@pytest.mark.parametrize("seed", range(40))
def test_a_table_fits_any_pane_with_straight_columns_and_all_its_text(seed):
    draw = random.Random(seed)
    columns, width = draw.randint(2, 5), draw.randint(24, 90)
    rows = [[" ".join(draw.choices(WORDS, k=draw.randint(1, 4))) for _ in range(columns)] for _ in range(3)]
    lines = drawn("\n".join(f"|{'|'.join(row)}|" for row in (rows[0], ["-"] * columns, *rows[1:])), width)
    (widths,) = {tuple(map(cell_len, re.split("[│┼]", line))) for line in lines}
    assert (len(widths), sum(widths) + columns - 1 <= width) == (columns, True)
    assert Counter(re.sub(r"[ │┼─]", "", "".join(lines))) == Counter(
        "".join(map("".join, rows)).replace(" ", "")
    )


def test_cells_wrap_before_words_break_and_only_a_sliver_gets_a_list():
    assert drawn(TABLE, 34)[2].split("│") == ["PostgreSQL", "thousands a", "in the same"]
    assert drawn(TABLE, 12)[0].strip() == "Option:"


@pytest.mark.parametrize(
    ("markdown", "shown"),
    [
        ("[docs](https://a.example/한)", "docs (https://a.example/한)"),
        ('[docs](https://a.example "The manual")', '[docs](https://a.example "The manual")'),
        ("7. one\n8. two", "7. one\n8. two"),
        ("```\n\tif a:\n\n  b  # *c*\n```", "▏     if a:\n▏\n▏   b  # *c*"),
    ],
)
def test_links_lists_and_code_keep_their_text(markdown, shown):
    assert "\n".join(line.rstrip() for line in drawn(markdown, 80)) == shown


@pytest.mark.parametrize(
    "text", [r"__init__ C:\Users\_me\.ssh", r"^\d+\.\d+ 2*x*y a[i](e)", "COUNT(*), MAX(*)"]
)
async def test_what_only_looks_like_markup_is_whole_in_every_pane(app, models, text):
    models.will(
        Rephrasing=rephrasing(text),
        Answer=[text, Held()],
        Restatement=claims(text),
        Critique=critique(f"{text} holds a lock that starves every other worker."),
    )
    async with app((160, 60), question=text) as user:
        # Asked and debated; the rephrasing, the answer and the objection; both sides of the restatement.
        await user.until(lambda: user.screen.count(text) == 7)


async def test_a_claim_is_plain_text(app, models):
    models.will(Answer="Pass `*a* and **b**`.", Restatement=claims("Pass *a* and **b**."), Critique=Held())
    async with app(question="Q?") as user:
        await user.sees("│ 1 Pass *a* and **b**.")


async def test_a_table_is_one_in_the_ledger_the_transcript_the_diff_and_the_changes(app, models):
    models.will_concede()
    models.will(Answer=["Use a broker.", f"**O1** See:\n\n{TABLE}\n\n---\n\nUse the database.\n\n{TABLE}"])
    async with app(SMALL, question="Q?") as user:
        await user.settled()
        for keys in (["tab"], ["tab"], ["right"], ["tab", "end"], ["c"]):
            await user.press(*keys)
            await user.until(lambda: re.search("PostgreSQL ?│ ?thousands", user.screen))
            assert "Option |" not in user.screen


async def test_code_that_the_critic_saw_unchanged_is_not_struck_out(app, models):
    models.will(
        Answer="Clear it.\n\n```sql\nDELETE FROM jobs;\n```", Restatement=claims("Clear it."), Critique=Held()
    )
    async with app(question="Q?") as user:
        await user.sees("Exhibit 1 · the Critic saw it unchanged")
        assert user.words_where(lambda style: style.strike) == ""
