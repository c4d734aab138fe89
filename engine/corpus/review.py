"""The lines of a corpus that are most worth a label."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.classifier.predictor import Predictor
from engine.classifier.reading.reader import Reading
from engine.classifier.verdict import Ranked
from engine.corpus.corpus import Corpus
from engine.corpus.scores import TopScores
from engine.progress import SILENT, Progress
from engine.text import fold
from engine.vectors import Floats, Indices, Vectors, log_odds, nearest, sigmoid

MOST_CANDIDATES = 3_000
"""All of them are scored again after each label."""
NEIGHBOURS = 15
"""How many similar lines one label is taken to help."""
SIMILARITY_POWER = 2.0
MARGIN_SLOPE = 2.0


class Suggestion(NamedTuple):
    text: str
    repeats: int
    alike: int
    """How many other doubtful lines are much like it."""
    ranking: tuple[Ranked, ...]
    """The suggested intent, and the runner-up if there is one."""

    def is_open(self, predictor: Predictor) -> bool:
        """Whether the line still has no label, and the suggested intent still exists."""
        return fold(self.text) not in predictor.taught and self.ranking[0].intent in predictor.intents


def _doubt(top: TopScores, threshold: float) -> Floats:
    """The chance that each verdict is wrong: on the wrong side of the threshold, or the runner-up's by right."""
    odds = log_odds(top.score)
    inside = sigmoid(odds - log_odds(np.array(threshold)))
    right_intent = sigmoid(MARGIN_SLOPE * (odds - log_odds(top.second_score)))
    return np.where(inside >= 0.5, 1 - inside * right_intent, inside)


@dataclass(frozen=True, eq=False)
class ReviewQueue:
    corpus: Corpus

    @cached_property
    def _reading(self) -> Reading:
        return self.corpus.reading.take(np.arange(min(len(self.corpus), MOST_CANDIDATES)))

    @cached_property
    def _keys(self) -> list[str]:
        return [fold(text) for text in self._reading.texts]

    @cached_property
    def _neighbours(self) -> tuple[Indices, Vectors]:
        """Each line is one of its own."""
        lines, similarities = nearest(self._reading.vectors @ self._reading.vectors.T, NEIGHBOURS + 1)
        return lines, similarities.clip(0, 1) ** SIMILARITY_POWER

    def suggestions(
        self, predictor: Predictor, skipped: Collection[str] = (), count: int = 50, progress: Progress = SILENT
    ) -> list[Suggestion]:
        """Greedily, the line whose label would settle the most doubt that those before it have left.

        So a line comes early if it is doubtful and typical of many, and its near copies do not follow it.
        `skipped` has folded texts.
        """
        if not predictor.intents:
            return []
        texts, repeats = self._reading.texts, self.corpus.counts[: len(self._keys)]
        top = TopScores.of(predictor, self._reading, progress)
        pending = np.array([key not in predictor.taught for key in self._keys])
        doubt = _doubt(top, predictor.threshold) * pending
        left = doubt * np.sqrt(repeats)
        lines, similarity = self._neighbours
        for row in (row for row, key in enumerate(self._keys) if key in skipped):
            left[lines[row]] *= 1 - similarity[row]
            pending[row] = False
        found = []
        for _ in range(min(count, int(pending.sum()))):
            row = int(np.where(pending, doubt * (similarity * left[lines]).sum(axis=1), -1).argmax())
            left[lines[row]] *= 1 - similarity[row]
            pending[row] = False
            two = (top.best[row], top.score[row]), (top.second[row], top.second_score[row])
            ranking = tuple(Ranked(predictor.intents[place], float(score)) for place, score in two)
            close = (similarity[row] > 0.6**SIMILARITY_POWER) & (lines[row] != row)
            alike = np.count_nonzero(close & (doubt[lines[row]] > 0.2))
            found.append(Suggestion(texts[row], int(repeats[row]), int(alike), ranking[: len(predictor.intents)]))
        return found
