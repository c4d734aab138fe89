"""The result of an evaluation: the figures, and the texts behind them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from engine.evaluation.metrics import ABOVE_ZERO, Outcomes
from engine.project.project import Row

Source = Literal["estimate", "tests", "file"]


class Case(NamedTuple):
    """One labelled text, with its top intent and that intent's score."""

    text: str
    label: str | None
    best: str | None
    score: float

    @property
    def row(self) -> Row:
        return Row(self.text, self.label)

    def verdict(self, threshold: float) -> str | None:
        return self.best if self.score >= (threshold or ABOVE_ZERO) else None

    def right(self, threshold: float) -> bool:
        return self.verdict(threshold) == self.label

    def to_dict(self, threshold: float) -> dict[str, Any]:
        return {**self._asdict(), "intent": self.verdict(threshold)}


def cases_of(texts: Sequence[str], outcomes: Outcomes) -> list[Case]:
    return list(map(Case, texts, outcomes.labels, outcomes.best, outcomes.top.tolist()))


class Confusion(NamedTuple):
    """Two intents, and the texts of each that rank the other first. `intent` has the most."""

    intent: str
    other: str
    cases: tuple[Case, ...]

    @property
    def forward(self) -> int:
        return sum(case.label == self.intent for case in self.cases)


@dataclass(frozen=True, eq=False)
class Evaluation:
    source: Source
    texts: Sequence[str]
    """The texts of the first rows of `outcomes`. Any rows after them are simulated out-of-domain text."""
    outcomes: Outcomes
    notes: tuple[str, ...] = ()
    """What the figures lack, or why to doubt them."""

    @cached_property
    def cases(self) -> list[Case]:
        return cases_of(self.texts, self.outcomes)

    def mistakes(self, threshold: float) -> list[Case]:
        """Wrong answers before rejections, and the higher score first: the most harmful lead."""
        wrong = np.flatnonzero(~self.outcomes.right(threshold)[: len(self.texts)])
        return [self.cases[row] for row in wrong[np.argsort(-self.outcomes.top[wrong], kind="stable")].tolist()]

    @cached_property
    def confusions(self) -> list[Confusion]:
        """The most confused pair first. The threshold plays no part."""
        by_pair: dict[frozenset[str], list[Case]] = {}
        for case in sorted(self.cases, key=lambda case: -case.score):
            if case.label is not None and case.best not in (None, case.label):
                by_pair.setdefault(frozenset((case.label, str(case.best))), []).append(case)
        pairs = []
        for names, cases in by_pair.items():
            counts = Counter(case.label for case in cases)
            intent, other = sorted(names, key=lambda name: (-counts[name], name))
            pairs.append(Confusion(intent, other, tuple(cases)))
        return sorted(pairs, key=lambda pair: (-len(pair.cases), pair.intent, pair.other))

    def to_dict(self, threshold: float) -> dict[str, Any]:
        outcomes = self.outcomes
        return {
            "source": self.source,
            "in_domain": len(outcomes.in_scores),
            "out_of_domain": len(outcomes.out_scores),
            "accuracy": outcomes.accuracy,
            "accuracy_range": outcomes.accuracy_range,
            "macro_f1": outcomes.macro_f1(),
            "cer": outcomes.cer,
            "eer": outcomes.eer,
            "eer_threshold": outcomes.eer_threshold,
            "combined_cer": outcomes.combined_cer,
            "threshold": threshold,
            "far": outcomes.far(threshold),
            "frr": outcomes.frr(threshold),
            "answered": outcomes.answered(threshold),
            "verdict_f1": outcomes.macro_f1(threshold),
            "intents": [figures._asdict() for figures in outcomes.per_intent(threshold)],
            "confusions": [{"intents": pair[:2], "count": len(pair.cases)} for pair in self.confusions],
            "mistakes": [case.to_dict(threshold) for case in self.mistakes(threshold)],
            "notes": list(self.notes),
        }
