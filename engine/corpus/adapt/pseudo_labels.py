"""Self-training, in which no line has a say in its own label.

Each round labels every line by what the examples and all the other lines say, in closed-form leave-one-out, so that
a mistake is put right by its neighbours instead of confirming itself.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.classifier.adapted import PseudoLabelHead
from engine.classifier.head.algebra import shrunk_whitening
from engine.classifier.head.head import LETTERS_SHARE
from engine.corpus.adapt.class_shares import (
    bias_for_shares,
    estimated_sizes,
    new_domain_shares,
    sinkhorn_balance,
    softmax,
)
from engine.corpus.adapt.lines import Lines, LineScores, rounded
from engine.vectors import Indices, Vectors, group_sums, unit

DRIFT = 0.6
"""How far a round may draw the labels from what the examples alone say."""
NEW_DOMAIN_INVERSE_TEMPERATURE = 10.0
"""Low, for strengths that the regression has already drawn apart."""
LABEL_STRENGTH = 0.85
"""The strength of a typical example for its own intent, which a pseudo-labelled line is drawn toward."""
PROTOTYPE_SHARE = 0.3
WHITENING_PRIOR = 0.5
GROWTH_ON_NEW_TEXT = 0.8
"""An exponent: the lines confirm each other, so their leads grow more than those of new texts do."""


class Schedule(NamedTuple):
    rounds: int
    ridge: float
    step: float
    """The share of the regression that is added to the head's strengths."""


MANY_CLASSES = Schedule(rounds=3, ridge=0.3, step=0.5)
NEW_DOMAIN = Schedule(rounds=3, ridge=1.5, step=0.8)


class SelfTraining(NamedTuple):
    head: PseudoLabelHead
    labels: Vectors
    """(lines, intents): the soft pseudo-labels, each times its line's weight."""


class Regression:
    """Kernel ridge regression among the lines, onto the residuals of their strengths."""

    def __init__(self, lines: Lines, scores: LineScores, schedule: Schedule) -> None:
        self._lines, self._strength, self._schedule = lines, scores.strength, schedule
        self._weighted_strength = scores.weights[:, None] * scores.strength
        self._shrinkage = lines.spectrum / (lines.spectrum + schedule.ridge)
        self._leverage = lines.leverage(schedule.ridge)[:, None]
        self._scale = schedule.step / (1 - self._leverage)

    def leave_one_out(self, labels: Vectors) -> Vectors:
        residuals, basis = LABEL_STRENGTH * labels - self._weighted_strength, self._lines.basis
        fitted = basis @ (self._shrinkage[:, None] * (basis.T @ residuals))
        return (self._strength + self._scale * (fitted - self._leverage * residuals)).astype(np.float32, copy=False)

    def weights(self, labels: Vectors) -> tuple[Vectors, Vectors]:
        """For the kernel's two terms: those of the lines, and those of the n-grams."""
        lines, (_, ridge, step) = self._lines, self._schedule
        projected = lines.basis.T @ (LABEL_STRENGTH * labels - self._weighted_strength)
        solved = step * projected / (lines.spectrum + ridge)[:, None]
        return lines.basis @ solved, LETTERS_SHARE * (lines.letter_basis @ solved)


def whitening(lines: Lines, scores: LineScores) -> Vectors:
    """Shrinks the directions in which the lines of one intent differ. It stays a fair metric after edits."""
    regression, weights = Regression(lines, scores, MANY_CLASSES), scores.weights[:, None]
    labels = weights * softmax(regression.leave_one_out(weights * softmax(scores.strength)))
    sizes, sums = labels.sum(axis=0), labels.T @ lines.vectors
    scatter = (weights * lines.vectors).T @ lines.vectors - (sums / sizes[:, None]).T @ sums
    freedom = float(sizes.sum() - sizes.clip(max=1).sum())
    return rounded(shrunk_whitening(scatter, freedom, WHITENING_PRIOR, least_trace=1e-3))


@dataclass(frozen=True, eq=False)
class Metric:
    whitening: Vectors
    centre: Vectors
    whitened: Vectors
    """The lines' vectors under it."""

    @classmethod
    def of(cls, lines: Lines, whitening: Vectors) -> "Metric":
        whitened = lines.vectors @ whitening
        return cls(whitening, whitened.mean(axis=0), whitened - whitened.mean(axis=0))


def self_train(lines: Lines, metric: Metric, scores: LineScores, examples: tuple[Vectors, Indices]) -> SelfTraining:
    """By the regression and by whitened prototypes, with the intents held near their estimated sizes."""
    count, weights = scores.strength.shape[1], scores.weights
    own = group_sums(*examples, count) @ metric.whitening - np.bincount(examples[1])[:, None] * metric.centre
    own = own.astype(np.float32)
    regression, first = Regression(lines, scores, MANY_CLASSES), softmax(scores.strength)
    sizes = estimated_sizes(first, weights)
    labels = weights[:, None] * sinkhorn_balance(sizes, first, weights)
    for _ in range(MANY_CLASSES.rounds):
        ridge = regression.leave_one_out(labels)
        cosines = _cosines_without_self(metric.whitened, labels, own + labels.T @ metric.whitened)
        learned = ridge + PROTOTYPE_SHARE * (cosines - ridge)
        strength = scores.strength + DRIFT * (learned - scores.strength)
        labels = weights[:, None] * sinkhorn_balance(sizes, softmax(strength), weights)
    head = PseudoLabelHead(
        *regression.weights(labels),
        rarities=lines.rarities,
        bias=np.zeros(count, np.float32),
        whitening=metric.whitening,
        centre=metric.centre,
        prototypes=unit(own + labels.T @ metric.whitened),
        prototype_share=PROTOTYPE_SHARE,
        margin_growth=_margin_growth(scores, learned),
    )
    return SelfTraining(head, labels)


def self_train_new_domain(
    lines: Lines, scores: LineScores, unmapped: Vectors, examples: tuple[Vectors, Indices]
) -> SelfTraining:
    """`unmapped` are the lines' strengths without the mapping. The intents' shares are settled first, from those.

    Left free, the rounds would drift until they split a large class by topic.
    """
    shares, labels = new_domain_shares(lines.vectors, unmapped, examples)
    regression, count = Regression(lines, scores, NEW_DOMAIN), len(shares)
    learned = regression.leave_one_out(labels)
    for _ in range(NEW_DOMAIN.rounds - 1):
        labels = softmax(learned + bias_for_shares(learned, shares), NEW_DOMAIN_INVERSE_TEMPERATURE)
        learned = regression.leave_one_out(labels)
    bias = bias_for_shares(learned, shares)
    head = PseudoLabelHead(
        *regression.weights(labels),
        rarities=lines.rarities,
        bias=bias,
        whitening=np.zeros((lines.vectors.shape[1], 0), np.float32),
        centre=np.zeros(0, np.float32),
        prototypes=np.zeros((count, 0), np.float32),
        prototype_share=0.0,
        margin_growth=_margin_growth(scores, learned + bias),
    )
    return SelfTraining(head, labels)


def _margin_growth(before: LineScores, after: Vectors) -> float:
    """The factor to take off the top intent's lead, for as many lines as before to be near ties."""
    if after.shape[1] < 2:
        return 1.0
    leads = [np.diff(np.partition(each, -2, axis=1)[:, -2:])[:, 0] for each in (before.strength, after)]
    tied = np.average(leads[0] < before.near_tie, weights=before.weights).clip(0.05, 0.95)
    old, new = (float(np.quantile(each, tied, weights=before.weights, method="inverted_cdf")) for each in leads)
    return float(max(1.0, new / max(old, 1e-6)) ** GROWTH_ON_NEW_TEXT)


def _cosines_without_self(vectors: Vectors, labels: Vectors, sums: Vectors) -> Vectors:
    """(lines, intents): the cosine to each intent's sum, once the line's own part is taken out of it."""
    lengths = np.einsum("ij,ij->i", vectors, vectors)[:, None]
    products = vectors @ sums.T
    others = products - labels * lengths
    left = np.einsum("ij,ij->i", sums, sums) - labels * (products + others)
    return others / np.sqrt((lengths * left).clip(min=1e-12))
