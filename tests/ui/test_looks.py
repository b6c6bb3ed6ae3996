import pytest
from textual.color import Color

from madcap_tui.store.home import Home
from madcap_tui.store.themes import read_themes
from tests.debaters import Held
from tests.ui.using import LARGE, SMALL

LONG_NAMES = """
[providers.far]
base_url = "https://models.example/v1"
[cast]
answerer = "work/qwen3-235b-a22b-instruct-2507"
critic = "far/gemma-3-27b-it"
judge = "work/llama-3.3-70b-instruct"
"""


def contrast(*colours):
    """As WCAG defines it."""

    def luminance(colour):
        linear = (
            each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in colour.normalized
        )
        return sum(weight * each for weight, each in zip((0.2126, 0.7152, 0.0722), linear, strict=True))

    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("name", ["dark", "light", "contrast", "ember"])
def test_every_text_colour_can_be_read_even_on_the_selected_row(home, name):
    theme = read_themes(Home.locate({"MADCAP_HOME": str(home)}))[0][name].model_dump(
        exclude={"dark", "border"}
    )
    inks = {role: Color.parse(value) for role, value in theme.items()}
    background, surface = inks.pop("background"), inks.pop("surface")
    papers = (background, surface, background.blend(inks["accent"], 0.16))
    assert [
        role for role, context in inks.items() if min(contrast(context, paper) for paper in papers) < 4.5
    ] == []


@pytest.mark.parametrize(
    ("size", "cast"),
    [
        (LARGE, "Critic gemma-3-27b-it (remote) · Judge llama-3.3-70b-instruct"),
        (SMALL, "qwen3-235b-a22b · gemma-3-27b · llama-3.3-70b (1 remote)"),
        ((40, 12), "3 models (1 remote)"),
    ],
)
async def test_the_header_fits_and_always_says_what_is_remote(app, models, size, cast):
    models.configure(cast=LONG_NAMES)
    async with app(size) as user:
        await user.sees(cast)


async def test_a_run_goes_on_through_silly_sizes_and_a_tab_can_be_clicked(app, models):
    models.will(Answer=(held := Held("| a | b |\n|---|---|\n| 가 | 나 |")))
    async with app(question="Q?") as user:
        await user.sees("가")
        for size in ((1, 1), (300, 2), (3, 50), (20, 8), SMALL):
            await user.pilot.resize_terminal(*size)
        held.release.set()
        await user.sees("Use the database.")
        await user.settled()
        row, text = next(each for each in enumerate(user.screen.split("\n")) if "Restatement" in each[1])
        await user.pilot.click(offset=(text.index("Restatement"), row))
        await user.sees("Critic saw")
