"""Folders of labelled tasks, for training and for validation."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from engine.errors import InputError
from engine.formats.reading import read_rows
from engine.project.project import Row, grouped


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

    @cached_property
    def examples(self) -> dict[str, list[str]]:
        return by_label(self.rows)


@dataclass(frozen=True)
class Split:
    """A few-shot problem: the examples that a user would have, and rows to test on."""

    name: str
    train: list[Row]
    test: list[Row]

    def pooled(self) -> Task:
        return Task(self.name, self.train + self.test)


def _entries(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    return sorted(folder.glob("[!.]*"))


def read_tasks(folder: Path) -> list[Task]:
    """One task a labelled file, in any format that can be imported."""
    files = [path for path in _entries(folder) if path.is_file() and path.suffix.lower() != ".md"]
    if not files:
        raise InputError(f"{folder}: holds no tasks; give a folder with one labelled file, such as a .jsonl, a task")
    return [Task(path.stem, read_rows(path)) for path in files]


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
