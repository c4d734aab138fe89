"""Scoring few-shot problems with an encoder that is still in training."""

from collections.abc import Sequence

import numpy as np

from engine.classifier.head.fit_head import fit_head
from engine.classifier.head.head import Evidence
from engine.classifier.head.statistics import Statistics
from engine.classifier.head.support import Support
from engine.classifier.reading.reader import Encode
from engine.evaluation.metrics import Outcomes
from engine.project.project import Scoring
from engine.training.tasks import Split
from engine.vectors import Vectors


def split_evidence(
    split: Split, encode: Encode, scoring: Scoring, background: Vectors | None = None
) -> tuple[tuple[str, ...], Statistics, Evidence]:
    """The split's intents and statistics, and the evidence about each of its test rows."""
    support = Support.of(split.project(scoring))
    vectors, texts = encode(support.texts), [row.text for row in split.test]
    head = fit_head(support, vectors, vectors[:0] if background is None else background, scoring)
    return support.intents, head.statistics, head.evidence(texts, encode(texts))


def split_outcomes(split: Split, encode: Encode, scoring: Scoring) -> Outcomes:
    """Scored by strength alone, which needs no calibration. With `prototype`, this is the paper's inference."""
    intents, _, evidence = split_evidence(split, encode, scoring)
    return Outcomes.from_scores([row.label for row in split.test], intents, evidence.strength)


def validation_score(splits: Sequence[Split], encode: Encode, scoring: Scoring) -> float:
    """The mean of the accuracies and of one minus the equal error rates, by which checkpoints are chosen."""
    outcomes = [split_outcomes(split, encode, scoring) for split in splits]
    accuracies = [each.accuracy for each in outcomes if each.accuracy is not None]
    return float(np.mean(accuracies + [1 - each.eer for each in outcomes if each.eer is not None]))
