"""What a classifier says about one text."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from engine.classifier.verdict import MOST_OPTIONS, Decision, DecisionRule, Ranked, Verdict


class Request(NamedTuple):
    intent: str
    score: float
    text: str
    """The passage that makes it."""


class Correction(NamedTuple):
    typed: str
    read: str


@dataclass(frozen=True, repr=False)
class Prediction:
    text: str
    top: tuple[list[str], list[float]] = field(hash=False)
    """The best intents and their scores. Few callers want `ranking`, which costs more to make."""
    rule: DecisionRule
    passage: str
    """The part of the text that the ranking is for. For most short texts, that is all of it."""
    candidates: tuple[Request, ...] = ()
    """In a text of several requests: each of them, whether or not it reaches its threshold."""
    corrections: tuple[Correction, ...] = ()
    refused: tuple[str, ...] = ()
    """The intents that the text says no to."""
    notes: tuple[str, ...] = ()
    """What the model could not read."""
    may_refuse: str | None = None
    """An intent whose score is held down, since the text may be asking for it or saying no to it."""

    @cached_property
    def _decision(self) -> Decision:
        names, scores = self.top
        return self.rule.decide(list(zip(names[:MOST_OPTIONS], scores, strict=False)))

    @cached_property
    def ranking(self) -> tuple[Ranked, ...]:
        return tuple(map(Ranked, *self.top))

    @property
    def verdict(self) -> Verdict:
        return self._decision.verdict

    @property
    def intent(self) -> str | None:
        """The top intent if its score reaches the threshold."""
        names, scores = self.top
        return self.rule.intent(names[0], scores[0]) if names else None

    @property
    def options(self) -> tuple[str, ...]:
        return self._decision.options

    @property
    def threshold(self) -> float:
        return self._decision.threshold

    @property
    def best(self) -> str | None:
        """The top intent, even when the text is rejected. None only in a project with no intents."""
        return self.top[0][0] if self.top[0] else None

    @property
    def score(self) -> float:
        return self.top[1][0] if self.top[1] else 0.0

    @property
    def requests(self) -> tuple[Request, ...]:
        if not self.candidates:
            return () if self.intent is None else (Request(self.intent, self.score, self.passage),)
        return tuple(each for each in self.candidates if self.rule.intent(each.intent, each.score))

    def at(self, threshold: float) -> "Prediction":
        """With this threshold for every intent."""
        policy = "never_ask" if self.rule.policy == "always_answer" else self.rule.policy
        return self.under(replace(self.rule, threshold=threshold, policy=policy, intent_thresholds={}))

    def under(self, rule: DecisionRule) -> "Prediction":
        return replace(self, rule=rule)

    def to_dict(self) -> dict[str, Any]:
        verdict, intent, options, threshold = self._decision
        fields: dict[str, Any] = {
            "text": self.text,
            "intent": intent,
            "best": self.best,
            "score": self.score,
            "threshold": threshold,
            "ranking": [{"intent": name, "score": score} for name, score in zip(*self.top, strict=True)],
            "verdict": verdict,
            "options": list(options),
            "requests": [request._asdict() for request in self.requests],
        }
        if self.passage != self.text:
            fields["passage"] = self.passage
        if self.corrections:
            fields["corrections"] = [correction._asdict() for correction in self.corrections]
        if self.refused:
            fields["refused"] = list(self.refused)
        if self.may_refuse:
            fields["may_refuse"] = self.may_refuse
        if self.notes:
            fields["notes"] = list(self.notes)
        return fields

    def __repr__(self) -> str:
        shown = ("text", "verdict", "intent", "options", "best", "score", "threshold")
        return f"Prediction({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"
