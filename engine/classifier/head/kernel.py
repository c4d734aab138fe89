"""The kernel among the anchors, as its inverse factor. After an edit, only the changed anchors are worked in."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from engine.classifier.head.algebra import bordered, inverse_factor, without
from engine.classifier.head.head import LETTERS_SHARE, meaning_kernel
from engine.vectors import Indices, Vectors

RIDGE = 0.1
MOST_SPARE_ROWS = 0.25
"""A factor keeps a row for each anchor that has left it. Past this share, a fresh one is quicker to use."""


class Kernel(NamedTuple):
    keys: Sequence[Hashable]
    """One for each anchor. An anchor that changes has another key."""
    factor: Vectors
    """A column for each anchor, such that `factor.T @ factor` is the inverse of the kernel."""

    @classmethod
    def of(cls, keys: Sequence[Hashable], anchors: Vectors, letters: Vectors, earlier: "Kernel | None") -> "Kernel":
        """Anchors past the last of `letters` are background, which shares no n-gram with any text."""
        places = {key: place for place, key in enumerate(earlier.keys)} if earlier else {}
        were = np.array([places.pop(key, -1) for key in keys])
        kept, new = np.flatnonzero(were >= 0), np.flatnonzero(were < 0)
        if not earlier or len(earlier.factor) > (1 + MOST_SPARE_ROWS) * len(kept):
            return cls(keys, inverse_factor(_rows(anchors, letters, slice(None))))
        factor = without(earlier.factor, list(places.values())).take(were[kept], axis=1)
        rows = _rows(anchors, letters, new)
        factor = bordered(factor, rows[:, kept], rows[:, new])
        return cls(keys, factor.take(np.argsort(np.concatenate([kept, new])), axis=1))


def _rows(anchors: Vectors, letters: Vectors, rows: Indices | slice) -> Vectors:
    """Of the kernel, with its ridge. `rows` ascend."""
    kernel = meaning_kernel(anchors[rows] @ anchors.T)
    shared = letters[rows if isinstance(rows, slice) else rows[rows < len(letters)]] @ letters.T
    shared *= LETTERS_SHARE
    kernel[: len(shared), : len(letters)] += shared
    kernel[np.arange(len(kernel)), np.arange(len(anchors))[rows]] = 1 + RIDGE
    return kernel
