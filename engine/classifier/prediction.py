"""What a classifier says about one text."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple


class Ranked(NamedTuple):
    intent: str
    score: float


@dataclass(frozen=True)
class Prediction:
    text: str
    intent: str | None = field(init=False)
    """None when the text is rejected as out of domain."""
    best: str | None
    """The top intent, even when the text is rejected. None only in a project with no intents."""
    score: float
    threshold: float
    ranking: tuple[Ranked, ...]
    notes: tuple[str, ...] = ()
    """What the model could not read."""

    def __post_init__(self) -> None:
        accepted = self.score >= self.threshold and self.score > 0  # blank text scores 0, and is never accepted
        object.__setattr__(self, "intent", self.best if accepted else None)

    def at(self, threshold: float) -> "Prediction":
        return replace(self, threshold=threshold)

    def to_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "text": self.text,
            "intent": self.intent,
            "best": self.best,
            "score": self.score,
            "threshold": self.threshold,
            "ranking": [{"intent": intent, "score": score} for intent, score in self.ranking],
        }
        return {**fields, "notes": list(self.notes)} if self.notes else fields
