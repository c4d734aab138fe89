"""The edits that lead from one version of a project to another."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from engine.project.project import Project, Row

SETTINGS = "model", "threshold", "scoring", "policy", "ask_floor", "ask_margin"


class Edit(NamedTuple):
    kind: str
    """Such as "example added" or "intent renamed"."""
    intent: str | None
    """None for a setting, or for an out-of-domain text."""
    detail: str = ""

    @property
    def place(self) -> str:
        return self.intent or ("" if self.kind.startswith("setting") else "(out of domain)")


def renamed_intents(old: Project, new: Project) -> dict[str, str]:
    """An intent that is gone was renamed if a new one has most of its examples, or, lacking those, its description."""
    old_names, new_names = ({intent.name for intent in project.intents} for project in (old, new))
    fresh = [intent for intent in new.intents if intent.name not in old_names]
    homes = {text: intent.name for intent in fresh for text in intent.texts}
    renamed_from: dict[str, str] = {}
    for intent in old.intents:
        if intent.name not in new_names:
            texts = intent.examples or (intent.description,)
            for name, count in Counter(homes[text] for text in texts if text in homes).most_common(1):
                if 2 * count > len(texts):
                    renamed_from.setdefault(name, intent.name)
    return {before: after for after, before in renamed_from.items()}


def renamed(label: str | None, renames: Mapping[str, str]) -> str | None:
    return None if label is None else renames.get(label, label)


def edits_between(old: Project, new: Project, renames: Mapping[str, str]) -> Iterator[Edit]:
    for name in SETTINGS:
        if (before := getattr(old, name)) != (after := getattr(new, name)):
            yield Edit("setting changed", None, f"{name}: {_setting(before)} → {_setting(after)}")
    were = {renames.get(intent.name, intent.name): intent for intent in old.intents}
    for intent in new.intents:
        if (was := were.pop(intent.name, None)) is None:
            yield Edit("intent added", intent.name)
            continue
        if was.name != intent.name:
            yield Edit("intent renamed", intent.name, f"from {was.name}")
        if was.description != intent.description:
            yield Edit("description changed", intent.name, intent.description)
        if was.threshold != intent.threshold:
            yield Edit("threshold changed", intent.name, f"{_setting(was.threshold)} → {_setting(intent.threshold)}")
    yield from (Edit("intent removed", name) for name in were)
    yield from _row_edits("example", old.rows(), new.rows(), renames)
    yield from _row_edits("test", old.tests, new.tests, renames)


def _row_edits(noun: str, old: Iterable[Row], new: Iterable[Row], renames: Mapping[str, str]) -> Iterator[Edit]:
    before, after = Counter(Row(text, renamed(label, renames)) for text, label in old), Counter(new)
    left: dict[str, list[str | None]] = {}
    for text, label in (before - after).elements():
        left.setdefault(text, []).append(label)
    for text, label in (after - before).elements():
        if left.get(text):
            yield Edit(f"{noun} moved", label, f"{text} (from {left[text].pop() or 'out of domain'})")
        else:
            yield Edit(f"{noun} added", label, text)
    yield from (Edit(f"{noun} removed", label, text) for text, labels in left.items() for label in labels)


def _setting(value: object) -> str:
    return "automatic" if value is None else str(value)
