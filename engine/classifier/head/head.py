"""The fitted arrays, and the evidence that they give about a text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.classifier.head.char_ngrams import SIGNS, grams, letter_vectors
from engine.classifier.head.statistics import Statistics
from engine.vectors import Vectors, unit

PROTOTYPE_SHARE = 0.5
"""How much of a strength is the cosine to the prototype; the rest is the regression."""
LETTERS_SHARE = 0.2
"""How much of the kernel compares letters; the rest compares meaning."""
SHARPNESS = 2.0
WORDS_NEAR_NOISE = 0.2


def meaning_kernel(cosines: Vectors) -> Vectors:
    """Overwrites its argument, which is the largest array of a fit."""
    cosines *= SHARPNESS
    cosines += np.float32(np.log(1 - LETTERS_SHARE) - SHARPNESS)
    return np.exp(cosines, out=cosines)


class Evidence(NamedTuple):
    strength: Vectors
    """(texts, intents): how well each intent fits. It decides the ranking."""
    leave_one_out: Vectors
    """(texts,): the top intent's leave-one-out strength."""
    similarity: Vectors
    """(texts,): the mean cosine to the examples of all intents."""
    background_similarity: Vectors
    """(texts,): the cosine to the nearest background text, such as a request to another bot."""
    noise_similarity: Vectors
    """(texts,): how far the cosine to random characters exceeds what real texts reach, or 0."""
    counter_example_lead: Vectors
    """(texts,): the log of how many times nearer a counter-example is than every example, or 0."""


@dataclass(frozen=True)
class Head:
    """For d dimensions, m anchors and c intents."""

    prototypes: Vectors
    """(c, d): the direction of each intent's mean, after whitening."""
    whitening: Vectors
    """(d, d): shrinks the directions in which the examples of one intent differ."""
    anchors: Vectors
    """(m, d): examples, then counter-examples, then background texts."""
    ends: tuple[int, int]
    """Where the examples and the counter-examples end among the anchors."""
    anchor_weights: Vectors
    """(m, c): the kernel ridge regression."""
    letter_weights: Vectors
    """(WIDTH, c): the same for the kernel's letters term, which is linear and so folds into one table."""
    prototype_share: float
    leave_one_out: Vectors
    """(c,): what each intent's examples score when left out. In-domain texts score lower where this is lower."""
    statistics: Statistics
    noise: Vectors
    """(d,): the direction of random characters, less that of the project's own texts."""

    def evidence(self, texts: Sequence[str], vectors: Vectors) -> Evidence:
        strength = unit(vectors @ self.whitening) @ self.prototypes.T
        cosines = vectors @ self.anchors.T
        examples, counter_examples = self.ends
        lead = np.zeros(len(texts), np.float32)
        if counter_examples > examples:
            nearest = cosines[:, :examples].max(axis=1), cosines[:, examples:counter_examples].max(axis=1)
            lead = np.log((1.01 - nearest[0]) / (1.01 - nearest[1]))
        if self.prototype_share < 1:
            letters = letter_vectors(grams(texts), SIGNS, len(texts))
            ridge = meaning_kernel(cosines) @ self.anchor_weights + letters @ self.letter_weights
            strength = self.prototype_share * strength + (1 - self.prototype_share) * ridge
        similarity, background = (
            cosines[:, :examples].mean(axis=1),
            cosines[:, counter_examples:].max(axis=1, initial=0),
        )
        noise = (vectors @ self.noise - WORDS_NEAR_NOISE).clip(min=0)
        return Evidence(
            strength, self.leave_one_out[strength.argmax(axis=1)], similarity, background, noise, lead.clip(min=0)
        )
