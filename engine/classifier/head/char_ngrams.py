"""Texts as vectors of character n-grams, which catch the names and jargon that an encoder never learned."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.vectors import Indices, Vectors, unit

BUCKETS = 1 << 17
"""N-grams are told apart this finely when they are counted."""
WIDTH = 1024
"""The length of a vector. N-grams that share a place have random signs, and so cancel on average."""
SHORTEST, LONGEST = 3, 5

SIGNS = np.repeat(np.array([1, -1], np.float32), BUCKETS // 2)

_MIXER = np.uint32(0x9E3779B1)


class Grams(NamedTuple):
    """One entry for each n-gram of each text."""

    rows: Indices
    buckets: NDArray[np.uint32]


def grams(texts: Sequence[str]) -> Grams:
    """Hashes all the texts in one pass over their joined characters."""
    padded = [f" {text.lower()} " for text in texts]
    codes = np.frombuffer("".join(padded).encode("utf-32-le", "replace"), np.uint32)
    rows = np.repeat(np.arange(len(texts)), [len(text) for text in padded])
    hashes = codes * _MIXER
    found = []
    for size in range(2, LONGEST + 1):
        hashes = (hashes[:-1] ^ (hashes[:-1] >> 15) ^ codes[size - 1 :]) * _MIXER
        if size >= SHORTEST:
            first = rows[: len(hashes)]
            within = first == rows[size - 1 :]
            found.append((first[within], hashes[within] >> 15))
    return Grams(*map(np.concatenate, zip(*found, strict=True)))


def rarities(found: Grams, texts: int) -> Vectors:
    """The signed inverse frequency of each bucket, for a corpus. Among a few examples, it gains nothing."""
    counts = np.bincount(found.buckets, minlength=BUCKETS).astype(np.float32)
    return SIGNS * (1 + np.log((1 + texts) / (1 + counts.clip(max=texts))))


def letter_vectors(found: Grams, weights: Vectors, count: int) -> Vectors:
    """(count, WIDTH), of unit length. `weights` are `SIGNS`, or rarities."""
    places = found.rows * WIDTH + (found.buckets & (WIDTH - 1))
    sums = np.bincount(places, weights.take(found.buckets), count * WIDTH)
    return unit(sums.astype(np.float32).reshape(count, WIDTH))
