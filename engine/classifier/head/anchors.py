"""Bounding the kernel regression: past a budget, like examples of one intent share an anchor."""

import numpy as np

from engine.vectors import Indices, Vectors, group_sums, unit

BUDGET = 1100
"""The regression is cubic in its anchors, and takes some tens of milliseconds at this many."""
CLUSTERED_TOGETHER = 512
"""Rows of equally large intents, so that many small ones cost few calls and a large project no second copy."""


def anchor_quota(sizes: Indices) -> int:
    """The most anchors that a label may have, with all labels together inside the budget."""
    ordered = np.sort(sizes)
    allowed = (BUDGET - (np.cumsum(ordered) - ordered)) // np.arange(len(ordered), 0, -1)
    short = allowed[allowed < ordered]
    return max(1, int(short[0] if len(short) else ordered[-1]))


def _clusters(groups: Vectors, count: int) -> Indices:
    """Spherical k-means within each group, from evenly spaced rows: (groups, size, d) -> (groups, size)."""
    centres = groups[:, np.arange(count) * (groups.shape[1] - 1) // max(1, count - 1)]
    for _ in range(2):
        members = (groups @ centres.swapaxes(1, 2)).argmax(axis=2)
        centres = unit((members[:, None] == np.arange(count)[:, None]).astype(np.float32) @ groups)
    return (groups @ centres.swapaxes(1, 2)).argmax(axis=2)


def anchor_rows(vectors: Vectors, labels: Indices, quota: int) -> tuple[Indices, Vectors]:
    """For rows sorted by label: the anchor of each row, and the anchors' vectors."""
    places, sizes = np.arange(len(vectors)), np.bincount(labels)
    if sizes.max() <= quota:
        return places, vectors
    starts = np.cumsum(sizes) - sizes
    for size in set(sizes[sizes > quota].tolist()):
        firsts = starts[sizes == size, None]
        for batch in np.array_split(firsts, min(len(firsts), len(firsts) * size // CLUSTERED_TOGETHER + 1)):
            rows = batch + np.arange(size)
            places[rows] = batch + _clusters(vectors[rows], quota)
    used, anchor_of = np.unique(places, return_inverse=True)
    return anchor_of, unit(group_sums(vectors, anchor_of, len(used)))
