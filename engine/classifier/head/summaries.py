"""What a fit needs of each label's texts. An edit leaves most labels as they were, and their summaries with them."""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from engine.classifier.head.anchors import anchor_quota, anchor_rows
from engine.classifier.head.char_ngrams import SIGNS, Grams, grams, letter_vectors
from engine.classifier.head.support import Support
from engine.vectors import Floats, Vectors

LEAST_SCATTER_LEFT = 0.01
"""A smaller share of the scatter is summed afresh: it may be all rounding error, which the whitening would magnify."""

Key = tuple[str | None, tuple[str, ...], int]
"""The label, its texts, and the most anchors that it may have."""


@dataclass(frozen=True, eq=False)
class Summary:
    """Equal only to itself, and so a cheap key."""

    vectors: Vectors
    mean: Vectors
    anchors: Vectors
    letters: Vectors
    """A row for each anchor."""
    background_cosines: Vectors
    """Of each background text, to the nearest of these anchors."""


class Summaries(NamedTuple):
    labels: dict[Key, Summary]
    """In the order of the support."""
    scatter: Floats
    """Of all intents' texts, each about its own intent's mean."""

    @classmethod
    def of(cls, support: Support, vectors: Vectors, background: Vectors, earlier: "Summaries | None") -> "Summaries":
        sizes = np.bincount(support.labels)
        quota, edges = anchor_quota(sizes), pairwise([0, *accumulate(sizes.tolist())])
        keys = [
            (name, tuple(support.texts[start:end]), min(quota, end - start))
            for name, (start, end) in zip((*support.intents, None), edges, strict=False)
        ]
        if earlier is None or 2 * sum(key in earlier.labels for key in keys) < len(earlier.labels):
            earlier = cls({}, np.zeros((vectors.shape[1],) * 2))
        is_new = np.array([key not in earlier.labels for key in keys])
        new_vectors = vectors if is_new.all() else vectors[is_new[support.labels]]
        new = _summarised([key for key in keys if key not in earlier.labels], new_vectors, quota, background)
        labels = {key: new.get(key) or earlier.labels[key] for key in keys}
        gone = {key: summary for key, summary in earlier.labels.items() if key not in labels}
        scatter = earlier.scatter + _scatter(new) - _scatter(gone)
        if np.trace(scatter) < LEAST_SCATTER_LEFT * np.trace(earlier.scatter):
            scatter = np.zeros_like(scatter) + _scatter(labels)
        return cls(labels, scatter)


def _summarised(keys: list[Key], vectors: Vectors, quota: int, background: Vectors) -> dict[Key, Summary]:
    """All labels at once, since a project may have thousands."""
    if not keys:
        return {}
    texts, sizes = [text for _, texts, _ in keys for text in texts], [len(texts) for _, texts, _ in keys]
    anchor_of, anchors = anchor_rows(vectors, np.repeat(np.arange(len(keys)), sizes), quota)
    found, cosines = grams(texts), anchors @ background.T
    letters = letter_vectors(Grams(anchor_of[found.rows], found.buckets), SIGNS, len(anchors))
    summaries = {}
    for key, (start, end) in zip(keys, pairwise([0, *accumulate(sizes)]), strict=True):
        own, places = vectors[start:end], slice(anchor_of[start:end].min(), anchor_of[start:end].max() + 1)
        summaries[key] = Summary(own, own.mean(axis=0), anchors[places], letters[places], cosines[places].max(axis=0))
    return summaries


def _scatter(summaries: dict[Key, Summary]) -> Vectors | float:
    parts = [each.vectors - each.mean for (name, _, _), each in summaries.items() if name is not None]
    return (residuals := np.concatenate(parts)).T @ residuals if parts else 0.0
