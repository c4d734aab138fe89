"""The limits that a project must meet, as in a CI job."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.evaluation.metrics import Outcomes, Rule
from engine.text import counted, some

ROUNDING = 1e-9


@dataclass(frozen=True)
class Limits:
    """Fractions. None sets no limit."""

    min_accuracy: float | None = None
    min_f1: float | None = None
    max_eer: float | None = None
    max_far: float | None = None
    max_frr: float | None = None
    min_recall: float | None = None
    """Of each intent."""


def missed_limits(limits: Limits, outcomes: Outcomes, rule: Rule, intents: Sequence[str]) -> Iterator[str]:
    """A figure that cannot be measured misses its limit: a gate must not pass for lack of rows."""
    yield from _missed("accuracy", outcomes.accuracy, minimum=limits.min_accuracy)
    yield from _missed("macro F1", outcomes.macro_f1(), minimum=limits.min_f1)
    yield from _missed("EER", outcomes.eer, maximum=limits.max_eer)
    yield from _missed("FAR", outcomes.far(rule), maximum=limits.max_far)
    yield from _missed("FRR", outcomes.frr(rule), maximum=limits.max_frr)
    if limits.min_recall is not None:
        recalls = {figures.intent: figures.recall for figures in outcomes.per_intent(rule)}
        for intent, recall in recalls.items():
            yield from _missed(f"the recall of {intent}", recall, minimum=limits.min_recall)
        if lacking := [intent for intent in intents if intent not in recalls]:
            yield f"recall has a limit, but rows are lacking for {counted(len(lacking), 'intent')}: {some(lacking)}"


def _missed(
    name: str, value: float | None, minimum: float | None = None, maximum: float | None = None
) -> Iterator[str]:
    if value is None:
        if minimum is not None or maximum is not None:
            yield f"{name} has a limit, but the rows to measure it on are lacking"
    elif minimum is not None and value < minimum - ROUNDING:
        yield f"{name} is {value:.4f}, under the minimum of {minimum:g}"
    elif maximum is not None and value > maximum + ROUNDING:
        yield f"{name} is {value:.4f}, over the maximum of {maximum:g}"
