"""The part of a corpus that an adaptation retains, with what can be worked out from it without labels."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.classifier.adapted import MOST_LOG_ODDS, ResidualLayer
from engine.classifier.head.char_ngrams import grams, letter_vectors, rarities
from engine.classifier.head.head import LETTERS_SHARE, meaning_kernel
from engine.classifier.predictor import SCORED_TOGETHER, Predictor
from engine.classifier.reading.reader import Reading
from engine.classifier.verdict import ASK_MARGIN, AUTO_THRESHOLD
from engine.corpus.corpus import weighted_order
from engine.corpus.scores import TopScores
from engine.progress import SILENT, Progress
from engine.vectors import Vectors, log_odds, sigmoid

MOST_RETAINED = 3_000
FEWEST_RETAINED = 1_200
FULL_UP_TO = 750
"""Every refit scores the lines again, so a project with more examples than this retains fewer in proportion."""
RANK = 384
HALF_WEIGHT_AT = -2.0
"""The log-odds of being in domain at which a line counts half."""


def rounded(array: Vectors) -> Vectors:
    """To the precision of the file, so that a new adaptation scores as it will once it is loaded."""
    return array.astype(np.float16).astype(np.float32)


def retained(reading: Reading, top: TopScores, predictor: Predictor) -> Reading:
    """Where not all lines fit, those of small intents go first, and off-topic ones last."""
    room = int(np.clip(MOST_RETAINED * FULL_UP_TO / max(1, len(predictor.taught)), FEWEST_RETAINED, MOST_RETAINED))
    accepted = top.accepted(AUTO_THRESHOLD)
    sizes = np.bincount(top.best[accepted], minlength=len(predictor.intents)) + 1
    weights = np.where(accepted, np.sqrt(sizes.mean() / sizes[top.best]), 0.25 + top.score)
    order = weighted_order([text[::-1] for text in reading.spelled], weights)  # reversed, for a fresh draw
    readable = [row for row in order if predictor.model.can_read(reading.spelled[row])]
    return reading.take(readable[:room])


@dataclass(frozen=True, eq=False)
class Lines:
    texts: list[str]
    vectors: Vectors
    basis: Vectors
    """(lines, rank): the leading eigenvectors of the kernel among the lines. With them a refit solves no system."""
    spectrum: Vectors
    """(rank,): their eigenvalues."""

    @cached_property
    def rarities(self) -> Vectors:
        return rarities(grams(self.texts), len(self.texts))

    @cached_property
    def letter_basis(self) -> Vectors:
        """(n-grams, rank): the lines' n-gram vectors, projected onto the basis."""
        return letter_vectors(grams(self.texts), self.rarities, len(self.texts)).T @ self.basis

    def leverage(self, ridge: float) -> Vectors:
        """The diagonal of the regression's hat matrix."""
        return np.square(self.basis) @ (self.spectrum / (self.spectrum + ridge))

    @classmethod
    def of(cls, reading: Reading, progress: Progress = SILENT) -> "Lines":
        texts, vectors = list(reading.spelled), rounded(reading.vectors)
        found = grams(texts)
        letters = letter_vectors(found, rarities(found, len(texts)), len(texts))
        kernel = meaning_kernel(vectors @ vectors.T)
        kernel += LETTERS_SHARE * (letters @ letters.T)
        spectrum, basis = _leading(kernel, progress)
        return cls(texts, vectors, rounded(basis), spectrum.clip(min=0))


class LineScores(NamedTuple):
    """How the examples alone score the lines."""

    strength: Vectors
    """(lines, intents)."""
    odds: Vectors
    """(lines,): the log-odds of being in domain."""
    near_tie: float
    """The lead in strength under which a text is asked about."""

    @classmethod
    def of(cls, lines: Lines, predictor: Predictor, mapping: ResidualLayer | None = None) -> "LineScores":
        assert predictor.head is not None
        vectors = mapping.map(lines.vectors) if mapping else lines.vectors
        strengths, tops = [], []
        for start in range(0, len(vectors), SCORED_TOGETHER):
            rows = slice(start, start + SCORED_TOGETHER)
            evidence = predictor.head.evidence(lines.texts[rows], vectors[rows])
            strengths.append(evidence.strength)
            tops.append(predictor.calibration.scores(evidence).max(axis=1))
        odds = log_odds(np.concatenate(tops)).clip(-MOST_LOG_ODDS, MOST_LOG_ODDS)
        return cls(np.concatenate(strengths), odds.astype(np.float32), ASK_MARGIN / predictor.calibration.slope)

    def all_in_domain(self) -> "LineScores":
        return self._replace(odds=np.full_like(self.odds, MOST_LOG_ODDS))

    @property
    def weights(self) -> Vectors:
        """Falls with a line's distance from the examples, and is near 0 for off-topic text."""
        return sigmoid(self.odds - HALF_WEIGHT_AT)


def _leading(kernel: Vectors, progress: Progress) -> tuple[Vectors, Vectors]:
    """Eigenvalues and eigenvectors by subspace iteration (Halko et al. 2011), at a tenth of the cost of them all."""
    if len(kernel) <= RANK:
        return np.linalg.eigh(kernel)
    space = np.random.default_rng(0).standard_normal((len(kernel), RANK), np.float32)
    for step in range(2):
        progress.step("Relating the lines", step, 2)
        space = np.linalg.qr(kernel @ space)[0]
    spectrum, rotation = np.linalg.eigh(space.T @ (kernel @ space))
    return spectrum, space @ rotation
