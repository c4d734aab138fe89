"""Edits of many rows at once. Each takes time linear in the project's size, however many rows it is given."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from engine.errors import InputError
from engine.project.limits import check_size, clean_text
from engine.project.project import Project, Row, grouped
from engine.text import fold, quoted

LEAST_KEPT = 2
"""The examples that holding out leaves to an intent."""


def wording(text: str) -> str:
    """A key that is equal for texts that differ only in case, spacing or closing punctuation."""
    folded = fold(text)
    return folded.rstrip(" .,!?。") or folded


def _filtered(project: Project, keep: Callable[[Row], bool]) -> Project:
    """`keep` is asked once about each example and counter-example, in the project's order."""
    return _with_rows(project, [row for row in project.rows() if keep(row)])


def without_texts(project: Project, texts: Iterable[str]) -> Project:
    """The project without any example or counter-example that is worded like one of these."""
    unwanted = set(map(wording, texts))
    return _filtered(project, lambda row: wording(row.text) not in unwanted)


def delete_examples(project: Project, rows: Sequence[Row]) -> Project:
    """Of a text that an intent repeats, as many copies go as are given."""
    require_rows(rows, project.rows())
    doomed = Counter(rows)

    def keep(row: Row) -> bool:
        doomed[row] -= 1
        return doomed[row] < 0

    return _filtered(project, keep)


def move_examples(project: Project, rows: Sequence[Row], label: str | None) -> Project:
    require_rows(rows, project.rows())
    moving = dict.fromkeys(row for row in rows if row.label != label)
    return _with_added(
        project, [row for row in project.rows() if row not in moving], (Row(t, label) for t, _ in moving)
    )


def teach_rows(project: Project, rows: Iterable[Row]) -> Project:
    """Make each text an example of its label, and of nothing else."""
    cleaned = (Row(clean_text(text), label) for text, label in rows)
    taught = {fold(row.text): row for row in cleaned}
    kept = [row for row in project.rows() if taught.get(fold(row.text), row).label == row.label]
    return _with_added(project, kept, taught.values())


def drop_copies(project: Project, rows: Iterable[Row]) -> Project:
    """Leave the first example that is worded like each row, under its label."""
    wanted, seen = {(wording(text), label) for text, label in rows}, set()

    def keep(row: Row) -> bool:
        key = wording(row.text), row.label
        is_copy = key in wanted and key in seen
        seen.add(key)
        return not is_copy

    return _filtered(project, keep)


def add_tests(project: Project, rows: Iterable[Row]) -> Project:
    """Save the rows as tests. A test with the same text takes the new label."""
    cleaned = (Row(clean_text(text, "a test"), label) for text, label in rows)
    added = {fold(row.text): row for row in cleaned}
    _require_labels(project, (row.label for row in added.values()))
    known = [fold(test.text) for test in project.tests]
    tests = [Row(test.text, added.get(key, test).label) for key, test in zip(known, project.tests, strict=True)]
    for key in known:
        added.pop(key, None)
    return check_size(replace(project, tests=(*tests, *added.values())))


def delete_tests(project: Project, tests: Sequence[Row]) -> Project:
    require_rows(tests, project.tests)
    doomed = set(tests)
    return replace(project, tests=tuple(test for test in project.tests if test not in doomed))


def make_tests(project: Project, rows: Sequence[Row]) -> Project:
    """Save the rows as tests, and take their copies out of the examples: a test that was learned proves nothing."""
    return without_texts(add_tests(project, rows), (row.text for row in rows))


def sample_to_hold_out(project: Project, share: float, rng: random.Random) -> list[Row]:
    """That share of the examples and counter-examples, spread evenly over the labels.

    A text under two labels is never taken, since it has no one right answer.
    """
    by_label: dict[str | None, dict[str, Row]] = {}
    for row in project.rows():
        by_label.setdefault(row.label, {}).setdefault(wording(row.text), row)
    labels_of = Counter(key for rows in by_label.values() for key in rows)
    sample: list[Row] = []
    owed = 0.0
    for rows in by_label.values():
        free = [row for key, row in rows.items() if labels_of[key] == 1]
        owed += share * len(rows)
        sample += rng.sample(free, max(0, min(round(owed), len(free), len(rows) - LEAST_KEPT)))
        owed -= round(owed)
    return sample


def _with_added(project: Project, rows: list[Row], added: Iterable[Row]) -> Project:
    """The project with these rows, and after them those of `added` that their label lacks."""
    fresh = {(fold(row.text), row.label): row for row in added}
    labels = {label for _, label in fresh}
    _require_labels(project, labels)
    for row in rows:
        if row.label in labels:
            fresh.pop((fold(row.text), row.label), None)
    return check_size(_with_rows(project, [*rows, *fresh.values()]))


def _with_rows(project: Project, rows: list[Row]) -> Project:
    texts = {label: tuple(group) for label, group in grouped(rows).items()}
    intents = []
    for intent in project.intents:
        if (examples := texts.get(intent.name, ())) != intent.examples:
            intent = intent.with_examples(examples)
        intents.append(intent)
    return replace(project, intents=tuple(intents), out_of_domain=texts.get(None, ()))


def require_rows(rows: Iterable[Row], among: Iterable[Row]) -> None:
    present = set(among)
    for row in rows:
        if row not in present:
            raise InputError(f"{quoted(row.text)} is no longer there; the project has changed")


def _require_labels(project: Project, labels: Iterable[str | None]) -> None:
    names = {intent.name for intent in project.intents}
    for label in labels:
        if label is not None and label not in names:
            raise InputError(f"there is no intent {quoted(label)}")
