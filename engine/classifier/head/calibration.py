"""From a head's evidence to scores: the chance that a text is in domain.

A model holds one logistic regression for each kind of project: `requests` for a bot with examples, `descriptions` for
intents without any, and `broad` for labels such as topics or sentiment, which cover every text of their kind. A fourth,
`is_broad`, tells the last kind by the project's statistics. A project gets the mixture that suits it.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

from engine.classifier.head.head import Evidence
from engine.classifier.head.statistics import Statistics
from engine.models.card import Regressions
from engine.vectors import Floats, sigmoid

COUNTER_EXAMPLE_WEIGHT = 10.0
_PER_TEXT = ("strength", "leave_one_out", "similarity", "background_similarity", "noise_similarity")


def _log_odds(weights: Mapping[str, float], statistics: Statistics) -> float:
    """The part that is the same for every text."""
    return weights.get("bias", 0) + sum(weights.get(name, 0) * value for name, value in asdict(statistics).items())


def _mixture(regressions: Regressions, statistics: Statistics) -> dict[str, float]:
    described = statistics.described if "descriptions" in regressions else 0.0
    broad = 0.0
    if "is_broad" in regressions:
        broad = (1 - described) * float(sigmoid(_log_odds(regressions["is_broad"], statistics)))
    return {"requests": 1 - described - broad, "descriptions": described, "broad": broad}


@dataclass(frozen=True)
class Calibration:
    """One project's weights, in log-odds."""

    bias: float
    slope: float
    """For each unit of strength by which an intent trails the top one."""
    strength: float
    leave_one_out: float = 0.0
    similarity: float = 0.0
    background_similarity: float = 0.0
    noise_similarity: float = 0.0
    """These five weigh the evidence of the same names, and give the top intent's score."""
    broad: float = 0.0
    """The chance that the labels are broad ones, such as topics or sentiment."""

    @classmethod
    def of(cls, regressions: Regressions, statistics: Statistics | None) -> "Calibration":
        """There are no statistics in a project with no intents."""
        slope = regressions["requests"]["strength"]
        if statistics is None:
            return cls(0.0, slope, slope)
        mixture, mixed = _mixture(regressions, statistics), dict.fromkeys(_PER_TEXT, 0.0)
        bias = 0.0
        for kind, share in mixture.items():
            weights = regressions.get(kind, {})
            bias += share * _log_odds(weights, statistics)
            for name in mixed:
                mixed[name] += share * weights.get(name, 0)
        return cls(bias, slope, broad=mixture["broad"], **mixed)

    def scores(self, evidence: Evidence) -> Floats:
        """(texts, intents), from 0 to 1."""
        shift = (
            self.bias
            + (self.strength - self.slope) * evidence.strength.max(axis=1).astype(float)
            + self.leave_one_out * evidence.leave_one_out
            + self.similarity * evidence.similarity
            + self.background_similarity * evidence.background_similarity
            + self.noise_similarity * evidence.noise_similarity
            - COUNTER_EXAMPLE_WEIGHT * evidence.counter_example_lead
        )
        return sigmoid(self.slope * evidence.strength + shift[:, None])
