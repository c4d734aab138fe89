"""How soon evaluation answers, on 1,500 examples whose vectors are cached: python -m benchmarks.evaluation DATA_DIR."""

import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from threadpoolctl import threadpool_limits

from benchmarks.processes import seconds
from benchmarks.terminal import Terminal
from engine.api import build
from engine.evaluation.crossval import cross_validate
from engine.evaluation.labelled import evaluate_file
from engine.evaluation.problems.find import find_problems
from engine.formats.reading import read_rows
from engine.project import bulk, edits
from engine.project.project import Project
from engine.project.store import ProjectStore
from engine.text import counted

F3, RIGHT, LEFT = "\x1bOR", "\x1b[C", "\x1b[D"
REPEATS, MOVES = 5, 15


def in_engine(project: Project, test: Path) -> dict[str, list[float]]:
    """Each run follows an edit, so that no fold is remembered. The first run fills the cache, and is left out."""
    runs = []
    for row in list(project.rows())[: REPEATS + 1]:
        edited = bulk.delete_examples(project, [row])
        predictor = build(edited)
        runs.append(
            [
                seconds(cross_validate, edited, predictor),
                seconds(find_problems, edited, predictor.model),
                seconds(evaluate_file, edited, predictor, test),
            ]
        )
    names = "Estimate after an edit", "Problems after an edit", "A file of 5,500 rows after an edit"
    return {name: [run[at] for run in runs[1:]] for at, name in enumerate(names)}


def bulk_moves(project: Project, _: Path) -> dict[str, list[float]]:
    """From the edit until it is saved, and until the classifier has learned of it."""
    times: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        store = ProjectStore.create(Path(folder) / "bot.toml", edits.add_intent(project, "new"))
        rebuild = partial(build, caches={})
        for count in (1, 1000) * REPEATS:
            rebuild(store.project)
            move = partial(bulk.move_examples, rows=list(project.rows())[:count], label="new")
            saved = seconds(store.apply, "move", move)
            times.setdefault(f"Moving {counted(count, 'example')}, saved", []).append(saved)
            fitted = saved + seconds(rebuild, store.project)
            times.setdefault(f"Moving {counted(count, 'example')}, saved and fitted", []).append(fitted)
            store.undo()
    return times


def moves(terminal: Terminal, key: str, hundredths: range) -> list[float]:
    """From the key until the chart's axis, the last line of the panels, shows the new threshold."""
    times = []
    for threshold in hundredths:
        terminal.rest(0.1)
        terminal.send(key)
        times.append(terminal.wait_for(f" 0.{threshold} \x1b"))
    return times


def in_app(project: Project, test: Path) -> dict[str, list[float]]:
    with tempfile.TemporaryDirectory() as folder:
        terminal = Terminal(ProjectStore.create(Path(folder) / "bot.toml", project).path, FEWSHOT_DATA_DIR=folder)
        terminal.wait_for("Probe")
        terminal.send(F3)
        terminal.wait_for("Accuracy")
        terminal.rest(1)
        times = {"Threshold key to redraw, estimate": moves(terminal, RIGHT, range(51, 51 + MOVES))}
        terminal.send("o")
        terminal.wait_for("labelled file")
        terminal.send(f"{test.resolve()}\r")
        terminal.wait_for("Real figures")
        terminal.rest(1)
        times["Threshold key to redraw, 5,500 rows"] = moves(terminal, LEFT, range(49 + MOVES, 49, -1))
        terminal.quit()
    return times


def main(data: Path) -> None:
    task = data / "intents" / "test" / "clinc150-10shot"
    project, test = Project.from_rows(read_rows(task / "train.jsonl")), task / "test.jsonl"
    print("| 150 intents, 1,500 examples | Median | Slowest |\n|---|--:|--:|")
    threadpool_limits(1, "blas")  # as in the app and in `fewshot eval`
    for measure in in_engine, bulk_moves, in_app:
        for name, times in measure(project, test).items():
            print(f"| {name} | {median(times) * 1000:.0f} ms | {max(times) * 1000:.0f} ms |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
