"""The files of `fewshot train dba`, read and checked before any training starts."""

import random
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from engine.errors import InputError
from engine.formats.options import AUTOMATIC, Options
from engine.formats.reading import read_rows
from engine.formats.texts import read_texts
from engine.project.project import Row
from engine.text import fold, quoted
from engine.training.tasks import Task, by_label, rows_of

HELD_OUT_SHARE = 0.2
"""As in the paper, which tests on 400 of a domain's 2,000 reviews."""


@dataclass(frozen=True)
class TransferData:
    """DBA has no out-of-domain class, so rows without a class are left out of every part."""

    classes: list[str]
    source: list[Row]
    source_test: list[Row]
    corpus: list[str]
    target_test: list[Row]

    @classmethod
    def read(
        cls,
        source: Path,
        corpus: Path,
        source_test: Path | None = None,
        target_test: Path | None = None,
        options: Options = AUTOMATIC,
        column: str | None = None,
        seed: int = 0,
    ) -> "TransferData":
        """With no test file for the source, a share of each class is held out."""
        examples = by_label(read_rows(source, options))
        if len(examples) < 2:
            raise InputError(f"{source}: needs texts of at least 2 labels to learn from, and has {len(examples)}")
        if source_test is None:
            train, held_out = _hold_out(examples, source, random.Random(seed))
        else:
            train = rows_of(examples)
            held_out = _read_test(source_test, examples, source, options)
        test = [] if target_test is None else _read_test(target_test, examples, source, options)
        texts = read_texts(corpus, column)
        if not texts:
            raise InputError(f"{corpus}: holds no text; give the target domain's unlabelled texts, one a line")
        return cls(sorted(examples), train, held_out, texts, test)

    @property
    def imbalance(self) -> float:
        """How many times the commonest label outnumbers the rarest."""
        counts = Counter(row.label for row in self.source).values()
        return max(counts) / min(counts)

    def calibration_tasks(self) -> list[Task]:
        """The source's test texts if they can stand for a user's project, or else all of its texts."""
        tasks = Task("source", self.source_test), Task("source", self.source + self.source_test)
        return [task for task in tasks if len(task.usable_labels) >= 2][:1]


def _hold_out(examples: dict[str, list[str]], path: Path, generator: random.Random) -> tuple[list[Row], list[Row]]:
    """Copies of a text stay on one side, or the test would reward remembering them."""
    train: list[Row] = []
    test: list[Row] = []
    for label, texts in examples.items():
        keys = [fold(text) for text in texts]
        distinct = list(dict.fromkeys(keys))
        count = min(len(distinct) - 1, max(1, round(HELD_OUT_SHARE * len(distinct))))
        held_out = set(generator.sample(distinct, count))
        for text, key in zip(texts, keys, strict=True):
            (test if key in held_out else train).append(Row(text, label))
    if not test:
        raise InputError(
            f"{path}: every label has only one text, so none is left to test on; add more, or --source-test"
        )
    return train, test


def _read_test(path: Path, classes: Collection[str], source: Path, options: Options) -> list[Row]:
    rows = []
    for row in read_rows(path, options):
        if row.label is None:
            continue
        if row.label not in classes:
            raise InputError(f"{path}: the label {quoted(row.label)} is not in {source}; both need the same labels")
        rows.append(row)
    if not rows:
        raise InputError(f"{path}: every row is out of domain; give a file with the labels of {source}")
    return rows
