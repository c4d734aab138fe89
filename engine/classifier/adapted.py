"""What an adaptation does when a text is scored. `engine.corpus.adapt` makes the arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.classifier.head.char_ngrams import grams, letter_vectors
from engine.classifier.head.head import Evidence, Head, meaning_kernel
from engine.vectors import Floats, Indices, Vectors, log_odds, nearest, sigmoid, unit

Calibrate = Callable[[Evidence], Floats]

NEIGHBOURS = 8
FADE = 0.02
RELATED, PARAPHRASE = (0.25, 0.45), (0.7, 1.0)
"""The similarity from which a line counts as such, and its weight for each unit of similarity above that."""
DISCOUNT = 0.7
"""Off each line's log-odds: in-domain lines are surer than off-topic ones, so a plain mean leans toward accepting."""
MOST_LOG_ODDS = 6.0
"""Bounds the log-odds of a line, so that no single one outweighs the rest."""
DOMAIN_LOG_ODDS, DOMAIN_SLOPE = 1.5, 0.1
"""In a new domain, log-odds below the first are raised toward it, and keep this share of their distance from it."""
DOMAIN_RAMP = 0.05
"""The width over which a text passes from one side of a boundary to the other, so that no score jumps."""
NEARER_LINES = 3
"""An example or a counter-example overrules a new domain's lines where fewer than this many of them are nearer."""


def smoothed(own: Floats, neighbours: tuple[Indices, Vectors], line_odds: Vectors, strength: float) -> Floats:
    """Each text's log-odds of being in domain: lowered by any related lines, but raised only by paraphrases.

    A kind of off-topic text that the corpus lacks has in-domain lines as its nearest, and must not rise by them.
    """
    lines, similarities = neighbours
    # The farthest of them counts for nothing, so that rounding in a near tie cannot make a score jump.
    fading = ((similarities - similarities.min(axis=1, keepdims=True)) / FADE).clip(max=1)
    gaps = line_odds[lines] - DISCOUNT - own.clip(-MOST_LOG_ODDS, MOST_LOG_ODDS)[:, None]

    def pull(least_similarity: float, weight: float) -> Floats:
        weights = strength * weight * (similarities - least_similarity).clip(min=0) * fading
        return (weights * gaps).sum(axis=1) / (1 + weights.sum(axis=1))

    return own + pull(*RELATED).clip(max=0) + pull(*PARAPHRASE).clip(min=0)


def _ramp(margins: Vectors) -> Vectors:
    return (0.5 + margins / DOMAIN_RAMP).clip(0, 1)


@dataclass(frozen=True)
class ResidualLayer:
    """The target extractor, on top of the encoder's vectors. DBA trains all of it; centring sets only the bias."""

    down: Vectors
    up: Vectors
    bias: Vectors

    def map(self, vectors: Vectors) -> Vectors:
        return unit(vectors + self.bias + np.tanh(vectors @ self.down) @ self.up)


@dataclass(frozen=True)
class DomainBoundary:
    """A linear classifier that tells a new domain's text from text on other subjects."""

    weights: Vectors
    threshold: float

    def inside(self, vectors: Vectors) -> Vectors:
        """From 0 to 1."""
        return _ramp(vectors @ self.weights - self.threshold)


@dataclass(frozen=True)
class PseudoLabelHead:
    """What was learned from the pseudo-labels, for m lines, d dimensions and c intents."""

    line_weights: Vectors
    """(m, c): kernel ridge regression onto the residuals of the head's strengths."""
    letter_weights: Vectors
    rarities: Vectors
    bias: Vectors
    """(c,)."""
    whitening: Vectors
    centre: Vectors
    """(d,): the lines' mean, after whitening."""
    prototypes: Vectors
    """(c, d): of the examples and the pseudo-labelled lines together."""
    prototype_share: float
    margin_growth: float
    """Self-training widens the top intent's lead by this factor, for wrong verdicts as for right ones."""

    def strength(
        self, base: Vectors, weight: float, texts: Sequence[str], vectors: Vectors, cosines: Vectors
    ) -> Vectors:
        """`cosines` are those to the lines. The leads are scaled back, so that a doubtful text is still asked about."""
        letters = letter_vectors(grams(texts), self.rarities, len(texts))
        ridge = base + self.bias + meaning_kernel(cosines.copy()) @ self.line_weights + letters @ self.letter_weights
        to_prototypes = unit(vectors @ self.whitening - self.centre) @ self.prototypes.T
        strength = base + weight * (ridge + self.prototype_share * (to_prototypes - ridge) - base)
        top = strength.max(axis=1, keepdims=True)
        return top + (strength - top) / (1 + weight * (self.margin_growth - 1))


@dataclass(frozen=True)
class CorpusScorer:
    """Pseudo-labels move only the ranking, so that they never make a text in domain.

    The top score is moved by the nearest lines or, in a new domain, by its boundary.
    """

    lines: Vectors
    line_odds: Vectors
    """(m,): the log-odds that each line is in domain, by the examples alone."""
    mapping: ResidualLayer | None
    boundary: DomainBoundary | None
    smoothing: float
    smoothing_bias: float
    """Log-odds given back to every text, since smoothing lowers more scores than it raises."""
    pseudo_labels: PseudoLabelHead | None
    pseudo_label_weight: float

    def score(self, head: Head, calibrate: Calibrate, texts: Sequence[str], vectors: Vectors) -> Floats:
        cosines = vectors @ self.lines.T
        evidence = adapted = head.evidence(texts, self.mapping.map(vectors) if self.mapping else vectors)
        if self.pseudo_labels and self.pseudo_label_weight:
            strength = self.pseudo_labels.strength(evidence.strength, self.pseudo_label_weight, texts, vectors, cosines)
            adapted = evidence._replace(strength=strength)
        if self.boundary:
            source = log_odds(calibrate(head.evidence(texts, vectors)))
            target = log_odds(calibrate(adapted._replace(counter_example_lead=np.zeros(len(texts), np.float32))))
            odds, top = _across_domains(source, target, self.boundary.inside(vectors), head, vectors, cosines)
        else:
            odds, top = log_odds(calibrate(adapted)), self._smoothed_top(evidence, calibrate, cosines)
        return sigmoid(odds - odds.max(axis=1, keepdims=True) + top[:, None])

    def _smoothed_top(self, evidence: Evidence, calibrate: Calibrate, cosines: Vectors) -> Floats:
        own = log_odds(calibrate(evidence).max(axis=1))
        if not self.smoothing:
            return own
        top = smoothed(own, nearest(cosines, NEIGHBOURS + 1), self.line_odds, self.smoothing) + self.smoothing_bias
        # A counter-example outranks the corpus.
        return np.where(evidence.counter_example_lead > 0, np.minimum(top, own), top)


def _across_domains(
    source: Floats, target: Floats, inside: Vectors, head: Head, vectors: Vectors, cosines: Vectors
) -> tuple[Floats, Floats]:
    """Each intent's log-odds and the top one's, from those by the examples alone and those for the new domain.

    Outside the boundary nothing changes, and close to a text that the user has labelled, that label decides.
    """
    examples, counter_examples = head.ends
    leads = vectors @ head.anchors[:counter_examples].T - nearest(cosines, NEARER_LINES)[1].min(axis=1, keepdims=True)
    inside = inside * (1 - _ramp(leads[:, examples:].max(axis=1, initial=-1)))
    odds = source + (inside * (1 - _ramp(leads[:, :examples].max(axis=1))))[:, None] * (target - source)
    own, top = source.max(axis=1), odds.max(axis=1)
    raised = np.maximum(top, DOMAIN_LOG_ODDS + DOMAIN_SLOPE * (top - DOMAIN_LOG_ODDS))
    return odds, own + inside * (raised - own)


STORED_CLASSES = CorpusScorer, ResidualLayer, DomainBoundary, PseudoLabelHead
"""What a standalone export must be able to restore."""
