"""How soon the app answers: from a key sent to its pseudo-terminal until the result is drawn there.

python -m benchmarks.app DATA
"""

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import median, quantiles

from benchmarks.processes import mails
from benchmarks.terminal import Terminal
from engine.classifier.verdict import AUTO_THRESHOLD
from engine.formats.reading import read_rows
from engine.project.file import read_project
from engine.project.project import DEFAULT_MODEL, Intent, Project
from engine.project.store import ProjectStore
from engine.training.tasks import read_tasks
from fewshot_tui.demo import ORIGINAL

BARS = "┃"
TAUGHT = f"clears the threshold by {1 - AUTO_THRESHOLD:.2f}"
"""A probe that has become an example scores 1."""
CTRL_G, CTRL_U, ENTER = "\x07", "\x15", "\r"
PASTE = "\x1b[200~{}\x1b[201~"
SENTENCE = "could you tell me when my parcel arrives"
LESSONS = [f"please look into the {thing} for me" for thing in ("delay", "invoice", "booking", "alarm", "recipe")]
RARE_KEYS = "@#&$=~"
"""Drawn nowhere else, so the first sight of one is its echo."""
KEY_GAP = 0.12
LAUNCHES = 3


def projects(data: Path) -> Iterator[Project]:
    yield read_project(ORIGINAL)
    yield Project.from_rows(read_rows(data / "intents/test/clinc150-10shot/train.jsonl"))
    intents: list[Intent] = []
    for task in read_tasks(data / "intents/train"):
        found = Project.from_rows(list(task.rows)).intents
        intents += [replace(intent, name=f"{intent.name} ({task.name})") for intent in found]
    largest = sorted(intents, key=lambda intent: -len(intent.examples))[:150]
    yield Project(tuple(replace(intent, examples=intent.examples[:100]) for intent in largest))


def launch(path: Path, **variables: str) -> tuple[Terminal, float]:
    """Types as soon as the probe is there, and returns the seconds from the launch to its verdict."""
    folders = {"FEWSHOT_CACHE_DIR": str(path.parent / "cache"), "FEWSHOT_DATA_DIR": str(path.parent)}
    terminal = Terminal(path, PYTHONDONTWRITEBYTECODE="", **folders | variables)  # as installed, with bytecode
    start = terminal.sent_at
    terminal.wait_for("Probe")
    terminal.send("hello")
    terminal.wait_for(BARS)
    return terminal, time.perf_counter() - start


def pause(terminal: Terminal, seconds: float) -> None:
    time.sleep(max(0, terminal.sent_at + seconds - time.perf_counter()))
    terminal.rest(0.03)


def keystrokes(terminal: Terminal, pasted: str = "") -> Iterator[float]:
    terminal.send(CTRL_U + (PASTE.format(pasted + " ") if pasted else ""))
    pause(terminal, 1)
    for key in SENTENCE:
        pause(terminal, KEY_GAP)
        terminal.send(key)
        yield terminal.wait_for(BARS)


def edit(terminal: Terminal, text: str) -> tuple[float, float]:
    """Teaches the text. Returns the time to its new score, and the slowest echo of the keys typed straight after."""
    for keys in (CTRL_U + text, CTRL_G):
        terminal.send(keys)
        pause(terminal, 0.5)
    terminal.send(ENTER)
    scored = terminal.wait_for(TAUGHT)
    echoes = []
    for key in RARE_KEYS:
        terminal.send(key)
        echoes.append(terminal.wait_for(key))
        pause(terminal, KEY_GAP)
    return scored, max(echoes)


def measure(project: Project, folder: Path, mail: str) -> list[str]:
    path = ProjectStore.create(folder / "bot.toml", project).path
    terminal, first = launch(path)
    again = []
    for _ in range(LAUNCHES):
        terminal.quit()
        terminal, seconds = launch(path)
        again.append(seconds)
    pause(terminal, 2)
    short, long = (list(keystrokes(terminal, pasted)) for pasted in ("", mail))
    edits, echoes = zip(*(edit(terminal, text) for text in LESSONS), strict=True)
    terminal.quit()
    # The peak of all children so far, which is this one's, as the projects grow in size.
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return [
        f"{len(project.intents):,} / {sum(len(intent.examples) for intent in project.intents):,}",
        f"{first:.2f} s",
        f"{median(again):.2f} s",
        *(f"{median(keys) * 1000:.0f} / {quantiles(keys, n=10)[-1] * 1000:.0f} ms" for keys in (short, long)),
        f"{median(edits) * 1000:.0f} ms",
        f"{max(echoes) * 1000:.0f} ms",
        f"{peak:.0f} MB",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sizes", type=int, default=3, help="how many of the three projects to time")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    arguments = parser.parse_args()
    print(
        "| Intents / examples | Launch to first verdict, empty cache | The same, reopened "
        "| Keystroke to bars: median / 90th percentile | The same in a mail | Teaching a probe to its new scores "
        "| Slowest echo of a key just after | Peak memory |"
    )
    print("|---|" + "--:|" * 7)
    mail = next(mails(arguments.data))
    for project in islice(projects(arguments.data), arguments.sizes):
        with tempfile.TemporaryDirectory() as folder:
            cells = measure(replace(project, model=arguments.model), Path(folder), mail)
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
