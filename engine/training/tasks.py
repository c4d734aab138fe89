"""Folders of labelled tasks, for training and for validation."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from engine.errors import InputError
from engine.formats import limits
from engine.formats.reading import labelled_rows, read_content, read_rows
from engine.project.project import Intent, Project, Row, Scoring, grouped
from engine.training.sampling import shuffled


def by_label(rows: list[Row]) -> dict[str, list[str]]:
    """Leaves out the rows that are out of domain."""
    return {label: texts for label, texts in grouped(rows).items() if label is not None}


def rows_of(texts: dict[str, list[str]]) -> list[Row]:
    return [Row(text, label) for label, examples in texts.items() for text in examples]


@dataclass(frozen=True)
class Task:
    """One classification problem. A label means something only within its task."""

    name: str
    rows: list[Row]
    descriptions: dict[str, str] = field(default_factory=dict)

    @cached_property
    def examples(self) -> dict[str, list[str]]:
        return by_label(self.rows)

    @cached_property
    def usable_labels(self) -> list[str]:
        """A label needs one example to query, and another or a description to support it."""
        return [label for label, texts in self.examples.items() if len(texts) + (label in self.descriptions) >= 2]


@dataclass(frozen=True)
class Split:
    """A few-shot problem: the examples that a user would have, and rows to test on."""

    name: str
    train: list[Row]
    test: list[Row]
    descriptions: dict[str, str] = field(default_factory=dict)
    """Of the intents that have no examples. An empty one leaves the name alone."""

    def project(self, scoring: Scoring = "blend") -> Project:
        project = Project.from_rows(self.train, scoring=scoring)
        described = (Intent(name, (), description) for name, description in self.descriptions.items())
        return replace(project, intents=(*project.intents, *described))

    def pooled(self) -> Task:
        return Task(self.name, self.train + self.test)


def _entries(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    return sorted(folder.glob("[!.]*"))


def _read_task(path: Path) -> Task:
    content = read_content(path, most_rows=limits.LINES)
    return Task(path.stem, labelled_rows(content), {label: text for label, text in content.intents.items() if text})


def read_tasks(folder: Path) -> list[Task]:
    """One task a labelled file, in any format that can be imported. A single file is one task."""
    if folder.is_file():
        return [_read_task(folder)]
    files = [path for path in _entries(folder) if path.is_file() and path.suffix.lower() != ".md"]
    if not files:
        raise InputError(f"{folder}: holds no tasks; give a folder with one labelled file, such as a .jsonl, a task")
    return list(map(_read_task, files))


def task_files(folders: Iterable[Path]) -> list[Path]:
    """What is learned from these is no more readable than they are."""
    return [file for folder in folders for file in (folder, *folder.glob("[!.]*"))]


def read_splits(folder: Path) -> list[Split]:
    """One split a subfolder that holds a `train` and a `test` file."""
    splits = []
    for task in filter(Path.is_dir, _entries(folder)):
        train, test = (next(task.glob(f"{part}.*"), None) for part in ("train", "test"))
        if train is None or test is None:
            raise InputError(f"{task}: needs a train and a test file, such as train.jsonl and test.jsonl")
        splits.append(Split(task.name, read_rows(train), read_rows(test)))
    if not splits:
        raise InputError(f"{folder}: holds no tasks; give a folder of subfolders with train.jsonl and test.jsonl")
    return splits


def check_labels(tasks: Sequence[Task]) -> None:
    for task in tasks:
        if len(task.usable_labels) < 2:
            raise InputError(f"the task {task.name!r} needs two labels with two examples each; add some or remove it")


def hold_out(tasks: list[Task], share: float) -> tuple[list[Task], list[Task]]:
    """The tasks to train on, and those to calibrate on. The largest quarter always train."""
    smaller = sorted(tasks, key=lambda task: len(task.examples))[: len(tasks) * 3 // 4]
    useful = [task for task in smaller if len(task.examples) >= 5] or smaller
    held = shuffled(useful, np.random.default_rng(0))[: int(len(tasks) * share)]
    return [task for task in tasks if task not in held], held
