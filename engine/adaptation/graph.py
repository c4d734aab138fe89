"""The retained lines, each linked to its nearest others."""

from dataclasses import dataclass

import numpy as np

from engine.classifier.adapted import NEIGHBOURS, Floats, nearest, smoothed
from engine.vectors import Indices, Vectors

LARGEST_OFFSET = 4.0


@dataclass(frozen=True, eq=False)
class Graph:
    neighbours: tuple[Indices, Vectors]

    @classmethod
    def of(cls, vectors: Vectors) -> "Graph":
        cosines = vectors @ vectors.T
        np.fill_diagonal(cosines, -1)
        return cls(nearest(cosines, NEIGHBOURS + 1))

    def agreement(self, intents: Indices) -> Floats:
        """For each line, the share of its neighbours that have its intent."""
        return (intents[self.neighbours[0]] == intents[:, None]).mean(axis=1)

    def smoothed(self, odds: Vectors, strength: float, offset: float) -> Floats:
        """As new texts like the lines would be: no line is its own neighbour."""
        return smoothed(odds.astype(np.float64), self.neighbours, odds + offset, strength)

    def offset(self, odds: Vectors, strength: float) -> float:
        """The one with which smoothing changes which lines are accepted, and not how many.

        In-domain lines are surer than off-topic ones, so a plain average would lift every doubtful text.
        """
        low, high, accepted = -LARGEST_OFFSET, LARGEST_OFFSET, np.count_nonzero(odds >= 0)
        for _ in range(12):
            middle = (low + high) / 2
            excess = np.count_nonzero(self.smoothed(odds, strength, middle) >= 0) - accepted
            if not excess:
                break
            low, high = (low, middle) if excess > 0 else (middle, high)
        return middle
