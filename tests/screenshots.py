"""Write screenshots/ from the real app, running the scripted demo: python -m tests.screenshots"""

import asyncio
import re
from pathlib import Path

from tests.ui.scenes import SCENES, clarification, demo_app, question_for, stage
from tests.ui.using import LARGE, SMALL, User

FOLDER = Path(__file__).parent.parent / "screenshots"
FILM_SIZE = (120, 36)
FRAME_SECONDS = 1.2
LAST_FRAME_HOLDS = 5


def picture(app):
    # Without this, some viewers drop the spaces that start a line.
    return app.export_screenshot(simplify=True).replace("<svg ", '<svg xml:space="preserve" ', 1)


async def still(scene, size, theme="dark"):
    with demo_app(question_for(scene)) as app:
        async with app.run_test(size=size) as pilot:
            await stage(scene, pilot, theme)
            name = "-".join([scene, *[theme] * (theme != "dark"), f"{size[0]}x{size[1]}"])
            (FOLDER / f"{name}.svg").write_text(picture(app), encoding="utf-8")


async def film():
    with demo_app(seconds_a_word=0.025) as app:
        async with app.run_test(size=FILM_SIZE) as pilot:
            user = User(pilot)
            await clarification(user)
            await user.press("down")
            frames = [picture(app)]
            await user.press("enter")
            while app.driver.running:
                await pilot.pause(FRAME_SECONDS)
                frames.append(picture(app))
    (FOLDER / "demo.svg").write_text(animated(frames), encoding="utf-8")


def animated(frames):
    """Each frame appears over the one before it, and all go when the loop starts again."""
    beats = len(frames) + LAST_FRAME_HOLDS
    style = "".join(
        f"@keyframes f{at} {{ 0% {{ opacity: 0 }} {100 * at / beats:.2f}%, 100% {{ opacity: 1 }} }}"
        f"#f{at} {{ animation: f{at} {beats * FRAME_SECONDS:.1f}s step-end infinite }}"
        for at in range(1, len(frames))
    )
    layers = "".join(f'<g id="f{at}">{frame}</g>' for at, frame in enumerate(frames))
    box = re.search(r'viewBox="[^"]+"', frames[0])[0]
    return f'<svg xmlns="http://www.w3.org/2000/svg" {box}><style>{style}</style>{layers}</svg>'


async def main():
    for scene in SCENES:
        for size in (LARGE, SMALL):
            await still(scene, size)
    for theme in ("light", "contrast", "ember"):
        await still("verdict", LARGE, theme)
    await film()


if __name__ == "__main__":
    asyncio.run(main())
