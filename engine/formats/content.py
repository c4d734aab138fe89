"""The interface of a reader, and what it fills in."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from engine.errors import InputError
from engine.formats import limits
from engine.formats.sources.documents import Cut, Null
from engine.formats.sources.source import Place, Source
from engine.text import quoted, tidy

OUT_OF_SCOPE = "out_of_scope"
NO_LABEL = "no label"
NO_TEXT = "no text"


def is_marker(label: str) -> bool:
    """Whether the label is one by which Rasa, Watson, LUIS and the tables made for them say out of domain."""
    return label == "None" or label.partition("/")[0].lower() == OUT_OF_SCOPE


def check_uncut(text: str, place: Place) -> None:
    if isinstance(text, Cut):
        remedy = "put the example in quotes, or a space after the # of a comment"
        raise InputError(f"{place}: YAML ends the example at the #, leaving {quoted(text)}; {remedy}")


class Entry(NamedTuple):
    text: str
    label: str | None
    place: Place


@dataclass
class Content:
    """What one file holds, what could not be used, and what a project has no place for."""

    name: str
    format: str
    most_rows: int = limits.LINES
    keeps_lines: bool = False
    """For texts to classify, whose line breaks tell where a signature starts. An example is on one line."""
    entries: list[Entry] = field(default_factory=list)
    intents: dict[str, str] = field(default_factory=dict)
    """The intents that the file declares, with or without examples, and their descriptions."""
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Further fields of `Intent`, by the intent's name."""
    needs_examples: bool = True
    """False where a name alone makes an intent, as in a list of tools."""
    tests: list[Entry] = field(default_factory=list)
    """Rows that the file itself keeps apart for testing."""
    skipped: dict[str, list[Place]] = field(default_factory=dict)
    left_behind: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    _labels: dict[str, str] = field(default_factory=dict, repr=False)

    def add(self, text: str, label: str | None, place: Place) -> None:
        check_uncut(text, place)
        text = text.strip() if self.keeps_lines and "\n" in text and tidy(text) else tidy(text)
        if label:  # Tidied once, so that a label which is filled down takes its memory once.
            label = self._labels.get(label) or self._labels.setdefault(label, tidy(label))
        if not text:
            self.skip(NO_TEXT, place)
        elif label == "":
            self.skip(NO_LABEL, place)
        elif len(self.entries) == self.most_rows:
            raise InputError(f"{self.name}: more than the limit of {self.most_rows:,} rows; split the file")
        else:
            self.entries.append(Entry(text, label, place))

    def add_test(self, text: str, label: str | None, place: Place) -> None:
        if text := tidy(text):
            self.tests.append(Entry(text, label and tidy(label), place))

    def declare(self, name: str, description: object = None, **settings: Any) -> None:
        given = isinstance(description, str) and not isinstance(description, Null)
        if name := tidy(name):
            self.intents[name] = self.intents.get(name) or (tidy(str(description)) if given else "")
            self.settings.setdefault(name, {}).update(settings)

    @property
    def wanted_intents(self) -> list[str]:
        """Those that are imported even without an example."""
        return [name for name, description in self.intents.items() if description or not self.needs_examples]

    def skip(self, reason: str, place: Place) -> None:
        self.skipped.setdefault(reason, []).append(place)

    def leave(self, node: Mapping[str, Any], kinds: Mapping[str, str]) -> None:
        """Count what `node` holds under each key of `kinds`, which gives the word for it."""
        for key, kind in kinds.items():
            if (value := node.get(key)) and not isinstance(value, Null):
                self.left_behind[kind] += len(value) if isinstance(value, list) else 1


@dataclass(frozen=True)
class Reader:
    title: str
    recognises: Callable[[Source], bool]
    read: Callable[[Source, Content], None]
    markers: bool = True
    """Whether labels that pass `is_marker` mean out of domain in this format."""


def no_known_label(file: object, example: str) -> InputError:
    return InputError(
        f"{file}: none of its labels, such as {quoted(example)}, is an intent of this project; "
        "check the file and its label column"
    )
