"""Intents that are missing: clusters among the lines that the classifier rejects."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from engine.adaptation.corpus import Corpus, Verdicts
from engine.adaptation.naming import Namer
from engine.classifier.adapted import nearest
from engine.classifier.predictor import Predictor
from engine.progress import SILENT, Progress
from engine.project.edits import add_intent, teach
from engine.project.project import Project
from engine.text import fold
from engine.vectors import Indices, Vectors, unit

MOST_CLUSTERED = 3_000
SMALLEST = 5
TYPICAL = 10
SMOOTHED_OVER = 5
LEAST_LIKENESS = 0.35
STAGE = "Clustering"


@dataclass(frozen=True)
class Candidate:
    name: str
    size: int
    """Its lines, repeats included."""
    lines: tuple[str, ...]
    """The distinct ones, most typical first."""
    near: str | None
    """The intent that most of them came closest to, if they came close."""

    @property
    def typical(self) -> tuple[str, ...]:
        """The lines that become examples. Those at the edge of a cluster are the likeliest strays."""
        return self.lines[: min(TYPICAL, max(SMALLEST, len(self.lines) * 3 // 4))]

    def taught(self, project: Project, label: str | None) -> Project:
        for text in self.typical:
            project = teach(project, text, label)
        return project

    def added(self, project: Project, name: str) -> Project:
        project = add_intent(project, name)
        return self.taught(project, project.intents[-1].name)


@dataclass(frozen=True)
class Discovery:
    rejected: int
    """How many distinct lines were rejected, leaving out the project's own counter-examples."""
    searched: int
    candidates: list[Candidate]
    """Largest first."""

    @property
    def description(self) -> str:
        said = f"Rejected: {self.rejected:,}" + f", of which {self.searched:,} were searched" * (
            self.searched < self.rejected
        )
        if not self.candidates:
            return f"{said}. No {SMALLEST} of them are alike enough to make an intent." if self.rejected else f"{said}."
        return f"{said}. Candidate intents: {len(self.candidates):,}."


def discover(predictor: Predictor, corpus: Corpus, progress: Progress = SILENT) -> Discovery:
    texts, vectors = corpus.reading.texts, corpus.reading.vectors
    verdicts = Verdicts.of(predictor, corpus.reading, progress)
    refused = np.flatnonzero(~verdicts.accepted(predictor.threshold))
    rejected = np.array([row for row in refused if fold(texts[row]) not in predictor.taught], np.intp)
    searched = np.array([row for row in rejected if predictor.model.readable(texts[row]) >= 0.5], np.intp)
    searched = searched[:MOST_CLUSTERED]
    groups = [searched[members] for members in _clusters(vectors[searched], progress)]
    groups.sort(key=lambda rows: -corpus.counts[rows].sum())
    candidates = []
    if groups:
        progress.step(STAGE, 2, 3)
        namer = Namer(texts, predictor.intents)
        for rows in groups:
            lines = tuple(texts[row] for row in rows)
            best, votes = Counter(verdicts.best[rows].tolist()).most_common(1)[0]
            close = votes > 0.6 * len(rows) and np.median(verdicts.score[rows]) > predictor.threshold / 2
            near = predictor.intents[best] if close else None
            candidates.append(Candidate(namer.name(lines), int(corpus.counts[rows].sum()), lines, near))
    return Discovery(len(rejected), len(searched), candidates)


def _clusters(vectors: Vectors, progress: Progress) -> list[Indices]:
    """Each cluster's rows, most typical first. HDBSCAN needs no count of clusters, and leaves stray lines out."""
    if len(vectors) <= SMALLEST:
        return []
    progress.step(STAGE, 0, 3)
    from sklearn.cluster import HDBSCAN

    progress.step(STAGE, 1, 3)
    smoothed = unit(vectors + vectors[nearest(vectors @ vectors.T, SMOOTHED_OVER + 1)[0]].mean(axis=1))
    distances = (1 - smoothed @ smoothed.T).clip(min=1e-6).astype(np.float64)
    labels = HDBSCAN(SMALLEST, 2, metric="precomputed", cluster_selection_method="leaf", copy=False).fit_predict(
        distances
    )
    clusters = []
    for label in range(labels.max() + 1):
        rows = np.flatnonzero(labels == label)
        likeness = (vectors[rows] @ vectors[rows].sum(axis=0) - 1) / (len(rows) - 1)
        if likeness.mean() >= LEAST_LIKENESS:
            clusters.append(rows[np.argsort(-likeness, kind="stable")])
    return clusters
