"""Comparing, reporting, syncing and bulk edits as a project grows tenfold: python -m benchmarks.maintenance DATA

Commands run as processes, with the vectors cached. The app runs without a terminal, and is timed from the first key
until it is idle again. Its stall is the longest that a key would have had to wait meanwhile.
"""

import argparse
import asyncio
import multiprocessing
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

from textual import events
from textual.pilot import Pilot

from benchmarks.app import projects
from benchmarks.processes import FEWSHOT, seconds
from engine.formats.platforms.rasa import nlu as rasa
from engine.project.project import Project
from engine.project.store import ProjectStore
from fewshot_tui.app import FewshotApp
from fewshot_tui.cli.launch import tune_process

PER_INTENT = (10, 100)
TICK = 0.005
KEYS = {
    'move the examples with "the"': ["ctrl+f", *"the", "ctrl+a", "m", "enter"],
    "undo that": ["ctrl+z"],
    "delete them": ["ctrl+a", "delete"],
    "undo that too": ["ctrl+z", "escape", "escape"],
    "sync, a tenth reworded in Rasa": ["f8", "enter"],
    "Evaluate": ["f3"],
    "fix all": ["F", "enter"],
    "Changes": ["7"],
}


def reworded(project: Project, tenth: int) -> Project:
    intents = (
        replace(intent, examples=tuple(text + " now" * (at % 10 == tenth) for at, text in enumerate(intent.examples)))
        for intent in project.intents
    )
    return replace(project, intents=tuple(intents))


def fewshot(folder: Path, *arguments: str) -> None:
    """The status 1 is a finding, such as a problem in the examples."""
    result = subprocess.run([*FEWSHOT, *arguments], cwd=folder, capture_output=True, text=True)
    if result.returncode > 1 or "Traceback" in result.stderr:
        raise SystemExit(result.stderr)


def time_commands(project: Project, folder: Path) -> Iterator[tuple[str, float]]:
    timed, nlu = partial(seconds, fewshot, folder), folder / "rasa" / "nlu.yml"
    nlu.parent.mkdir(parents=True)
    nlu.write_text(rasa.write(project), encoding="utf-8")
    ProjectStore.create(folder / "old.toml", project)
    store = ProjectStore.create(folder / "bot.toml", Project(model=project.model))
    yield "`sync`, the first", timed("sync", "bot.toml", "rasa")
    nlu.write_text(rasa.write(reworded(project, 2)), encoding="utf-8")
    store.apply("reword", lambda now: reworded(now, 7))
    yield "`sync`, a tenth reworded on each side", timed("sync", "bot.toml", "rasa")
    nlu.write_text(rasa.write(reworded(reworded(reworded(project, 2), 7), 4)), encoding="utf-8")
    for name in ("old.toml", "bot.toml"):
        timed("check", name)
    yield "`check`", timed("check", "bot.toml")
    yield "`eval --report`", timed("eval", "bot.toml", "--report", "report.html")
    yield "`eval --baseline`", timed("eval", "bot.toml", "--baseline", "old.toml")
    yield "`diff`", timed("diff", "old.toml", "bot.toml")


async def until_idle(pilot: Pilot[None]) -> None:
    await pilot.pause(TICK)
    while busy := [worker.wait() for worker in pilot.app.workers if not worker.is_finished]:
        await asyncio.gather(*busy, return_exceptions=True)
        await pilot.pause(TICK)


async def press(pilot: Pilot[None], keys: list[str]) -> None:
    for key in keys:
        pilot.app.post_message(events.Key(key, key if len(key) == 1 else None))
        await until_idle(pilot)


async def time_app(path: Path) -> dict[str, tuple[float, float]]:
    """The seconds, and the longest stall, of each run of keys."""
    found = {}
    async with FewshotApp(ProjectStore.open(path)).run_test(size=(120, 36)) as pilot:
        await until_idle(pilot)
        for name, keys in KEYS.items():
            before, ticks = path.read_bytes(), [time.perf_counter()]
            pressing = asyncio.create_task(press(pilot, keys))
            while not pressing.done():
                await asyncio.sleep(TICK)
                ticks.append(time.perf_counter())
            await pressing
            assert (path.read_bytes() == before) == (name in ("Evaluate", "Changes")), f"the keys missed: {name}"
            found[name] = ticks[-1] - ticks[0], max(b - a for a, b in pairwise(ticks)) - TICK
    return found


def run_app(path: Path) -> dict[str, tuple[float, float]]:
    """For a new process, so that the settings of `fewshot-tui` hold as they do at its launch."""
    tune_process()
    return asyncio.run(time_app(path))


def measure(sized: list[Project], root: Path) -> list[dict[str, tuple[float, float | None]]]:
    os.environ["FEWSHOT_CACHE_DIR"] = os.environ["FEWSHOT_DATA_DIR"] = str(root)
    folders = [root / str(size) for size in PER_INTENT]
    found: list[dict[str, tuple[float, float | None]]] = [
        {name: (spent, None) for name, spent in time_commands(project, folder)}
        for project, folder in zip(sized, folders, strict=True)
    ]
    tune_process()  # Its variables must be set before a process loads its libraries, and are not for the commands.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for figures, folder in zip(found, folders, strict=True):
            in_app = pool.submit(run_app, folder / "bot.toml").result()
            figures |= {f"App: {name}": each for name, each in in_app.items()}
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="intents-en-fast")
    options = parser.parse_args()
    *_, largest = projects(options.data)
    sized = [
        Project(tuple(replace(each, examples=each.examples[:size]) for each in largest.intents), model=options.model)
        for size in PER_INTENT
    ]
    with tempfile.TemporaryDirectory() as folder:
        small, large = measure(sized, Path(folder))
    print(f"| 150 intents, {options.model} | 1,500 examples, s | 15,000, s | Growth | Longest stall at 15,000, ms |")
    print(f"|---|{'--:|' * 4}")
    for name, (spent, stall) in large.items():
        stalled = "" if stall is None else f"{stall * 1e3:.0f}"
        print(f"| {name} | {small[name][0]:.1f} | {spent:.1f} | {spent / small[name][0]:.1f}x | {stalled} |")


if __name__ == "__main__":
    main()
