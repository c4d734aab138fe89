"""Bounding the kernel regression: past a budget, like examples of one intent share an anchor."""

import numpy as np

from engine.vectors import Indices, Vectors, group_sums, unit

BUDGET = 1100
"""The regression is cubic in its anchors, and takes some tens of milliseconds at this many."""


def _quota(sizes: Indices) -> int:
    """The most anchors that a label may have, with all labels together inside the budget."""
    ordered = np.sort(sizes)
    allowed = (BUDGET - (np.cumsum(ordered) - ordered)) // np.arange(len(ordered), 0, -1)
    short = allowed[allowed < ordered]
    return max(1, int(short[0] if len(short) else ordered[-1]))


def _cluster(vectors: Vectors, count: int) -> Indices:
    """Spherical k-means from evenly spaced rows, numbered from 0 with no gaps."""
    centres = vectors[np.arange(count) * (len(vectors) - 1) // max(1, count - 1)]
    for _ in range(2):
        members = (vectors @ centres.T).argmax(axis=1)
        centres = unit((members == np.arange(count)[:, None]).astype(np.float32) @ vectors)
    members = (vectors @ centres.T).argmax(axis=1)
    return (np.bincount(members) > 0).cumsum()[members] - 1


def anchor_rows(vectors: Vectors, labels: Indices) -> tuple[Indices, Vectors]:
    """For rows sorted by label: the anchor of each row, and the anchors' vectors."""
    if len(vectors) <= BUDGET:
        return np.arange(len(vectors)), vectors
    sizes = np.bincount(labels)
    quota = _quota(sizes)
    members, count = [], 0
    for rows in np.split(vectors, np.cumsum(sizes)[:-1]):
        local = np.arange(len(rows)) if len(rows) <= quota else _cluster(rows, quota)
        members.append(local + count)
        count += int(local.max(initial=-1)) + 1
    anchor_of = np.concatenate(members)
    return anchor_of, unit(group_sums(vectors, anchor_of, count))
