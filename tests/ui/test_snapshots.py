from functools import partial

import pytest

from tests.ui.scenes import SCENES, app_for, demo_app, stage
from tests.ui.using import LARGE, SMALL, User


@pytest.mark.parametrize("size", [LARGE, SMALL], ids=["160x45", "80x24"])
@pytest.mark.parametrize("scene", SCENES)
def test_scene(snap_compare, scene, size):
    with app_for(scene) as app:
        assert snap_compare(app, terminal_size=size, run_before=partial(stage, scene))


@pytest.mark.parametrize("theme", ["light", "contrast", "ember"])
def test_theme(snap_compare, theme):
    with demo_app() as app:
        assert snap_compare(app, terminal_size=LARGE, run_before=partial(stage, "verdict", theme=theme))


async def test_the_demo_is_labelled_answers_nothing_else_and_touches_no_data(home):
    with demo_app() as app:
        async with app.run_test(size=LARGE) as pilot:
            await stage("verdict", pilot)
            user = User(pilot)
            await user.sees("scripted demo", "No model took part", "final position")
            await user.press("pagedown")
            await user.sees("Seen 2 times")
            await user.type("More?")
            await user.is_told("The demo is scripted")
    assert not home.exists()
