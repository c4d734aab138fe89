"""What the regression would give anchors that it had not seen, in closed form. The calibration reads these.

`factor` is the kernel's inverse factor, and `weights` the regression's solution: (anchors, intents).
"""

from collections.abc import Callable, Sequence

import numpy as np

from engine.classifier.head.head import PROTOTYPE_SHARE
from engine.vectors import Indices, Vectors

LEAST_STRENGTH = 0.15
"""Two unlike texts say little about an intent, and must not make it accept nearly anything."""
MOST_INTENTS = 48


def leave_one_out_strength(factor: Vectors, weights: Vectors, targets: Vectors) -> Vectors:
    """For each intent, the mean that its anchors get when each is left out."""
    left_out = targets - weights / np.einsum("ij,ij->j", factor, factor)[:, None]
    return ((left_out * targets).sum(axis=0) / targets.sum(axis=0)).clip(min=LEAST_STRENGTH)


def held_out_intent_strength(
    factor: Vectors, weights: Vectors, edges: Sequence[int], prototype_cosines: Callable[[Indices], Vectors]
) -> float:
    """The mean top strength of an intent's anchors when that whole intent is left out, over a sample of intents.

    It stands for requests on the project's topic that no intent covers. `edges` bound each intent's anchors.
    """
    count = len(edges) - 1
    if count == 1:
        return 0.0
    intents = np.arange(0, count, -(-count // MOST_INTENTS))
    groups = [slice(edges[intent], edges[intent + 1]) for intent in intents.tolist()]
    ridge = np.concatenate([-np.linalg.solve(factor[:, rows].T @ factor[:, rows], weights[rows]) for rows in groups])
    strength = PROTOTYPE_SHARE * prototype_cosines(np.r_[tuple(groups)]) + (1 - PROTOTYPE_SHARE) * ridge
    strength[np.arange(len(strength)), np.repeat(intents, np.diff(edges)[intents])] = -np.inf
    return float(strength.max(axis=1).mean())
