"""The stages for logs of the examples' own domain. Each tries a few strengths, and keeps the first that passes."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.classifier.adapted import NEIGHBOURS, smoothed
from engine.corpus.adapt.adaptation import PSEUDO_LABELS, Adaptation
from engine.corpus.adapt.coverage import Coverage
from engine.corpus.adapt.guard import Search
from engine.corpus.adapt.lines import LineScores
from engine.progress import Progress
from engine.vectors import Indices, Vectors, nearest

SMOOTHING = "Smoothing"
NAMES = SMOOTHING, PSEUDO_LABELS
STRENGTHS = (1.0, 0.5, 0.25)


def neighbours(vectors: Vectors) -> tuple[Indices, Vectors]:
    """As a new text like each line would have them: no line is its own neighbour."""
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, -1)
    return nearest(cosines, NEIGHBOURS + 1)


def smoothing_bias(graph: tuple[Indices, Vectors], odds: Vectors, strength: float) -> float:
    """What borderline lines lose to smoothing on average. With it back, about as many are accepted as before."""
    lost = odds - smoothed(odds.astype(np.float64), graph, odds, strength)
    return max(0.0, float(np.average(lost, weights=np.exp(-np.square(odds) / 2))))


def adapt_to_logs(
    search: Search, coverage: Coverage, scores: LineScores, progress: Progress, *, must_gain: bool
) -> None:
    """Smoothing trades some errors for others, so with `must_gain` it has to come out ahead."""
    graph = neighbours(search.adaptation.lines.vectors)

    def with_smoothing(strength: float) -> Adaptation:
        bias = smoothing_bias(graph, scores.odds, strength)
        return replace(search.adaptation, smoothing=strength, smoothing_bias=bias)

    def with_pseudo_labels(strength: float) -> Adaptation:
        return replace(search.adaptation, pseudo_label_weight=strength)

    _strongest(search, SMOOTHING, with_smoothing, coverage.density, progress, must_gain=must_gain)
    if scores.strength.shape[1] == 1:
        search.record(PSEUDO_LABELS, False, "with one intent there is nothing to choose between")
    elif coverage.scarcity:
        search.record(PSEUDO_LABELS, False, coverage.scarcity)
    else:
        _strongest(search, PSEUDO_LABELS, with_pseudo_labels, coverage.evidence, progress, must_gain=False)


def _strongest(
    search: Search, name: str, state: Callable[[float], Adaptation], full: float, progress: Progress, *, must_gain: bool
) -> None:
    first_refusal = ""
    for number, share in enumerate(STRENGTHS):
        progress.step(f"Checking {name.lower()}", number, len(STRENGTHS))
        effect, refusal = search.attempt(state(full * share), must_gain=must_gain)
        if not refusal:
            weakened = f"; at {share:.0%} strength, since at full strength {first_refusal}" * bool(first_refusal)
            search.record(name, True, f"verdicts: {effect.changes}{weakened}")
            return
        first_refusal = first_refusal or refusal
    search.record(name, False, first_refusal)
