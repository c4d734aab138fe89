"""How a project's examples are worded. The calibration reads these, to foresee how far from them users will stray."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from engine.vectors import Vectors

SHORTEST, LONGEST = 8, 100
"""Bytes. Calibration sees few texts beyond these, so a length past them counts as they do."""


def length(texts: Sequence[str]) -> float:
    """The mean log length in bytes, which differs less between scripts than words or characters do."""
    sizes = np.array([len(text.encode(errors="replace")) for text in texts])
    return float(np.log(sizes.clip(SHORTEST, LONGEST)).mean())


def repetition(letters: Vectors, edges: Sequence[int]) -> float:
    """The mean cosine, by letters, between an anchor and the likest one of its intent. `edges` bound the intents."""
    groups = (letters[start:end] for start, end in pairwise(edges))
    return float(np.concatenate([(rows @ rows.T - np.eye(len(rows))).max(axis=1) for rows in groups]).mean())
