"""Figures of merit, with the error rates of the O-Proto paper (Tan et al. 2019, section 4).

Every figure is a fraction, or None when the rows that it needs are absent. A text is accepted when its score
reaches the threshold.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

ABOVE_ZERO = float(np.finfo(np.float64).tiny)
"""Stands in for a threshold of 0, which must still reject blank text and its score of 0."""


class IntentFigures(NamedTuple):
    intent: str
    precision: float
    recall: float
    f1: float
    support: int


class OperatingPoint(NamedTuple):
    threshold: float
    far: float
    frr: float

    @property
    def error(self) -> float:
        return (self.far + self.frr) / 2


def share_below(ordered: Floats, thresholds: ArrayLike) -> Floats:
    """The share of the sorted scores that each threshold rejects."""
    return np.searchsorted(ordered, np.where(np.equal(thresholds, 0), ABOVE_ZERO, thresholds)) / len(ordered)


@dataclass(frozen=True, eq=False)
class Outcomes:
    """For each text: its true label (None is out of domain), the top intent and that intent's score."""

    labels: Sequence[str | None]
    best: Sequence[str | None]
    scores: Sequence[float] | NDArray[np.floating]

    @classmethod
    def from_scores(
        cls, labels: Sequence[str | None], intents: Sequence[str], scores: NDArray[np.floating]
    ) -> "Outcomes":
        """`scores` has a row for each label and a column for each intent."""
        if not len(intents):
            return cls(labels, [None] * len(labels), np.zeros(len(labels)))
        return cls(labels, [intents[column] for column in scores.argmax(axis=1)], scores.max(axis=1))

    @cached_property
    def top(self) -> Floats:
        return np.asarray(self.scores, dtype=np.float64)

    @cached_property
    def in_domain(self) -> NDArray[np.bool_]:
        return np.array([label is not None for label in self.labels], dtype=bool)

    @cached_property
    def matched(self) -> NDArray[np.bool_]:
        """The in-domain rows whose top intent is their own."""
        return self.in_domain & np.array([a == b for a, b in zip(self.labels, self.best, strict=True)], dtype=bool)

    @cached_property
    def in_scores(self) -> Floats:
        return np.sort(self.top[self.in_domain])

    @cached_property
    def out_scores(self) -> Floats:
        return np.sort(self.top[~self.in_domain])

    def accepted(self, threshold: float) -> NDArray[np.bool_]:
        return self.top >= (threshold or ABOVE_ZERO)

    def right(self, threshold: float) -> NDArray[np.bool_]:
        """The rows that get the right verdict: their own intent, or rejection if they are out of domain."""
        return np.where(self.accepted(threshold), self.matched, ~self.in_domain)

    @cached_property
    def accuracy(self) -> float | None:
        """Over the in-domain rows, with no threshold."""
        return float(self.matched[self.in_domain].mean()) if len(self.in_scores) else None

    @property
    def accuracy_range(self) -> tuple[float, float] | None:
        """Wilson's 95% interval: how far the accuracy may be off because the rows are few."""
        if (share := self.accuracy) is None:
            return None
        weight = 1.96**2 / len(self.in_scores)
        reach = (weight * share * (1 - share) + weight**2 / 4) ** 0.5
        return max(0.0, (share + weight / 2 - reach) / (1 + weight)), min(
            1.0, (share + weight / 2 + reach) / (1 + weight)
        )

    @property
    def cer(self) -> float | None:
        """Class error rate."""
        return None if self.accuracy is None else 1 - self.accuracy

    def far(self, threshold: float) -> float | None:
        """False acceptance rate: the share of out-of-domain rows that are accepted."""
        return float(1 - share_below(self.out_scores, threshold)) if len(self.out_scores) else None

    def frr(self, threshold: float) -> float | None:
        """False rejection rate: the share of in-domain rows that are rejected."""
        return float(share_below(self.in_scores, threshold)) if len(self.in_scores) else None

    def balanced_error(self, threshold: float) -> float | None:
        far, frr = self.far(threshold), self.frr(threshold)
        return None if far is None or frr is None else (far + frr) / 2

    def answered(self, threshold: float) -> float | None:
        """The share of in-domain rows that are accepted, with their own intent."""
        return float(self.right(threshold)[self.in_domain].mean()) if len(self.in_scores) else None

    def combined_cer_at(self, threshold: float) -> float | None:
        """The share of in-domain rows that are rejected or given the wrong intent."""
        answered = self.answered(threshold)
        return None if answered is None else 1 - answered

    @cached_property
    def _curves(self) -> tuple[Floats, Floats, Floats] | None:
        """Thresholds, FAR and FRR. Each threshold lies midway between two scores, where rounding cannot tip a row."""
        if not len(self.in_scores) or not len(self.out_scores):
            return None
        levels = np.unique(self.top)
        thresholds = np.concatenate([levels[:1], (levels[:-1] + levels[1:]) / 2, np.nextafter(levels[-1:], np.inf)])
        return thresholds, 1 - share_below(self.out_scores, thresholds), share_below(self.in_scores, thresholds)

    @cached_property
    def equal_error(self) -> OperatingPoint | None:
        """Where FAR and FRR are closest."""
        if self._curves is None:
            return None
        _, far, frr = self._curves
        index = np.lexsort((far + frr, np.abs(far - frr).round(12)))[0]
        return OperatingPoint(*(float(curve[index]) for curve in self._curves))

    @property
    def eer(self) -> float | None:
        """Equal error rate."""
        return None if self.equal_error is None else self.equal_error.error

    @property
    def eer_threshold(self) -> float | None:
        return None if self.equal_error is None else self.equal_error.threshold

    @property
    def combined_cer(self) -> float | None:
        """The paper's Combined-CER, which is taken at the equal-error threshold."""
        return None if self.equal_error is None else self.combined_cer_at(self.equal_error.threshold)

    @property
    def best_balanced_error(self) -> float | None:
        """(FAR + FRR) / 2 at the best threshold in hindsight."""
        return None if self._curves is None else float((self._curves[1] + self._curves[2]).min() / 2)

    def threshold_for_far(self, rate: float) -> float | None:
        """The threshold that keeps the most in-domain rows while it accepts at most this share of the others."""
        rejected = len(self.out_scores) - int(rate * len(self.out_scores) + 1e-9)
        if not len(self.out_scores) or rejected <= 0:
            return 0.0 if len(self.out_scores) else None
        highest = self.out_scores[rejected - 1]
        return float((highest + self.top[self.top > highest].min(initial=1.0)) / 2)

    def per_intent(self, threshold: float | None = None) -> list[IntentFigures]:
        """Figures for each intent that has rows, by name.

        With no threshold they cover the in-domain rows, as accuracy does. With one they cover the verdicts on all
        rows: a rejected row costs recall, and an accepted out-of-domain row costs precision.
        """
        answered = self.in_domain if threshold is None else self.accepted(threshold)
        given = Counter(self.best[row] for row in np.flatnonzero(answered).tolist())
        hits = Counter(self.best[row] for row in np.flatnonzero(answered & self.matched).tolist())
        support = Counter(label for label in self.labels if label is not None)
        return [
            IntentFigures(name, hits[name] / (given[name] or 1), hits[name] / n, 2 * hits[name] / (given[name] + n), n)
            for name, n in sorted(support.items())
        ]

    def macro_f1(self, threshold: float | None = None) -> float | None:
        figures = self.per_intent(threshold)
        return sum(each.f1 for each in figures) / len(figures) if figures else None
