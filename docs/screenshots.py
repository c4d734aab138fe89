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


async def press(pilot: Pilot[None], *keys: str) -> None:
    await pilot.press(*keys)
    await pilot.pause(0.1)
    while any(not worker.is_finished for worker in pilot.app.workers):
        await pilot.pause(0.1)


def save(app: FewshotApp, name: str) -> None:
    # Without the web fonts, which a picture in a page may not fetch anyway.
    svg = re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(), flags=re.DOTALL)
    (IMAGES / f"{name}.svg").write_text(svg, "utf-8")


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
        await press(pilot, "s")
        save(app, "evaluate")
        await press(pilot, "f4", "enter")
        await press(pilot, "3")
        save(app, "discover")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FEWSHOT_DATA_DIR"] = folder
        os.environ.pop("NO_COLOR", None)
        asyncio.run(tour())
