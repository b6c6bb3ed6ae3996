"""Write screenshots/ from the real app, running the scripted demo: python -m tests.screenshots"""

import asyncio
import gc
import re
from itertools import count, product
from multiprocessing import Pool
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from madcap_tui.ui.runner import Runner
from tests.ui.scenes import SCENES, app_for, clarification, demo_app, stage
from tests.ui.using import LARGE, SMALL, User

FOLDER = Path(__file__).parent.parent / "screenshots"
FILM_SIZE = (126, 40)
WORDS_A_FRAME = 36
FRAME_SECONDS = 1.2
LAST_FRAME_HOLDS = 5


def picture(app):
    """Rich's picture, less its web fonts, its clip paths, and the rectangle behind every run of text."""
    svg = app.export_screenshot(simplify=True)
    background = app.current_theme.background
    (size,) = re.findall(r'clip-terminal">\s*<rect ([^>]+)/>', svg)
    for needless in (
        r"@font-face {.*?}",
        r"<defs>.*?</defs>",
        r' clip-path="[^"]+"',
        rf'<rect fill="{background}"[^>]+/>',
        r"<text [^>]+>(&#160;|\s)*</text>",
        r"(?<=\n)\s+",
    ):
        svg = re.sub(needless, "", svg, flags=re.DOTALL)
    svg = re.sub(r'<g transform="translate\(9, 41\)">', rf'\g<0><rect fill="{background}" {size}/>', svg)
    # Without this, some viewers drop the spaces that start a line.
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)
    return svg.replace("terminal-", "t").replace("&#160;", "\N{NO-BREAK SPACE}")


async def still(scene, size, theme="dark"):
    with app_for(scene) as app:
        async with app.run_test(size=size) as pilot:
            await stage(scene, pilot, theme)
            name = "-".join([scene, *[theme] * (theme != "dark"), f"{size[0]}x{size[1]}"])
            (FOLDER / f"{name}.svg").write_text(picture(app), encoding="utf-8")


async def film():
    """Every seat waits while each frame is taken, so the frames are the same every time."""
    frames, words, shutter = [], count(1), asyncio.Lock()

    async def take_frame():
        await user.ready_for_a_picture()
        frames.append(picture(app))

    async def between_words(_seconds):
        async with shutter:
            if frames and next(words) % WORDS_A_FRAME == 0:
                Runner.seconds += FRAME_SECONDS
                await take_frame()

    with (
        demo_app() as app,
        patch("madcap_tui.llm.scripted.asyncio", SimpleNamespace(sleep=between_words)),
    ):
        async with app.run_test(size=FILM_SIZE) as pilot:
            user = User(pilot)
            await clarification(user)
            await user.press("down")
            await take_frame()
            await user.press("enter")
            await app.runner.finished()
            await take_frame()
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


def run(take, *arguments):
    gc.set_threshold(100_000)  # As the command does.
    asyncio.run(take(*arguments))


def main():
    """Most pictures play the whole debate first, so they are taken on every core."""
    stills = [
        *product(SCENES, (LARGE, SMALL)),
        *product(["verdict"], [LARGE], ("light", "contrast", "ember")),
    ]
    with Pool() as pool:
        pool.starmap(run, [(film,), *((still, *each) for each in stills)], chunksize=1)


if __name__ == "__main__":
    main()
