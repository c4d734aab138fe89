"""Edits: each takes a project and returns another, or raises `InputError`.

Examples and tests are named by value, not position, since the file may be reloaded just before an edit.
The label None stands for the counter-examples. Moving and deleting, of one row or many, are in `bulk`.
"""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import get_args

from engine.errors import InputError
from engine.project.bulk import add_tests, require_rows, teach_rows
from engine.project.limits import check_size, clean_name, clean_text
from engine.project.project import Intent, Policy, Project, Row, grouped
from engine.text import fold, quoted, tidy


def find_intent(project: Project, name: str) -> Intent:
    for intent in project.intents:
        if intent.name == name:
            return intent
    raise InputError(f"there is no intent {quoted(name)}")


def examples_of(project: Project, label: str | None) -> tuple[str, ...]:
    return project.out_of_domain if label is None else find_intent(project, label).examples


def add_intent(project: Project, name: str, description: str = "") -> Project:
    intent = Intent(_free_name(project, name), description=_clean_description(description))
    return check_size(replace(project, intents=(*project.intents, intent)))


def rename_intent(project: Project, name: str, new_name: str) -> Project:
    renamed = replace(find_intent(project, name), name=_free_name(project, new_name, but=name))
    return _relabel_tests(_with_intent(project, name, renamed), name, renamed.name)


def describe_intent(project: Project, name: str, description: str) -> Project:
    return _with_intent(project, name, replace(find_intent(project, name), description=_clean_description(description)))


def merge_intents(project: Project, name: str, into: str) -> Project:
    """Give `into` the examples and tests of `name`, its description if `into` has none, and the stricter threshold."""
    if name == into:
        raise InputError("an intent cannot be merged into itself; choose another")
    source, target = find_intent(project, name), find_intent(project, into)
    merged = replace(
        target,
        description=target.description or source.description,
        confirmed=target.confirmed + source.confirmed,
        threshold=max((own for own in (target.threshold, source.threshold) if own is not None), default=None),
        broad=target.broad or source.broad,
    )
    merged = merged.with_examples(_extended(target.examples, source.examples))
    return delete_intent(_relabel_tests(_with_intent(project, into, merged), name, into), name)


def delete_intent(project: Project, name: str) -> Project:
    """Delete the intent with its examples and the tests that expect it."""
    doomed = find_intent(project, name)
    intents = tuple(intent for intent in project.intents if intent is not doomed)
    return replace(project, intents=intents, tests=tuple(test for test in project.tests if test.label != name))


def add_examples(project: Project, label: str | None, texts: Iterable[str]) -> Project:
    """Add the texts that are new, as from a paste. It is an error if none is."""
    cleaned = [clean_text(text) for text in texts if tidy(text)] or [clean_text("")]
    before = examples_of(project, label)
    after = _extended(before, cleaned)
    if after == before:
        raise _already_there(cleaned[0], label)
    return _with_examples(project, label, after)


def edit_example(project: Project, row: Row, text: str) -> Project:
    examples, text = examples_of(project, row.label), clean_text(text)
    require_rows([row], (Row(each, row.label) for each in examples))
    at = examples.index(row.text)
    if fold(text) != fold(row.text) and fold(text) in map(fold, examples):
        raise _already_there(text, row.label)
    return _with_examples(project, row.label, (*examples[:at], text, *examples[at + 1 :]))


def confirm_examples(project: Project, rows: Iterable[Row]) -> Project:
    """Say that the examples belong to the intents that they are under."""
    for label, texts in grouped(rows).items():
        intent = find_intent(project, str(label))
        require_rows((Row(text, label) for text in texts), intent.rows)
        confirmed = tuple(dict.fromkeys((*intent.confirmed, *texts)))
        project = _with_intent(project, intent.name, replace(intent, confirmed=confirmed))
    return project


def teach(project: Project, text: str, label: str | None) -> Project:
    """Make the text an example of `label`, and of nothing else."""
    return teach_rows(project, [Row(text, label)])


def add_test(project: Project, text: str, label: str | None) -> Project:
    """Save a test. One with the same text takes the new label."""
    return add_tests(project, [Row(text, label)])


def edit_test(project: Project, test: Row, text: str, label: str | None) -> Project:
    require_rows([test], project.tests)
    at, edited = project.tests.index(test), _clean_test(project, text, label)
    key = fold(edited.text)
    if key != fold(test.text) and any(fold(other.text) == key for other in project.tests):
        raise InputError(f"{quoted(edited.text)} is already a test")
    return replace(project, tests=(*project.tests[:at], edited, *project.tests[at + 1 :]))


def set_threshold(project: Project, threshold: float | None) -> Project:
    """None is the automatic threshold."""
    return replace(project, threshold=_clean_score(threshold, "the threshold"))


def set_intent_threshold(project: Project, name: str, threshold: float | None) -> Project:
    """None is the project's threshold."""
    intent = replace(find_intent(project, name), threshold=_clean_score(threshold, "the threshold"))
    return _with_intent(project, name, intent)


def set_policy(project: Project, policy: Policy) -> Project:
    if policy not in get_args(Policy):
        raise InputError(f"the policy is {' or '.join(get_args(Policy))}, not {quoted(str(policy))}")
    return replace(project, policy=policy)


def set_ask_band(project: Project, floor: float | None, margin: float | None) -> Project:
    """`floor` is a score, and `margin` a difference in log-odds. None is automatic."""
    if margin is not None and not 0 <= margin < math.inf:
        raise InputError(f"the margin for asking is a number of 0 or more, not {margin}")
    margin = None if margin is None else round(float(margin), 6)
    return replace(project, ask_floor=_clean_score(floor, "the floor for asking"), ask_margin=margin)


def set_broad(project: Project, name: str, broad: bool) -> Project:
    return _with_intent(project, name, replace(find_intent(project, name), broad=broad))


def set_test_file(project: Project, path: str) -> Project:
    """An empty path forgets the file."""
    if path:
        clean_text(path, "a test file's name")  # Only a check: a file's name keeps its spacing.
    return replace(project, test_file=path)


def set_model(project: Project, model: str) -> Project:
    clean_text(model, "a model's name")  # Only a check: a folder's name keeps its spacing.
    return replace(project, model=model)


def _free_name(project: Project, name: str, but: str | None = None) -> str:
    name = clean_name(name)
    key = fold(name)
    for intent in project.intents:
        if intent.name != but and fold(intent.name) == key:
            raise InputError(f"there is already an intent {quoted(intent.name)}; choose another name, or merge the two")
    return name


def _clean_score(score: float | None, what: str) -> float | None:
    if score is not None and not 0 <= score <= 1:
        raise InputError(f"{what} is a number from 0 to 1, not {score}")
    return None if score is None else round(float(score), 6)


def _clean_description(description: str) -> str:
    return tidy(description) and clean_text(description, "a description")


def _clean_test(project: Project, text: str, label: str | None) -> Row:
    return Row(clean_text(text, "a test"), None if label is None else find_intent(project, label).name)


def _already_there(text: str, label: str | None) -> InputError:
    role = "a counter-example" if label is None else f"an example of {quoted(label)}"
    return InputError(f"{quoted(text)} is already {role}")


def _extended(texts: tuple[str, ...], more: Iterable[str]) -> tuple[str, ...]:
    seen = set(map(fold, texts))
    fresh: dict[str, str] = {}
    for text in more:
        if (key := fold(text)) not in seen:
            fresh.setdefault(key, text)
    return (*texts, *fresh.values())


def _with_intent(project: Project, name: str, intent: Intent) -> Project:
    return replace(project, intents=tuple(intent if old.name == name else old for old in project.intents))


def _with_examples(project: Project, label: str | None, texts: tuple[str, ...]) -> Project:
    if label is None:
        return check_size(replace(project, out_of_domain=texts))
    return check_size(_with_intent(project, label, find_intent(project, label).with_examples(texts)))


def _relabel_tests(project: Project, old: str, new: str) -> Project:
    return replace(project, tests=tuple(Row(test.text, new) if test.label == old else test for test in project.tests))
