"""What a sync does, as lines to read and as JSON."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from engine.formats.platforms.rasa.markup import retrieval_group
from engine.formats.report import label_name
from engine.formats.sources.source import Place
from engine.formats.sync.changes import SIDES, Change, Examples, Side
from engine.formats.sync.common_state import CommonState
from engine.formats.sync.folder import RasaFolder
from engine.formats.sync.merge import Conflict, Merge
from engine.formats.sync.references import References
from engine.text import counted, quoted, some

SIDE_NAMES: dict[Side, str] = {"project": "the project", "rasa": "Rasa"}
FIRST_SYNC = "This is the first sync with the folder: each side gets what it lacks, and nothing is deleted."


class Reminder(NamedTuple):
    """A change that the domain, the rules or the stories need."""

    text: str
    places: list[Place]


@dataclass(frozen=True)
class SideReport:
    changes: list[Change]
    renamed: dict[str, str]
    new_intents: list[str]
    deleted_intents: list[str]

    @property
    def summary(self) -> str:
        intents = {"added": self.new_intents, "renamed": self.renamed, "deleted": self.deleted_intents}
        parts = [f"{counted(len(names), 'intent')} {verb}" for verb, names in intents.items() if names]
        parts += (f"{counted(count, 'example')} {verb}" for verb, count in Counter(map(_verb, self.changes)).items())
        return ", ".join(parts)

    def lines(self) -> Iterator[tuple[str, str]]:
        """Each is a verb and its object. What takes something away comes first."""
        yield from (("deleted", f"the intent {quoted(name)}") for name in self.deleted_intents)
        yield from (("renamed", f"the intent {quoted(old)} to {quoted(new)}") for old, new in self.renamed.items())
        for old, new in sorted(self.changes, key=lambda change: (change.old is None, change.new is not None)):
            if old and new and old.text != new.text:
                moved = f", and moved to {label_name(new.label)}" * (old.label != new.label)
                yield "reworded", f"{quoted(old.text)} to {quoted(new.text)}{moved}"
            elif old and new:
                yield "moved", f"{quoted(old.text)} from {label_name(old.label)} to {label_name(new.label)}"
            elif old:
                yield "deleted", f"{quoted(old.text)} from {label_name(old.label)}"
            elif new:
                yield "added", f"{quoted(new.text)} to {label_name(new.label)}"

    def to_dict(self) -> dict[str, Any]:
        changes = [{"old": old and old._asdict(), "new": new and new._asdict()} for old, new in self.changes]
        return vars(self) | {"changes": changes}


def _verb(change: Change) -> str:
    if change.old and change.new:
        return "moved" if change.old.text == change.new.text else "reworded"
    return "deleted" if change.old else "added"


@dataclass(frozen=True)
class SyncReport:
    sides: dict[Side, SideReport]
    """What changes on each."""
    conflicts: dict[Conflict, Side | None]
    """With the side that was chosen, if any."""
    not_synced: list[str]
    reminders: list[Reminder]
    remarks: list[str]
    files: list[Path]
    """Those of Rasa's that change."""
    lost_tests: int = 0
    marked: Sequence[str] = ()
    """The project's intents that turn out to be retrieval intents."""

    @property
    def changed(self) -> bool:
        return any(side.summary for side in self.sides.values())

    @property
    def open_conflicts(self) -> list[Conflict]:
        return [conflict for conflict, winner in self.conflicts.items() if winner is None]

    @property
    def notes(self) -> list[str]:
        tests = f"The project also loses {counted(self.lost_tests, 'saved test')} of the intents that Rasa deleted."
        marks = f"Marked in the project as Rasa's retrieval intents: {some(list(map(quoted, self.marked)))}."
        return [tests] * bool(self.lost_tests) + [marks] * bool(self.marked) + self.remarks

    def to_dict(self) -> dict[str, Any]:
        return {
            "changed": self.changed,
            **{str(side): report.to_dict() for side, report in self.sides.items()},
            "files": list(map(str, self.files)),
            "conflicts": [asdict(conflict) | {"kept": winner} for conflict, winner in self.conflicts.items()],
            "not_synced": self.not_synced,
            "reminders": [{"text": text, "places": [p._asdict() for p in places]} for text, places in self.reminders],
            "notes": self.notes,
        }


def conflict_title(conflict: Conflict) -> str:
    return "the intent " * (conflict.kind == "intent") + quoted(conflict.subject)


def by_file(places: Sequence[Place]) -> list[str]:
    lines: dict[str, list[str]] = {}
    for file, line in places:
        lines.setdefault(file, []).append(str(line))
    return [f"{file}, line{'s' * (len(each) > 1)} {', '.join(each)}" for file, each in lines.items()]


def describe(
    merge: Merge,
    folder: RasaFolder,
    common: CommonState | None,
    before: Mapping[Side, Examples],
    after: Mapping[Side, Examples],
    edited: Mapping[Path, bytes],
    lost_annotations: Sequence[tuple[str, str]],
) -> SyncReport:
    sides = {}
    for side in SIDES:
        renamed = {old: new for old, new in merge.renames.items() if old in before[side]}
        known = {*before[side], *renamed.values()}
        new = [name for name in after[side] if name and name not in known]
        deleted = [name for name in before[side] if name and name not in after[side] and name not in renamed]
        sides[side] = SideReport(merge.changes[side], renamed, new, deleted)
    not_synced = [f"{some(list(map(quoted, texts)), 3)}: {reason}." for reason, texts in merge.refused.items()]
    remarks = [FIRST_SYNC] * (common is None) + folder.notes
    remarks += (f"{quoted(text)} lacks the words of {markup}: annotate it anew." for text, markup in lost_annotations)
    known_before = (common.examples if common else before)["rasa"]
    successors = merge.successors["project"] | merge.successors["rasa"] | merge.renames
    # An intent with an open conflict is still on one side, and its fate is not yet known.
    undecided = {
        conflict.subject for conflict, side in merge.conflicts.items() if conflict.kind == "intent" and not side
    }
    gone = {
        name: successors.get(name)
        for name in known_before
        if name and name not in after["rasa"] and name not in undecided
    }
    arrived = [name for name, texts in after["rasa"].items() if name and texts and name not in known_before]
    arrived = [name for name in arrived if name not in gone.values() and after["project"].get(name)]
    reminders = (
        list(_reminders(References(folder.sources(edited)), gone, arrived, after["rasa"])) if gone or arrived else []
    )
    return SyncReport(sides, merge.conflicts, not_synced, reminders, remarks, list(edited))


def _reminders(
    references: References, gone: Mapping[str, str | None], arrived: Sequence[str], intents: Examples
) -> Iterator[Reminder]:
    """The domain, rules and stories know `faq/cost` as `faq`, and the responses know it in full."""
    yield from (Reminder(f"Look for the changed intents yourself in {error}", []) for error in references.unread)
    groups = {retrieval_group(name) for name in intents if name}
    for name, successor in gone.items():
        places = references.places.get(name, [])
        if (group := retrieval_group(name)) and group not in groups and group not in intents:
            places = places + references.places.pop(group, [])
        if places:
            now = f"is now {quoted(successor)}. Change it" if successor else "has no examples any more. It is still"
            yield Reminder(f"{quoted(name)} {now} in:", places)
    for name in arrived:
        if (group := retrieval_group(name)) and name not in references.places:
            yield Reminder(f"{quoted(name)} is new. Give it the response utter_{name}.", [])
        if (group or name) not in references.places:
            listed = "under `intents:` in:" if references.intent_lists else "in the domain."
            text = f"{quoted(group or name)} is new. Give it a rule or a story, and list it {listed}"
            yield Reminder(text, references.intent_lists)
            references.places[group or name] = []
