"""Groups of similar lines, with no count of groups given and outliers left out."""

import numpy as np

from engine.progress import SILENT, Progress
from engine.vectors import Indices, Vectors, nearest, unit

SMALLEST = 5
SMOOTHED_OVER = 5
LEAST_COHESION = 0.4
"""Lines whose mean cosine is lower than this have no topic in common."""
OUTLIER_RATIO = 0.88
"""A line is an outlier if its similarity to the cluster's core is under this share of the core's own."""
ALWAYS_INSIDE = 0.75
"""A core of near copies does not make outliers of lines this similar to it."""
MERGE_COSINE, MERGE_LEAD = 0.65, 0.18
"""Two clusters are one topic if their centroids are this similar, and this much more so than to their surroundings."""
OVERLAP = 0.85
"""Or else, if the lines of one are on average this much as similar to the other's lines as to their own."""
SURROUNDINGS = 5
JOIN_COSINE, JOIN_LEAD = 0.6, 0.2
"""A line that was left out joins a cluster if it is this similar to it, and this much more so than to any other."""
STAGE = "Clustering"


def clusters(vectors: Vectors, intents: Vectors, progress: Progress = SILENT) -> list[Indices]:
    """Each cluster's rows, most typical first. `intents` has the centroids of the intents that exist."""
    if len(vectors) < SMALLEST:
        return []
    groups = [_without_outliers(vectors, rows) for rows in _leaves(vectors, progress)]
    groups = [rows for rows in groups if len(rows) >= SMALLEST and _cohesion(vectors[rows]).mean() >= LEAST_COHESION]
    whole = _grown(vectors, _merged(vectors, groups, intents), intents) if groups else []
    return [rows[np.argsort(-_cohesion(vectors[rows]), kind="stable")] for rows in whole]


def _cohesion(vectors: Vectors) -> Vectors:
    """Each row's mean cosine to the others."""
    return (vectors @ vectors.sum(axis=0) - 1) / (len(vectors) - 1)


def _leaves(vectors: Vectors, progress: Progress) -> list[Indices]:
    """The leaves of the condensed single-linkage tree, as in HDBSCAN: pure, but one topic may be several."""
    progress.step(STAGE, 0, 2)
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    progress.step(STAGE, 1, 2)
    smoothed = unit(vectors + vectors[nearest(vectors @ vectors.T, SMOOTHED_OVER + 1)[0]].mean(axis=1))
    tree = linkage(squareform((1 - smoothed @ smoothed.T).clip(min=0), checks=False), "single")
    leaves: list[Indices] = []
    members: list[list[int] | None] = [[row] for row in range(len(vectors))]  # None once a node has a leaf below it
    for first, second in tree[:, :2].astype(int).tolist():
        sides = left, right = members[first], members[second]
        forks = all(side is None or len(side) >= SMALLEST for side in sides)
        leaves += [np.array(side) for side in sides if side and forks]
        members.append(None if forks or left is None or right is None else left + right)
        members[first] = members[second] = None
    # A tree that never forks has no leaf, though it may hold one topic.
    return leaves or [np.arange(len(vectors))]


def _without_outliers(vectors: Vectors, rows: Indices) -> Indices:
    members = vectors[rows]
    core = np.argsort(-_cohesion(members))[: max(SMALLEST, len(rows) // 4)]
    inner = _cohesion(members[core])
    similarity = members @ members[core].mean(axis=0)
    similarity[core] = inner
    return rows[similarity >= min(OUTLIER_RATIO * inner.mean(), ALWAYS_INSIDE)]


def _merged(vectors: Vectors, groups: list[Indices], intents: Vectors) -> list[Indices]:
    """Best pair first. Where other clusters and intents crowd close, the project draws fine distinctions there."""
    groups = list(groups)
    sums = [vectors[rows].sum(axis=0) for rows in groups]
    while len(groups) > 1:
        centroids = unit(np.array(sums))
        cosines, to_intents = centroids @ centroids.T, centroids @ intents.T
        np.fill_diagonal(cosines, 0)
        ranked = np.sort(nearest(np.hstack([cosines, to_intents]), SURROUNDINGS + 1)[1], axis=1)
        crowding = ranked[:, :-1].mean(axis=1)  # the nearest is left out, since it may be the other half
        if len(intents):
            crowding = (crowding + to_intents.max(axis=1)) / 2
        lead = np.where(cosines >= MERGE_COSINE, cosines - (crowding[:, None] + crowding) / 2, 0)
        tightness = np.sqrt([_cohesion(vectors[rows]).mean() for rows in groups])
        scale = np.linalg.norm(sums, axis=1) / list(map(len, groups)) / tightness
        lead = np.maximum(lead, MERGE_LEAD + cosines * np.outer(scale, scale) - OVERLAP)
        first, second = sorted(divmod(int(lead.argmax()), len(groups)))
        if lead[first, second] < MERGE_LEAD:
            break
        groups[first] = np.concatenate([groups[first], groups.pop(second)])
        sums[first] = sums[first] + sums.pop(second)
    return groups


def _grown(vectors: Vectors, groups: list[Indices], intents: Vectors) -> list[Indices]:
    rest = np.setdiff1d(np.arange(len(vectors)), np.concatenate(groups))
    centroids = unit(np.array([vectors[rows].sum(axis=0) for rows in groups]))
    cosines = np.column_stack([vectors[rest] @ np.concatenate([centroids, intents]).T, np.zeros(len(rest))])
    second, best = np.sort(cosines, axis=1)[:, -2:].T
    joins = np.where((best >= JOIN_COSINE) & (best - second >= JOIN_LEAD), cosines.argmax(axis=1), -1)
    return [np.concatenate([rows, rest[joins == number]]) for number, rows in enumerate(groups)]
