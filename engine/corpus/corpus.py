"""Unlabelled lines: without repeats, bounded in number, and encoded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from engine.classifier.language import language_note
from engine.classifier.predictor import Predictor
from engine.classifier.reading.reader import Encode, Reading
from engine.errors import InputError
from engine.progress import SILENT, Progress
from engine.text import counted, fold, tidy
from engine.vectors import Indices

MOST_LINES = 12_000
MOST_CHARACTERS = 1_200_000
"""Encoding is the slow step. Together these keep it to about a minute, however long the lines are."""
LONGEST_LINE = 10_000
"""So that a corpus of long documents still has over a hundred lines."""


def weighted_order(texts: Sequence[str], weights: NDArray[np.floating]) -> Indices:
    """The order of a weighted draw without replacement, seeded by each text itself and not by its place."""
    hashes = np.array([crc32(text.encode("utf-8", "replace")) for text in texts], np.uint64)
    mixed = (hashes * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32)
    return np.argsort(-np.log((mixed + 0.5) / 2**32) / weights, kind="stable")


@dataclass(frozen=True, eq=False)
class Corpus:
    reading: Reading
    """The lines that were read. Any first part of them is a sample too."""
    counts: Indices
    """How often each occurs."""
    total: int
    distinct: int
    model: str
    """The fingerprint of the model that read them."""
    left_out: str = ""
    """A sentence on what its file held besides the users' messages, if anything."""
    language: str = ""
    """A sentence on the lines that the model cannot read, if there are many."""

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def notes(self) -> list[str]:
        return [note for note in (self.left_out, self.language) if note]

    @property
    def description(self) -> str:
        said = counted(self.total, "line")
        if self.distinct < self.total:
            said += f", {self.distinct:,} distinct"
        return f"{said}, of which a sample of {len(self):,} was read" if len(self) < self.distinct else said

    @classmethod
    def open(
        cls,
        given: Path | Sequence[str] | None,
        predictor: Predictor,
        progress: Progress = SILENT,
        column: str | None = None,
    ) -> "Corpus":
        """The users' messages in a file, in the lines of a paste or, for None, on standard input."""
        from engine.formats.texts import read_messages

        messages = read_messages(given, column)
        if not any(map(tidy, messages.texts)):
            name = given if isinstance(given, Path) else "the input"
            raise InputError(f"{name}: holds no text; give one message a line")
        corpus = cls.read(messages.texts, predictor, progress)
        language = language_note(predictor.model, corpus.reading.texts)
        return replace(corpus, left_out=messages.left_out, language=language)

    @classmethod
    def read(
        cls,
        lines: Sequence[str],
        predictor: Predictor,
        progress: Progress = SILENT,
        encode: Encode | None = None,
    ) -> "Corpus":
        """Logs can be private, so by default their vectors stay out of the cache."""
        texts, counts = _distinct(lines, progress)
        if not texts:
            raise InputError("the corpus has no text; give one message a line")
        order = weighted_order([tidy(text) for text in texts], counts.astype(float))[:MOST_LINES]
        order = order[np.cumsum([len(texts[row]) for row in order]) <= MOST_CHARACTERS]
        encode = encode or partial(predictor.model.encode, progress=progress)
        reading = predictor.read([texts[row] for row in order], encode)
        # Line breaks mark signatures and quoted threads, so they go only once the text is read.
        reading = replace(reading, texts=[tidy(text) for text in reading.texts])
        return cls(reading, counts[order], int(counts.sum()), len(texts), predictor.model.card.fingerprint)


def _distinct(lines: Sequence[str], progress: Progress) -> tuple[list[str], Indices]:
    """One spelling of each line, and how often it occurs in any."""
    spellings: dict[str, str] = {}
    counts: dict[str, int] = {}
    for number, line in enumerate(lines):
        if number % 5_000 == 0:
            progress.step("Reading", number, len(lines))
        text = line.strip()[:LONGEST_LINE].encode("utf-8", "replace").decode()
        if key := fold(text):
            spellings[key] = max(text, spellings.get(key, text))
            counts[key] = counts.get(key, 0) + 1
    return list(spellings.values()), np.array(list(counts.values()), np.intp)
