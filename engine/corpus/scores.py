"""Scoring the lines of a corpus in bounded memory."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.classifier.predictor import Predictor
from engine.classifier.reading.reader import Reading
from engine.classifier.verdict import accepted
from engine.progress import SILENT, Progress
from engine.vectors import Floats, Indices

_CHUNK = 1024


def scored_chunks(predictor: Predictor, reading: Reading, progress: Progress) -> Iterator[Floats]:
    """(lines, intents) scores, a bounded number of lines at a time."""
    count = len(reading.texts)
    for start in range(0, count, _CHUNK):
        progress.step("Scoring", start, count)
        yield predictor.score(reading.take(np.arange(start, min(count, start + _CHUNK))))


class TopScores(NamedTuple):
    """For each line: the places of its two best intents, and their scores."""

    best: Indices
    score: Floats
    second: Indices
    second_score: Floats

    @classmethod
    def of(cls, predictor: Predictor, reading: Reading, progress: Progress = SILENT) -> "TopScores":
        places, values = np.zeros((2, len(reading.texts)), np.intp), np.zeros((2, len(reading.texts)))
        for number, scores in enumerate(scored_chunks(predictor, reading, progress) if predictor.intents else ()):
            rows = np.arange(len(scores))
            for rank in range(2):
                best = places[rank, number * _CHUNK + rows] = scores.argmax(axis=1)
                values[rank, number * _CHUNK + rows] = scores[rows, best]
                scores[rows, best] = 0
        return cls(places[0], values[0], places[1], values[1])

    def accepted(self, threshold: float) -> NDArray[np.bool_]:
        return accepted(self.score, threshold)
