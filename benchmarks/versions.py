"""This checkout's speed beside another's, such as a worktree of a release. The two take turns on the same inputs."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median

from benchmarks import app
from benchmarks.processes import FEWSHOT, run, sentences
from engine.formats.reading import read_rows
from engine.project.project import Project
from engine.project.store import ProjectStore

ROUNDS = 5
"""The best counts, since other load on the machine only ever adds time."""
TEXTS, FILE_LINES = 3000, 50_000
API_SCRIPT = """
import json, statistics, sys, time
from fewshot_tui import Classifier

def seconds(predict, given):
    start = time.perf_counter()
    predict(given)
    return time.perf_counter() - start

bot, texts = Classifier.load(sys.argv[1]), json.load(sys.stdin)
bot.predict_many(texts[:300])
one = statistics.median(seconds(bot.predict, text) for text in texts[300:500])
print(1000 * one, 1000 * seconds(lambda rest: [each.intent for each in bot.predict_many(rest)], texts[500:]))
"""
Figures = Iterator[tuple[str, float]]


def created(folder: Path, project: Project) -> Path:
    return ProjectStore.create(Path(tempfile.mkdtemp(dir=folder), "bot.toml"), project).path


def predictions(data: Path, folder: Path, variables: dict[str, str]) -> Figures:
    for task, model in (("clinc150", "intents-en"), ("banking77", "intents-en"), ("clinc150", "intents-en-fast")):
        files = data / "intents" / "test" / f"{task}-5shot"
        path = created(folder, replace(Project.from_rows(read_rows(files / "train.jsonl")), model=model))
        texts = random.Random(0).sample(list(sentences([files / "test.jsonl"])), TEXTS)
        command = [sys.executable, "-c", API_SCRIPT, str(path)]
        printed = subprocess.check_output(command, input=json.dumps(texts), text=True, env=os.environ | variables)
        names = "one text", f"{len(texts) - 500:,} texts"
        yield from (
            (f"API, {model}, {task}: {name}", float(ms)) for name, ms in zip(names, printed.split(), strict=True)
        )
    log = folder / "log.txt"
    lines = list(dict.fromkeys(sentences(data.glob("intents/train/*.jsonl"))))
    log.write_text("\n".join(random.Random(0).sample(lines, FILE_LINES)), "utf-8")
    cost = run([*FEWSHOT, "predict", str(path), "--file", str(log)], **variables)
    yield f"`predict --file`, {model}: {FILE_LINES:,} lines", 1000 * cost.seconds


def edits(data: Path, folder: Path, variables: dict[str, str]) -> Figures:
    _, small, large = app.projects(data)
    for project, adapted in ((small, False), (large, False), (small, True)):
        path = created(folder, project)
        if adapted:
            logs = data / "intents/adapt/clinc150-5shot/unlabeled.txt"
            run([*FEWSHOT, "adapt", str(path), str(logs)], **variables)
        terminal, _ = app.launch(path, **variables)
        app.pause(terminal, 2)
        seconds = median(app.edit(terminal, text)[0] for text in app.LESSONS)
        terminal.quit()
        size = sum(len(intent.examples) for intent in project.intents)
        yield f"App, an edit to new scores: {size:,} examples{', adapted' * adapted}", 1000 * seconds


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.versions", description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("other", type=Path, help="the other checkout, whose dependencies must be installed too")
    parser.add_argument("--only", choices=["predictions", "edits"])
    options = parser.parse_args()
    checkouts = options.other.resolve(), Path(__file__).parents[1]
    found: dict[str, tuple[list[float], list[float]]] = {}
    with tempfile.TemporaryDirectory() as root:
        for side in (0, 1) * ROUNDS:
            (folder := Path(root, str(side))).mkdir(exist_ok=True)
            variables = {"PYTHONPATH": str(checkouts[side]), "PYTHONSAFEPATH": "1", "FEWSHOT_CACHE_DIR": str(folder)}
            for measure in (each for each in (predictions, edits) if options.only in (None, each.__name__)):
                for name, milliseconds in measure(options.data, folder, variables):
                    found.setdefault(name, ([], []))[side].append(milliseconds)
    print("| Milliseconds | The other | This | Speed |\n|---|--:|--:|--:|")
    for name, sides in found.items():
        old, new = map(min, sides)
        digits = 2 if old < 10 else 0
        print(f"| {name} | {old:,.{digits}f} | {new:,.{digits}f} | {old / new:.2f}x |")


if __name__ == "__main__":
    main()
