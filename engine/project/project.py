"""A project as an immutable value."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from engine.text import fold

DEFAULT_MODEL = "intents-en"

Scoring = Literal["blend", "prototype"]
Policy = Literal["ask", "never_ask", "always_answer"]


class Row(NamedTuple):
    """A labelled text. The label None means out of domain."""

    text: str
    label: str | None


def grouped(rows: Iterable[Row]) -> dict[str | None, list[str]]:
    """The texts of each label, in the order in which they come."""
    texts: dict[str | None, list[str]] = {}
    for text, label in rows:
        texts.setdefault(label, []).append(text)
    return texts


@dataclass(frozen=True)
class Intent:
    name: str
    examples: tuple[str, ...] = ()
    description: str = ""
    confirmed: tuple[str, ...] = ()
    """Examples that the builder has said belong here, however they read. The classifier takes no notice."""
    threshold: float | None = None
    """None is the project's threshold."""
    broad: bool = False
    """Meant to cover many things, so its examples are not flagged for being unlike each other."""
    retrieval: bool = False
    """Came from Rasa as a retrieval intent, such as `faq/cost`."""

    @cached_property
    def rows(self) -> tuple[Row, ...]:
        """Kept, since versions of a project share their untouched intents, and screens go through all rows often."""
        return tuple(Row(text, self.name) for text in self.examples)

    @property
    def texts(self) -> tuple[str, ...]:
        """The description, if there is one, and the examples."""
        return tuple(filter(None, (self.description, *self.examples)))

    def with_examples(self, examples: tuple[str, ...]) -> "Intent":
        """A text that leaves the intent is not left behind among its confirmed ones."""
        return replace(self, examples=examples, confirmed=confirmed_among(self, examples))


def confirmed_among(intent: Intent, texts: Iterable[str]) -> tuple[str, ...]:
    """The texts that the intent has confirmed, whatever their case and spacing."""
    keys = set(map(fold, intent.confirmed))
    return tuple(text for text in dict.fromkeys(texts) if fold(text) in keys) if keys else ()


@dataclass(frozen=True)
class Project:
    intents: tuple[Intent, ...] = ()
    out_of_domain: tuple[str, ...] = ()
    tests: tuple[Row, ...] = ()
    model: str = DEFAULT_MODEL
    threshold: float | None = None
    """None is the automatic threshold."""
    scoring: Scoring = "blend"
    """`prototype` is the O-Proto paper's own rule: the cosine to the mean of an intent's examples."""
    policy: Policy = "ask"
    ask_floor: float | None = None
    """The lowest score that is asked about and not rejected. None is automatic."""
    ask_margin: float | None = None
    """The lead in log-odds under which two intents are a near tie. None is automatic."""
    test_file: str = ""
    """A labelled file to evaluate on, relative to the project."""
    id: str = ""
    """Tells this project from an earlier one of the same file name. Empty until something depends on it."""

    def rows(self) -> Iterator[Row]:
        """Every example, then every counter-example."""
        for intent in self.intents:
            yield from intent.rows
        yield from (Row(text, None) for text in self.out_of_domain)

    @classmethod
    def from_rows(cls, rows: list[Row], model: str = DEFAULT_MODEL, scoring: Scoring = "blend") -> "Project":
        examples = grouped(rows)
        intents = tuple(Intent(name, tuple(texts)) for name, texts in examples.items() if name is not None)
        return cls(intents, tuple(examples.get(None, ())), model=model, scoring=scoring)
