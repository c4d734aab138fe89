"""Arrays with one row a text."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Indices = NDArray[np.intp]
Floats = NDArray[np.float64]


def unit(rows: Vectors) -> Vectors:
    """Each row scaled to length 1. A row of zeros stays one."""
    return rows / np.maximum(np.sqrt(np.einsum("...j,...j->...", rows, rows)), 1e-12)[..., None]


def group_sums(rows: Vectors, groups: Indices, count: int) -> Vectors:
    """The sum of the rows of each of `count` groups: (count, width)."""
    order = np.argsort(groups, kind="stable")
    edges = np.searchsorted(groups[order], np.arange(count + 1))
    sums, sizes = np.zeros((count, rows.shape[1]), np.float32), np.diff(edges)
    sums[sizes == 1] = rows[order[edges[:-1][sizes == 1]]]
    for group in np.flatnonzero(sizes > 1):
        sums[group] = rows[order[edges[group] : edges[group + 1]]].sum(axis=0)
    return sums


def nearest(cosines: Vectors, count: int) -> tuple[Indices, Vectors]:
    """The columns of each row's largest values, in no order, and those values."""
    count = min(count, cosines.shape[1])
    columns = np.argpartition(cosines, -count, axis=1)[:, -count:].copy()
    return columns, np.take_along_axis(cosines, columns, axis=1)


def sigmoid(odds: Any) -> Any:
    """From log-odds to chances, for a number or an array."""
    return 1 / (1 + np.exp(np.minimum(-odds, 80)))  # past this, single precision overflows


def log_odds(scores: Floats) -> Floats:
    scores = scores.clip(1e-12, 1 - 1e-12)
    return np.log(scores / (1 - scores))
