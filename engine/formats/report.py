"""What an import did, as values, as lines to read and as JSON."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from engine.formats.content import NO_LABEL, Content, Entry
from engine.formats.sources.source import Place
from engine.project.project import Project, Row
from engine.text import counted, quoted, some

_SHOWN = 10
_HINTS = {NO_LABEL: "; --empty-label can take them as out of domain, or fill down"}


def size_of(rows: Iterable[Row | Entry], intents: int = 0) -> str:
    """`intents` counts those with no examples too."""
    labels = Counter(row.label for row in rows)
    outside = labels.pop(None, 0)
    counts = {"intent": intents or len(labels), "example": labels.total(), "counter-example": outside}
    return ", ".join(counted(count, noun) for noun, count in counts.items() if count)


def _where(places: Sequence[Place], within: str) -> str:
    """Such as "lines 3, 7-9", after the file's name where a folder or a zip has several."""
    if not places[0].line:
        return "no line numbers"
    runs: list[tuple[Place, int]] = []
    for place in places:
        if runs and runs[-1][0].file == place.file and 0 <= place.line - runs[-1][1] <= 1:
            runs[-1] = runs[-1][0], place.line
        else:
            runs.append((place, place.line))
    by_file: dict[str, list[str]] = {}
    for (file, first), last in runs[:_SHOWN]:
        by_file.setdefault(file.removeprefix(within).lstrip("/"), []).append(f"{first}" + f"-{last}" * (last > first))
    parts = (
        f"{file} line{'' if len(spans) == 1 and spans[0].isdecimal() else 's'} {', '.join(spans)}".strip()
        for file, spans in by_file.items()
    )
    return "; ".join(parts) + ", ..." * (len(runs) > _SHOWN)


def label_name(label: str | None) -> str:
    return "out of domain" if label is None else quoted(label)


class Conflict(NamedTuple):
    entry: Entry
    other: str | None


@dataclass
class FileReport:
    content: Content
    as_tests: bool = False
    added: list[Entry] = field(default_factory=list)
    new_intents: list[str] = field(default_factory=list)
    described: list[str] = field(default_factory=list)
    present: list[Place] = field(default_factory=list)
    repeated: list[Place] = field(default_factory=list)
    respelled: dict[tuple[str, str], list[Place]] = field(default_factory=dict)
    conflicts: list[Conflict] = field(default_factory=list)
    empty_intents: list[str] = field(default_factory=list)
    alike: list[tuple[str, str]] = field(default_factory=list)
    settings: int = 0
    unknown: list[Place] = field(default_factory=list)
    """Tests of an intent that the project lacks."""
    learned: int = 0
    """How many of the new tests are examples too."""

    @property
    def changes_project(self) -> bool:
        return bool(self.added or self.new_intents or self.described or self.settings)

    @property
    def left_behind(self) -> Counter[str]:
        content = self.content
        if self.as_tests:
            return content.left_behind + Counter({"examples": len(content.entries) if content.tests else 0})
        return content.left_behind + Counter({"tests, which --as-tests imports": len(content.tests)})

    @property
    def notes(self) -> list[str]:
        pairs = some([f"{quoted(first)} and {quoted(second)}" for first, second in self.alike])
        learned = f"The examples include {self.learned:,} of these tests, which will flatter the figures."
        return [
            *self.content.notes,
            *[f"Kept apart, though only punctuation differs: {pairs}."] * bool(pairs),
            *[learned] * bool(self.learned),
        ]

    @property
    def counts(self) -> Counter[str | None]:
        return Counter(entry.label for entry in self.added)

    @property
    def merged_intents(self) -> list[str]:
        new = set(self.new_intents)
        return [label for label in self.counts if label is not None and label not in new and not self.as_tests]

    @property
    def skipped(self) -> dict[str, list[Place]]:
        repeats = {"already in the project": self.present, "repeated in the file": self.repeated}
        reasons = repeats | {"its label is no intent of the project": self.unknown}
        return self.content.skipped | {reason: places for reason, places in reasons.items() if places}

    @property
    def summary(self) -> str:
        outside = self.counts[None]
        counts = {"intent": len(self.new_intents), "example": len(self.added) - outside}
        counts |= {"counter-example": outside, "description": len(self.described), "intent setting": self.settings}
        if self.as_tests:
            counts = {"test": len(self.added) - outside, "out-of-domain test": outside}
        return ", ".join(counted(count, noun) for noun, count in counts.items() if count) or "nothing"

    def lines(self) -> Iterator[tuple[str, str]]:
        """Each is a heading and what it says."""
        name, counts = self.content.name, self.counts
        yield "Added", self.summary
        if merged := self.merged_intents:
            total = counted(sum(counts[label] for label in merged), "example")
            yield "Merged", f"{total} into {some([quoted(label) for label in merged])}"
        for (label, kept), places in list(self.respelled.items())[:_SHOWN]:
            yield (
                "Merged",
                f"{quoted(label)} into {quoted(kept)}, the same name in another case: {_where(places, name)}",
            )
        for reason, places in self.skipped.items():
            yield "Skipped", f"{len(places):,} ({reason}): {_where(places, name)}{_HINTS.get(reason, '')}"
        if empty := self.empty_intents:
            yield "Skipped", f"{counted(len(empty), 'intent')} with no examples: {some(list(map(quoted, empty)))}"
        for (text, own, place), other in self.conflicts[:3]:
            both = f"stays a test of {label_name(other)}, not" if self.as_tests else f"is both {label_name(other)} and"
            yield "Conflict", f"{quoted(text)} {both} {label_name(own)}: {_where([place], name)}"
        if more := [conflict.entry.place for conflict in self.conflicts[3:]]:
            yield "Conflict", f"{len(more):,} more: {_where(more, name)}"
        if left := self.left_behind:
            kinds = some([f"{kind} ({count:,})" for kind, count in left.items()], 2 * _SHOWN)
            yield "Left behind", f"{kinds}. Keep the original: an export will not have them."
        for note in self.notes:
            yield "Note", note

    def to_dict(self) -> dict[str, Any]:
        counts = self.counts
        return {
            "file": self.content.name,
            "format": self.content.format,
            "added": {
                "intents": self.new_intents,
                "examples": 0 if self.as_tests else len(self.added) - counts[None],
                "out_of_domain": 0 if self.as_tests else counts[None],
                "tests": len(self.added) if self.as_tests else 0,
                "descriptions": len(self.described),
            },
            "merged": {label: counts[label] for label in self.merged_intents},
            "respelled": dict(self.respelled.keys()),
            "skipped": [{"reason": why, **place._asdict()} for why, places in self.skipped.items() for place in places],
            "empty_intents": self.empty_intents,
            "conflicts": [
                {"text": text, "labels": [other, label], **place._asdict()}
                for (text, label, place), other in self.conflicts
            ],
            "left_behind": dict(self.left_behind),
            "notes": self.notes,
        }


@dataclass(frozen=True)
class Report:
    project: Project
    """The project after the import."""
    files: tuple[FileReport, ...]
    changed: bool
    note: str = ""


def model_note(before: Project, after: Project) -> str:
    return "" if after.model == before.model else f"The model is {after.model}, for the examples' language."
