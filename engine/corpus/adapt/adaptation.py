"""An adaptation as a value, and how it joins a predictor.

It holds no label and no intent's name. The pseudo-labels are worked out again at every fit, which is why it stays
right after intents are added, renamed, merged or deleted.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.classifier.adapted import CorpusScorer, DomainBoundary, ResidualLayer
from engine.classifier.fit import example_vectors
from engine.classifier.predictor import Predictor
from engine.classifier.reading.reader import Reading
from engine.classifier.verdict import AUTO_THRESHOLD
from engine.corpus.adapt.lines import Lines, LineScores
from engine.corpus.adapt.owner import Owner
from engine.corpus.adapt.pseudo_labels import Metric, SelfTraining, self_train, self_train_new_domain
from engine.corpus.corpus import Corpus
from engine.project.project import Project
from engine.vectors import Vectors

PSEUDO_LABELS = "Pseudo-labels"


@dataclass(frozen=True)
class Stage:
    name: str
    kept: bool
    reason: str


@dataclass(frozen=True, eq=False)
class Adaptation:
    model: str
    """The fingerprint of the model that the vectors come from."""
    lines: Lines
    whitening: Vectors
    mapping: ResidualLayer | None = None
    boundary: DomainBoundary | None = None
    """Only an adaptation to a new domain has one."""
    smoothing: float = 0.0
    smoothing_bias: float = 0.0
    pseudo_label_weight: float = 0.0
    threshold: float | None = None
    """Takes the place of the automatic threshold. Only files of format 1 have one."""
    summary: str = ""
    """A sentence on what the corpus held."""
    stages: tuple[Stage, ...] = ()
    owner: Owner | None = None
    """Files of format 1 have none."""
    origin: str = ""
    """In a rebuilt adaptation: the checksum of the one that it was rebuilt from."""

    @cached_property
    def metric(self) -> Metric:
        return Metric.of(self.lines, self.whitening)

    def with_stage(self, name: str, kept: bool, reason: str) -> "Adaptation":
        return replace(self, stages=(*self.stages, Stage(name, kept, reason)))

    def as_corpus(self) -> Corpus:
        """The retained lines."""
        texts, count = self.lines.texts, len(self.lines.texts)
        reading = Reading(texts, texts, self.lines.vectors)
        return Corpus(reading, np.ones(count, np.intp), count, count, self.model)

    def line_scores(self, predictor: Predictor) -> LineScores:
        scores = LineScores.of(self.lines, predictor, self.mapping)
        return scores.all_in_domain() if self.boundary else scores

    def self_train(self, project: Project, predictor: Predictor, scores: LineScores) -> SelfTraining:
        vectors, labels = example_vectors(project, predictor.model)
        if self.boundary and len(predictor.intents) > 1:
            unmapped = LineScores.of(self.lines, predictor) if self.mapping else scores
            return self_train_new_domain(self.lines, scores, unmapped.strength, (vectors, labels))
        among_the_lines = vectors - self.mapping.bias if self.mapping else vectors
        return self_train(self.lines, self.metric, scores, (among_the_lines, labels))

    def apply(self, project: Project, predictor: Predictor) -> Predictor:
        """Takes the place of any adaptation that the predictor has."""
        predictor = unadapted(project, predictor)
        parts = self.mapping, self.boundary, self.smoothing, self.pseudo_label_weight, self.threshold
        if predictor.head is None or not any(parts):
            return predictor
        scores = self.line_scores(predictor)
        scorer = CorpusScorer(
            self.lines.vectors,
            scores.odds,
            self.mapping,
            self.boundary,
            self.smoothing,
            self.smoothing_bias,
            self.self_train(project, predictor, scores).head if self.pseudo_label_weight else None,
            self.pseudo_label_weight,
        )
        return _with(project, predictor, scorer, self.threshold or AUTO_THRESHOLD)


def unadapted(project: Project, predictor: Predictor) -> Predictor:
    return _with(project, predictor, None, AUTO_THRESHOLD)


def _with(project: Project, predictor: Predictor, scorer: CorpusScorer | None, automatic: float) -> Predictor:
    threshold = automatic if project.threshold is None else project.threshold
    return replace(predictor, adapted=scorer, threshold=threshold, auto_threshold=automatic)
