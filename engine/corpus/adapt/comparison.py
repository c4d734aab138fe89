"""A classifier before and after an adaptation, side by side."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from engine.classifier.predictor import Predictor
from engine.classifier.verdict import MOST_OPTIONS, Decision, Verdict, rankings
from engine.corpus.corpus import Corpus
from engine.corpus.scores import scored_chunks
from engine.evaluation.labelled import judge
from engine.evaluation.metrics import Outcomes
from engine.progress import SILENT, Progress
from engine.project.project import Project

T = TypeVar("T")
VERDICT_NAMES: dict[Verdict, str] = {"answer": "Answered", "ask": "Asked", "reject": "Rejected"}


class Pair(NamedTuple, Generic[T]):
    before: T
    after: T


class Changed(NamedTuple):
    text: str
    decision: Pair[Decision]
    score: Pair[float]


class IntentChange(NamedTuple):
    intent: str | None
    lines: Pair[int]
    f1: Pair[float] | None
    """On the saved tests, where it has any."""


@dataclass(frozen=True)
class Comparison:
    """Lines are the distinct lines that were read."""

    verdicts: dict[Verdict, Pair[float]]
    """The share of the lines that get each."""
    accepted: Pair[float]
    """The share that get an `intent`."""
    threshold: Pair[float]
    intents: list[IntentChange]
    """Largest first, and then the lines that get none."""
    changed: list[Changed]
    """Another intent before another verdict, and then the largest change of score first."""
    tests: int
    passed: Pair[int]
    changed_tests: list[tuple[Changed, str | None]]
    """Each with the intent that it expects."""


def describe(decision: Decision) -> str:
    if decision.verdict == "ask":
        return f"ask: {' or '.join(decision.options)}"
    return decision.intent or "rejected"


def compare(
    project: Project, before: Predictor, after: Predictor, corpus: Corpus, progress: Progress = SILENT
) -> Comparison:
    predictors = Pair(before, after)
    lines = Pair(*(_outcomes(predictor, corpus, progress) for predictor in predictors))
    tests = Pair(*(judge(predictor, project.tests, progress) for predictor in predictors))
    decisions = [side.decisions(predictor.rule) for side, predictor in zip(lines, predictors, strict=True)]
    sizes = [Counter(decision.intent for decision in side) for side in decisions]
    verdicts = [Counter(decision.verdict for decision in side) for side in decisions]
    f1 = [
        {each.intent: each.f1 for each in side.per_intent(predictor.rule)}
        for side, predictor in zip(tests, predictors, strict=True)
    ]
    intents = [
        IntentChange(
            name, Pair(sizes[0][name], sizes[1][name]), Pair(f1[0][name], f1[1][name]) if name in f1[0] else None
        )
        for name in [*sorted(after.intents, key=lambda name: -sizes[1][name]), None]
    ]
    expected = dict(project.tests)
    changed_tests = _changed([test.text for test in project.tests], tests, predictors)
    return Comparison(
        {verdict: Pair(*(side[verdict] / len(corpus) for side in verdicts)) for verdict in VERDICT_NAMES},
        Pair(*(1 - size[None] / len(corpus) for size in sizes)),
        Pair(before.threshold, after.threshold),
        intents,
        _changed(corpus.reading.texts, lines, predictors),
        len(project.tests),
        Pair(*(int(side.right(predictor.rule).sum()) for side, predictor in zip(tests, predictors, strict=True))),
        [(change, expected[change.text]) for change in changed_tests],
    )


def _outcomes(predictor: Predictor, corpus: Corpus, progress: Progress) -> Outcomes:
    chunks = scored_chunks(predictor, corpus.reading, progress)
    ranked = [ranking for scores in chunks for ranking in rankings(predictor.intents, scores, MOST_OPTIONS)]
    return Outcomes.from_rankings([None] * len(corpus), ranked)


def _changed(texts: Sequence[str], outcomes: Pair[Outcomes], predictors: Pair[Predictor]) -> list[Changed]:
    old, new = (side.decisions(predictor.rule) for side, predictor in zip(outcomes, predictors, strict=True))
    changed = [
        Changed(text, Pair(old[row], new[row]), Pair(*(float(side.top[row]) for side in outcomes)))
        for row, text in enumerate(texts)
        if (old[row].intent, old[row].verdict) != (new[row].intent, new[row].verdict)
    ]

    def order(change: Changed) -> tuple[bool, float]:
        return change.decision.before.intent == change.decision.after.intent, -abs(change.score[1] - change.score[0])

    return sorted(changed, key=order)
