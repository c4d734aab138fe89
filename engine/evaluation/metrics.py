"""Figures of merit, with the error rates of the O-Proto paper (Tan et al. 2019, section 4).

Every figure is a fraction, or None when the rows that it needs are absent. The paper's figures go by a prediction's
`intent`, which a near tie keeps; `verdict_shares` goes by its verdict.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.classifier.verdict import MOST_OPTIONS, Decision, DecisionRule, Ranked, accepted, rankings
from engine.vectors import Floats

Rule = DecisionRule | float
"""A bare threshold stands for the default rule at that threshold."""


def as_rule(rule: Rule) -> DecisionRule:
    return rule if isinstance(rule, DecisionRule) else DecisionRule(rule)


class IntentFigures(NamedTuple):
    intent: str
    precision: float
    recall: float
    f1: float
    support: int


class VerdictShares(NamedTuple):
    """What becomes of the in-domain rows, and of the out-of-domain rows."""

    answered_right: float | None
    answered_wrong: float | None
    asked: float | None
    served: float | None
    """Answered right, or asked with the right intent among the options."""
    rejected: float | None
    ood_answered: float | None
    ood_asked: float | None
    ood_rejected: float | None
    answer_precision: float | None
    """The right ones among all answers, those to out-of-domain rows included."""
    handed_over: float | None
    """The share of all rows that is asked about."""


class OperatingPoint(NamedTuple):
    threshold: float
    far: float
    frr: float

    @property
    def error(self) -> float:
        return (self.far + self.frr) / 2


def share_below(ordered: Floats, thresholds: ArrayLike) -> Floats:
    """The share of the sorted scores under each threshold: a point of the error curves, for scores on any scale."""
    return np.searchsorted(ordered, thresholds) / len(ordered)


def _share(flags: NDArray[np.bool_], among: NDArray[np.bool_]) -> float | None:
    return float(flags[among].mean()) if among.any() else None


@dataclass(frozen=True, eq=False)
class Outcomes:
    """For each text: its true label (None is out of domain), the top intent and that intent's score."""

    labels: Sequence[str | None]
    best: Sequence[str | None]
    scores: Sequence[float] | NDArray[np.floating]
    top_three: Sequence[tuple[Ranked, ...]] | None = None
    """Without these, no row has a runner-up, so none is a near tie."""
    _shares: dict[DecisionRule, VerdictShares] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def from_rankings(cls, labels: Sequence[str | None], ranked: Sequence[tuple[Ranked, ...]]) -> "Outcomes":
        best = [ranking[0].intent if ranking else None for ranking in ranked]
        return cls(labels, best, [ranking[0].score if ranking else 0.0 for ranking in ranked], ranked)

    @classmethod
    def from_scores(
        cls, labels: Sequence[str | None], intents: Sequence[str], scores: NDArray[np.floating]
    ) -> "Outcomes":
        """`scores` has a row for each label and a column for each intent."""
        return cls.from_rankings(labels, rankings(intents, scores, MOST_OPTIONS))

    @cached_property
    def rankings(self) -> Sequence[tuple[Ranked, ...]]:
        if self.top_three is not None:
            return self.top_three
        pairs = zip(self.best, self.top.tolist(), strict=True)
        return [() if best is None else (Ranked(best, score),) for best, score in pairs]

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

    def accepted(self, rule: Rule) -> NDArray[np.bool_]:
        """The rows that get an `intent`."""
        rule = as_rule(rule)
        own = np.array([rule.threshold_of(best) for best in self.best]) if rule.intent_thresholds else None
        return accepted(self.top, rule.threshold_of(None) if own is None else own)

    def right(self, rule: Rule) -> NDArray[np.bool_]:
        """The rows that get their own intent, or none if they are out of domain."""
        return np.where(self.accepted(rule), self.matched, ~self.in_domain)

    def decisions(self, rule: Rule) -> list[Decision]:
        return list(map(as_rule(rule).decide, self.rankings))

    def verdict_shares(self, rule: Rule) -> VerdictShares:
        """Remembered, since a screen asks at each redraw."""
        if (rule := as_rule(rule)) not in self._shares:
            self._shares[rule] = self._count_verdicts(rule)
        return self._shares[rule]

    def _count_verdicts(self, rule: DecisionRule) -> VerdictShares:
        decisions, inside = self.decisions(rule), self.in_domain
        answered = np.array([decision.verdict == "answer" for decision in decisions], dtype=bool)
        asked = np.array([decision.verdict == "ask" for decision in decisions], dtype=bool)
        offered = np.array([a in b.options for a, b in zip(self.labels, decisions, strict=True)], dtype=bool)
        right, rejected = answered & self.matched, ~answered & ~asked
        return VerdictShares(
            answered_right=_share(right, inside),
            answered_wrong=_share(answered & ~right, inside),
            asked=_share(asked, inside),
            served=_share(right | offered, inside),
            rejected=_share(rejected, inside),
            ood_answered=_share(answered, ~inside),
            ood_asked=_share(asked, ~inside),
            ood_rejected=_share(rejected, ~inside),
            answer_precision=_share(right, answered),
            handed_over=_share(asked, np.ones_like(asked)),
        )

    @cached_property
    def accuracy(self) -> float | None:
        """Over the in-domain rows, with no threshold."""
        return _share(self.matched, self.in_domain)

    @property
    def accuracy_range(self) -> tuple[float, float] | None:
        """Wilson's 95% interval: how far the accuracy may be off because the rows are few."""
        if (share := self.accuracy) is None:
            return None
        weight = 1.96**2 / len(self.in_scores)
        reach = (weight * share * (1 - share) + weight**2 / 4) ** 0.5
        low, high = ((share + weight / 2 + side) / (1 + weight) for side in (-reach, reach))
        return max(0.0, low), min(1.0, high)

    @property
    def cer(self) -> float | None:
        """Class error rate."""
        return None if self.accuracy is None else 1 - self.accuracy

    def far(self, rule: Rule) -> float | None:
        """False acceptance rate: the share of out-of-domain rows that are accepted."""
        return _share(self.accepted(rule), ~self.in_domain)

    def frr(self, rule: Rule) -> float | None:
        """False rejection rate: the share of in-domain rows that are rejected."""
        return _share(~self.accepted(rule), self.in_domain)

    def balanced_error(self, rule: Rule) -> float | None:
        far, frr = self.far(rule), self.frr(rule)
        return None if far is None or frr is None else (far + frr) / 2

    def answered(self, rule: Rule) -> float | None:
        """The share of in-domain rows that are accepted, with their own intent."""
        return _share(self.right(rule), self.in_domain)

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
        if self.equal_error is None:
            return None
        right = np.sort(self.top[self.matched])
        return 1 - (len(right) - int(np.searchsorted(right, self.equal_error.threshold))) / len(self.in_scores)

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

    def per_intent(self, rule: Rule | None = None) -> list[IntentFigures]:
        """Figures for each intent that has rows, by name.

        With no rule they cover the in-domain rows, as accuracy does. With one they cover the verdicts on all
        rows: a rejected row costs recall, and an accepted out-of-domain row costs precision.
        """
        answered = self.in_domain if rule is None else self.accepted(rule)
        given = Counter(self.best[row] for row in np.flatnonzero(answered).tolist())
        hits = Counter(self.best[row] for row in np.flatnonzero(answered & self.matched).tolist())
        support = Counter(label for label in self.labels if label is not None)
        return [
            IntentFigures(name, hits[name] / (given[name] or 1), hits[name] / n, 2 * hits[name] / (given[name] + n), n)
            for name, n in sorted(support.items())
        ]

    def macro_f1(self, rule: Rule | None = None) -> float | None:
        figures = self.per_intent(rule)
        return sum(each.f1 for each in figures) / len(figures) if figures else None
