"""How many lines each intent should get, in a corpus that may or may not be balanced."""

import numpy as np

from engine.vectors import Indices, Vectors, group_sums

INVERSE_TEMPERATURE = 60.0
"""Turns strengths into labels: a lead of 0.04 is odds of ten to one."""
SIZE_NOISE = 0.4
"""How much the logarithms of the intents' sizes seem to differ, by the classifier's mistakes, when they are equal."""
DAMPING, LARGEST_BIAS = 0.9, 3.0
"""Of each Sinkhorn step, and the most log-odds that an intent may gain or lose by them."""
EM_STEPS = 15
PRIOR_LINES = 5
"""Added to each class of the mixture, so that none dies out."""
CENTRE_PRIOR = 0.1
"""How firmly the mixture holds the centre of its classes to that of the examples', as a share of the lines."""
BIAS_STEPS = 10
STEEPNESS = 8
"""How soon uneven shares are believed, once they stand out from the error of their estimate."""


def softmax(strength: Vectors, inverse_temperature: float = INVERSE_TEMPERATURE) -> Vectors:
    # The floor keeps denormal numbers, which are slow, out of the products that follow.
    labels = np.exp((inverse_temperature * (strength - strength.max(axis=1, keepdims=True))).clip(min=-20))
    return labels / labels.sum(axis=1, keepdims=True)


def class_means(vectors: Vectors, labels: Indices) -> Vectors:
    sizes = np.bincount(labels).astype(np.float32)
    return group_sums(vectors, labels, len(sizes)) / sizes[:, None]


def estimated_sizes(labels: Vectors, weights: Vectors) -> Vectors:
    """Lines an intent, by empirical Bayes: a slight spread is put down to mistakes, and a wide one is believed."""
    counts = weights @ labels + 1
    logarithms = np.log(counts) - np.log(counts).mean()
    sizes = np.exp(logarithms * max(0.0, 1 - SIZE_NOISE**2 / max(float(logarithms.var()), 1e-9)))
    return sizes * (counts.sum() / sizes.sum())


def sinkhorn_balance(sizes: Vectors, labels: Vectors, weights: Vectors) -> Vectors:
    """The labels, tilted toward those sizes by damped Sinkhorn steps, so that no intent swallows its neighbour."""
    bias = np.zeros_like(sizes)
    for _ in range(10):
        tilt = np.exp(bias)
        counts = tilt * ((weights / (labels @ tilt)) @ labels) + 1
        bias = (DAMPING * (bias + np.log(sizes / counts))).clip(-LARGEST_BIAS, LARGEST_BIAS)
    tilted = labels * np.exp(bias)
    return tilted / tilted.sum(axis=1, keepdims=True)


def new_domain_shares(lines: Vectors, strength: Vectors, examples: tuple[Vectors, Indices]) -> tuple[Vectors, Vectors]:
    """The share of the lines that each intent should get, and their soft labels, from their unadapted strengths.

    A shift of domain and a shift of shares look much alike, so no one estimate is safe. One mixture looks along the
    directions in which the examples' classes differ, and one along those in which the lines' do. The median of those
    two and the unadapted shares moves each share only as far as both mixtures agree. With two classes, its error is
    about the share of lines that change label, so shares that are less uneven than that are taken to be even.
    """
    means, taught, labels = class_means(*examples), np.bincount(examples[1]), softmax(strength)
    # The classifier leans to an intent that has more examples, and the nearest mean does not.
    nearest_mean = softmax(lines @ means.T - np.square(means).sum(axis=1) / 2)
    start = nearest_mean + float(taught.min() / taught.max()) * (labels - nearest_mean)
    by_examples, by_lines = (
        gaussian_mixture((lines - means.mean(axis=0)) @ _span(directions).T, start)
        for directions in (means, labels.T @ (lines - lines.mean(axis=0)))
    )
    counts = [np.bincount(each.argmax(axis=1), minlength=each.shape[1]) for each in (labels, by_examples, by_lines)]
    sizes, even = np.median(counts, axis=0) + 1e-6, 1 / len(means)
    unevenness = max(np.abs(each / each.sum() - even).sum() / 2 for each in (sizes, counts[1]))
    error = np.mean(labels.argmax(axis=1) != by_lines.argmax(axis=1)) if len(means) == 2 else 0.0
    believed = 1 - (error / max(unevenness, error, 1e-9)) ** STEEPNESS
    shares = (even + believed * (sizes / sizes.sum() - even)).astype(np.float32)
    # With more directions to fit, the mixture finds topics more often than labels, and so it counts for less.
    rebalanced = softmax(strength + bias_for_shares(strength, shares))
    return shares, rebalanced + (by_lines - rebalanced) / (len(shares) - 1)


def gaussian_mixture(points: Vectors, posterior: Vectors) -> Vectors:
    """Expectation-maximisation from that posterior, with one covariance, and a prior that the means centre on 0."""
    scatter = points.T @ points / len(points)
    ridge = (1e-4 * np.trace(scatter) / len(scatter) + 1e-9) * np.eye(len(scatter), dtype=np.float32)
    for _ in range(EM_STEPS):
        sizes = posterior.sum(axis=0) + 1e-3
        observed, pull = posterior.T @ points / sizes[:, None], CENTRE_PRIOR * sizes.mean() / sizes
        moves = np.outer(pull, observed.mean(axis=0) / (1 + pull.mean()))
        covariance = scatter + ((moves.T * sizes) @ moves - (observed.T * sizes) @ observed) / len(points)
        means = (observed - moves).T
        weights = np.linalg.solve(covariance + ridge, means)
        posterior = softmax(points @ weights - (means * weights).sum(axis=0) / 2 + np.log(sizes + PRIOR_LINES), 1)
    return posterior


def bias_for_shares(strength: Vectors, shares: Vectors) -> Vectors:
    """What to add to each intent's strength, and no more, for it to come first in its share of the lines.

    A count may miss by one standard deviation of sampling, so that no boundary moves for the sake of a few lines.
    """
    bias, intents = np.zeros_like(shares), np.arange(len(shares))
    losers, slack = (1 - shares) * len(strength), np.sqrt(shares * (1 - shares) * len(strength))
    fewest, most = np.rint([losers - slack, losers + slack]).clip(0, len(strength)).astype(np.intp)
    for _ in range(BIAS_STEPS):
        biased = strength + bias
        second, top = np.hsplit(np.partition(biased, -2, axis=1)[:, -2:], 2)
        leads = np.sort(biased - np.where(biased == top, second, top), axis=0)
        leads = np.pad(leads, ((1, 1), (0, 0)), constant_values=(-np.inf, np.inf))
        # Half a step, since the intent on the other side of each boundary moves too.
        bias -= np.clip(0, leads[fewest, intents], leads[most + 1, intents]) / 2
    return bias


def _span(means: Vectors) -> Vectors:
    """Orthonormal rows for the directions in which they differ."""
    return np.linalg.svd(means - means.mean(axis=0), full_matrices=False)[2][: len(means) - 1]
