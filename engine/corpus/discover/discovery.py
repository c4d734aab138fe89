"""Intents that are missing: clusters among the lines that the classifier rejects."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np

from engine.classifier.fit import example_vectors
from engine.classifier.predictor import Predictor
from engine.corpus.corpus import Corpus
from engine.corpus.discover.clusters import SMALLEST, clusters
from engine.corpus.discover.naming import Namer
from engine.corpus.scores import TopScores
from engine.progress import SILENT, Progress
from engine.project.bulk import teach_rows
from engine.project.edits import add_intent
from engine.project.project import Project, Row
from engine.text import fold
from engine.vectors import Vectors, group_sums, log_odds, unit

MOST_CLUSTERED = 3_000
TYPICAL = 10
BARELY_ACCEPTED = 1.0
"""In log-odds. Part of a missing intent slips into its nearest neighbour, so such lines are clustered too…"""
LEAST_REJECTED = 0.1
"""…and a cluster counts if this share of it is rejected."""
SAME_TOPIC = 0.85
"""A cluster whose centroid has this cosine to that of a dismissed candidate is that candidate again."""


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
        """The lines that become examples. Those at the edge of a cluster are the likeliest outliers."""
        return self.lines[: min(TYPICAL, max(SMALLEST, len(self.lines) * 3 // 4))]

    def taught(self, project: Project, label: str | None) -> Project:
        return teach_rows(project, (Row(text, label) for text in self.typical))

    def added(self, project: Project, name: str) -> Project:
        project = add_intent(project, name)
        return self.taught(project, project.intents[-1].name)


def merged(parts: Sequence[Candidate]) -> Candidate:
    """Under the first one's name. The parts' lines take turns, so that each has some among the examples."""
    lines = tuple(line for line in chain.from_iterable(zip_longest(*(part.lines for part in parts))) if line)
    return Candidate(parts[0].name, sum(part.size for part in parts), lines, parts[0].near)


@dataclass(frozen=True)
class Discovery:
    rejected: int
    """How many distinct lines got no intent, leaving out the project's own counter-examples."""
    searched: int
    candidates: list[Candidate]
    """Largest first."""
    dismissed: int = 0
    """How many more there are that the user has dismissed."""

    @property
    def description(self) -> str:
        said = f"Below the threshold: {self.rejected:,}"
        if self.searched < self.rejected:
            said += f", of which {self.searched:,} were searched"
        if self.dismissed:
            return f"{said}. Candidate intents: {len(self.candidates):,}, and {self.dismissed:,} that you dismissed."
        if not self.candidates:
            return f"{said}. An intent takes {SMALLEST} lines that are alike." if self.rejected else f"{said}."
        return f"{said}. Candidate intents: {len(self.candidates):,}."


def discover(
    project: Project,
    predictor: Predictor,
    corpus: Corpus,
    dismissed: Sequence[Sequence[str]] = (),
    progress: Progress = SILENT,
) -> Discovery:
    """`dismissed` has some lines of each candidate that is to be left out, in whatever words it comes back."""
    texts, vectors = corpus.reading.texts, corpus.reading.vectors
    top = TopScores.of(predictor, corpus.reading, progress)
    rejected = ~top.accepted(predictor.threshold)
    doubtful = np.flatnonzero(log_odds(top.score) < log_odds(np.array(predictor.threshold)) + BARELY_ACCEPTED)
    unlabelled = np.array([row for row in doubtful.tolist() if fold(texts[row]) not in predictor.taught], np.intp)
    readable = [row for row in unlabelled.tolist() if predictor.model.can_read(texts[row])]
    searched = np.array(readable[:MOST_CLUSTERED], np.intp)
    intents = unit(group_sums(*example_vectors(project, predictor.model), len(predictor.intents)))
    groups = [searched[members] for members in clusters(vectors[searched], intents, progress)]
    groups = [rows for rows in groups if rejected[rows].mean() >= LEAST_REJECTED]
    groups.sort(key=lambda rows: -corpus.counts[rows].sum())
    progress.step("Naming", 0, 0)
    namer, candidates = Namer(texts, predictor.intents), []
    unwanted = [(set(lines), _centroid(predictor.read(lines).vectors)) for lines in dismissed]
    for rows in groups:
        lines, centroid = tuple(texts[row] for row in rows.tolist()), _centroid(vectors[rows])
        if any(centroid @ at >= SAME_TOPIC or 2 * len(old.intersection(lines)) > len(lines) for old, at in unwanted):
            continue
        best, count = Counter(top.best[rows].tolist()).most_common(1)[0]
        close = count > 0.6 * len(rows) and np.median(top.score[rows]) > predictor.threshold / 2
        near = predictor.intents[best] if close else None
        candidates.append(Candidate(namer.name(lines), int(corpus.counts[rows].sum()), lines, near))
    hidden = len(groups) - len(candidates)
    return Discovery(int(rejected[unlabelled].sum()), int(rejected[searched].sum()), candidates, hidden)


def _centroid(vectors: Vectors) -> Vectors:
    return unit(vectors.sum(axis=0))
