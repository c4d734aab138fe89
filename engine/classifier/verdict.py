"""The one place where scores become a verdict: answer, ask or reject."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import exp, log
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Verdict = Literal["answer", "ask", "reject"]

AUTO_THRESHOLD = 0.5
"""Each project's scores are calibrated so that in-domain and out-of-domain texts are equally likely here."""
ASK_BAND = 1.1
"""How far below the threshold a score still earns a question. In log-odds, as are the next two."""
ASK_MARGIN = 1.75
"""The lead over the runner-up that an answer needs, at a score of a half. It falls to a third of that at 1."""
OPTION_SPREAD = 2.0
"""How far an option may trail the top intent."""
MOST_OPTIONS = 3
ANY_SCORE = 1e-9
"""The threshold of a project that always answers. Only blank text and counter-examples score lower."""


class Ranked(NamedTuple):
    intent: str
    score: float


class Decision(NamedTuple):
    verdict: Verdict
    intent: str | None
    """The top intent if its score reaches its threshold, even in a near tie."""
    options: tuple[str, ...]
    threshold: float
    """The top intent's."""


def accepted(scores: Any, threshold: Any) -> Any:
    """For numbers or arrays. Blank text scores 0, and no threshold accepts it."""
    return (scores >= threshold) & (scores > 0)


def shifted(score: float, log_odds: float) -> float:
    """The score with this much added to its log-odds."""
    odds = score * exp(log_odds)
    return odds / (odds + 1 - score)


def lead(first: float, second: float) -> float:
    """The difference in log-odds."""
    return log(max(first * (1 - second), 1e-300) / max(second * (1 - first), 1e-300))


def top_intents(
    intents: Sequence[str], scores: NDArray[np.floating], count: int
) -> Iterator[tuple[list[str], list[float]]]:
    """The best intents of each row of (texts, intents) scores, and their scores. Of equals, the earlier is first."""
    if scores.shape[1] <= count or len(scores) == 1:
        top = np.argsort(-scores, axis=1, kind="stable")[:, :count]
    else:
        columns = np.sort(np.argpartition(scores, -count, axis=1)[:, -count:], axis=1)
        order = np.argsort(-np.take_along_axis(scores, columns, axis=1), axis=1, kind="stable")
        top = np.take_along_axis(columns, order, axis=1)
    names, values = np.array(list(intents), object)[top].tolist(), np.take_along_axis(scores, top, axis=1).tolist()
    return zip(names, values, strict=True)


def rankings(intents: Sequence[str], scores: NDArray[np.floating], count: int) -> list[tuple[Ranked, ...]]:
    return [tuple(map(Ranked, *row)) for row in top_intents(intents, scores, count)]


@dataclass(frozen=True)
class DecisionRule:
    """A project's thresholds, and whether it asks."""

    threshold: float = AUTO_THRESHOLD
    policy: str = "ask"
    """As in the project file: `ask`, `never_ask` or `always_answer`."""
    ask_floor: float | None = None
    ask_margin: float | None = None
    """None leaves these two automatic."""
    intent_thresholds: Mapping[str, float] = field(default_factory=dict, hash=False)

    @property
    def floor(self) -> float:
        """The least score that earns a question."""
        threshold = self.threshold_of(None)
        if self.policy != "ask":
            return threshold
        return shifted(threshold, -ASK_BAND) if self.ask_floor is None else min(self.ask_floor, threshold)

    @property
    def margin(self) -> float:
        if self.policy != "ask":
            return 0.0
        return ASK_MARGIN if self.ask_margin is None else self.ask_margin

    def threshold_of(self, intent: str | None) -> float:
        shared = ANY_SCORE if self.policy == "always_answer" else self.threshold
        return shared if intent is None else self.intent_thresholds.get(intent, shared)

    def at(self, threshold: float) -> "DecisionRule":
        """With the project's threshold moved. An intent's own stays."""
        return replace(self, threshold=threshold)

    def intent(self, best: str, score: float) -> str | None:
        return best if accepted(score, self.threshold_of(best)) else None

    def decide(self, ranking: Sequence[tuple[str, float]]) -> Decision:
        """`ranking` has the top intents and their scores, best first. Three are enough."""
        if not ranking:
            return Decision("reject", None, (), self.threshold_of(None))
        best, score = ranking[0]
        threshold = self.threshold_of(best)
        intent = self.intent(best, score)
        needed = self.margin * min(1.0, 1.65 - 1.3 * score)
        if intent is not None and (len(ranking) == 1 or lead(score, ranking[1][1]) >= needed):
            return Decision("answer", intent, (), threshold)
        if intent is None and not (self.policy == "ask" and accepted(score, self.floor)):
            return Decision("reject", None, (), threshold)
        spread = max(OPTION_SPREAD, self.margin)
        options = tuple(name for name, other in ranking[:MOST_OPTIONS] if lead(score, other) <= spread)
        return Decision("ask", intent, options, threshold)
