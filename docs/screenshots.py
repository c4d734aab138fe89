"""Makes the pictures in docs/images from the real app, the demo and the default model.

python docs/screenshots.py
"""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from textual.pilot import Pilot

from engine.project.store import ProjectStore
from fewshot_tui.app import FewshotApp
from fewshot_tui.demo import copy_demo

IMAGES = Path(__file__).with_name("images")
SIZE = (120, 34)
EARLIER = (
    "who painted the Mona Lisa",
    "I can't sign in",
    "talk to a real person",
    "order me a pizza",
    "wheres my parcel",
)
LOOP = (
    ("my mug", 0.5),
    (" arrived", 0.5),
    (" cracked", 2.0),
    (("enter", *"don't cancel my order"), 2.0),
    (("enter", *"do you sell gift cards"), 2.0),
    (("ctrl+g", *"gift_cards"), 1.5),
    (("enter",), 1.5),
    ("can I buy a gift voucher", 2.0),
    (("enter", *"where is my parcel"), 0.7),
    ("? Also, I forgot my password", 3.0),
)
"""The keys of each frame of the animation, and its seconds."""


async def press(pilot: Pilot[None], *keys: str) -> None:
    await pilot.press(*keys)
    await pilot.pause(0.1)
    while any(not worker.is_finished for worker in pilot.app.workers):
        await pilot.pause(0.1)


def picture(app: FewshotApp) -> str:
    """Without the web fonts, which a picture in a page may not fetch anyway."""
    return re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(simplify=True), flags=re.DOTALL)


def save(app: FewshotApp, name: str) -> None:
    (IMAGES / f"{name}.svg").write_text(picture(app), "utf-8")


def animation(frames: list[tuple[str, float]]) -> str:
    """One SVG that shows each picture for its seconds, in a loop. A viewer that can't animate shows the last."""
    total, start, layers = sum(seconds for _, seconds in frames), 0.0, []
    for svg, seconds in frames:
        times = f"0;{start / total:.4f};{(start + seconds) / total:.4f}"
        show = f'values="none;inline;none" keyTimes="{times}" dur="{total}s" calcMode="discrete"'
        layers.append(f'<g><animate attributeName="display" {show} repeatCount="indefinite"/>{svg}</g>')
        start += seconds
    return frames[0][0][: frames[0][0].index(">") + 1] + "".join(layers) + "</svg>"


async def live_loop() -> None:
    app, frames = FewshotApp(ProjectStore.open(copy_demo())), []
    async with app.run_test(size=(104, 30)) as pilot:
        for keys, seconds in LOOP:
            await press(pilot, *keys)
            frames.append((picture(app), seconds))
    (IMAGES / "loop.svg").write_text(animation(frames), "utf-8")


async def tour() -> None:
    app = FewshotApp(ProjectStore.open(copy_demo()))
    async with app.run_test(size=SIZE) as pilot:
        for text in EARLIER:
            await press(pilot, *text, "enter")
        await press(pilot, *"my mug arrived broken, can I have a refund")
        save(app, "build")
        await press(pilot, "escape", *"cancel my gym class", "ctrl+g", "down")
        save(app, "teach")
        await press(pilot, "escape", "f3")
        await press(pilot, "s", "2")
        save(app, "evaluate")
        await press(pilot, "f4", "enter")
        await press(pilot, "3")
        save(app, "discover")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FEWSHOT_DATA_DIR"] = folder
        os.environ.pop("NO_COLOR", None)
        asyncio.run(tour())
        os.environ["FEWSHOT_DATA_DIR"] = f"{folder}/loop"
        asyncio.run(live_loop())
