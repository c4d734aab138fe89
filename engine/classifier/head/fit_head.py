"""Fitting a head, in closed form."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from engine.classifier.head.algebra import shrunk_whitening
from engine.classifier.head.anchors import BUDGET
from engine.classifier.head.head import LETTERS_SHARE, PROTOTYPE_SHARE, Head
from engine.classifier.head.kernel import Kernel
from engine.classifier.head.leave_one_out import held_out_intent_strength, leave_one_out_strength
from engine.classifier.head.statistics import project_statistics
from engine.classifier.head.summaries import Summaries, Summary
from engine.classifier.head.support import Support
from engine.models.card import NOISE_EVERY
from engine.project.project import Scoring
from engine.vectors import Vectors, unit

BACKGROUND_NEAR = 0.5
"""A background text this similar to an example may well be in domain, and is left out."""
LEAST_BACKGROUND = 100


@dataclass
class FitCache:
    """What one fit leaves for the next with the same model. That one is quicker, and differs only by rounding."""

    summaries: Summaries | None = None
    kernel: Kernel | None = None


def _far_background(intents: list[Summary], anchors: int) -> list[int]:
    nearest = np.max([each.background_cosines for each in intents], axis=0)
    return np.flatnonzero(nearest < BACKGROUND_NEAR)[: max(LEAST_BACKGROUND, BUDGET - anchors)].tolist()


def fit_head(
    support: Support, vectors: Vectors, background: Vectors, scoring: Scoring = "blend", cache: FitCache | None = None
) -> Head:
    cache, count = cache or FitCache(), len(support.intents)
    summaries = cache.summaries = Summaries.of(support, vectors, background, cache.summaries)
    labels = list(summaries.labels.values())
    means = np.array([each.mean for each in labels[:count]])
    edges = [0, *accumulate(len(each.anchors) for each in labels)]
    ends = edges[count], edges[-1]
    far = _far_background(labels[:count], ends[0])
    anchors = np.concatenate([*(each.anchors for each in labels), background[far]])
    noise, own = unit(background[::NOISE_EVERY].sum(axis=0)), unit(means.sum(axis=0))
    noise = unit(noise - (noise @ own) * own)
    if scoring == "prototype":
        none, identity = np.zeros(0, np.float32), np.eye(vectors.shape[1], dtype=np.float32)
        unknown, statistics = np.zeros(count, np.float32), project_statistics(support, vectors)
        return Head(unit(means), identity, anchors, ends, none, none, 1.0, unknown, statistics, noise)

    freedom = int(np.searchsorted(support.labels, count)) - count
    whitening = shrunk_whitening(summaries.scatter.astype(np.float32), freedom, prior=2, least_trace=1e-6)
    letters = np.concatenate([each.letters for each in labels])
    keys = [(each, place) for each in labels for place in range(len(each.anchors))]
    kernel = cache.kernel = Kernel.of([*keys, *far], anchors, letters, cache.kernel)
    factor, targets = kernel.factor, np.zeros((len(anchors), count), np.float32)
    targets[np.arange(ends[0]), np.repeat(np.arange(count), np.diff(edges[: count + 1]))] = 1
    solved: Vectors = factor.T @ np.add.reduceat(factor[:, : ends[0]], edges[:count], axis=1)  # = factor @ targets
    prototypes = unit(means @ whitening)
    held_out = held_out_intent_strength(
        factor, solved, edges[: count + 1], lambda rows: unit(anchors[rows] @ whitening) @ prototypes.T
    )
    return Head(
        prototypes=prototypes,
        whitening=whitening,
        anchors=anchors,
        ends=ends,
        anchor_weights=solved,
        letter_weights=np.float32(LETTERS_SHARE) * (letters.T @ solved[: len(letters)]),
        prototype_share=PROTOTYPE_SHARE,
        leave_one_out=leave_one_out_strength(factor, solved, targets),
        statistics=project_statistics(support, vectors, held_out),
        noise=noise,
    )
