"""What a corpus holds, and how far that lets an adaptation go."""

from dataclasses import dataclass, replace

import numpy as np

from engine.classifier.fit import example_vectors
from engine.classifier.predictor import Predictor
from engine.classifier.verdict import AUTO_THRESHOLD
from engine.corpus.corpus import Corpus
from engine.corpus.scores import TopScores
from engine.project.project import Project
from engine.text import quoted
from engine.vectors import Vectors

FEWEST_LINES = 30
FEWEST_IN_DOMAIN = 15
LEAST_SHARE = 0.15
"""About this share of off-topic text gets past the threshold, so no more than that shows nothing in domain…"""
SURE, ENOUGH_SURE = 0.95, 100
"""…unless this many lines score this high."""
FAR_DISTANCE, FAR_SHARE = 0.22, 0.3
"""A corpus may be a new domain from this distance on, or if less than this share of it is accepted."""
ONE_INTENT = 0.7
FULL_EVIDENCE = 0.6
COVERED_AT = 3
DENSE_AT = 300
"""Among fewer lines, even a text's nearest ones are often on other topics."""


def domain_distance(first: Vectors, second: Vectors) -> float:
    """Between the two means, less what sampling alone explains: the unbiased linear MMD."""
    noise = sum(float(each.var(axis=0).sum()) / max(1, len(each) - 1) for each in (first, second))
    return max(0.0, float(np.square(first.mean(axis=0) - second.mean(axis=0)).sum()) - noise) ** 0.5


@dataclass(frozen=True)
class Coverage:
    summary: str
    """A sentence on what the corpus holds."""
    obstacle: str = ""
    """Why there is nothing to learn from it, if so."""
    off_topic: str = ""
    """Why there is nothing to learn from it as logs of the same domain, if so."""
    far: bool = False
    """Whether it may be a new domain."""
    density: float = 0.0
    """From 0 to 1: how well the lines cover the intents."""
    evidence: float = 0.0
    """From 0 to 1: how much they add to the examples."""
    scarcity: str = ""
    """Why they are too few to learn from, beside the examples, if so."""

    @classmethod
    def of(cls, corpus: Corpus, top: TopScores, project: Project, predictor: Predictor) -> "Coverage":
        intents = predictor.intents
        if not intents:
            return cls(f"{corpus.description}.", "The project has no intents yet. Discover some in the corpus first.")
        sizes = np.bincount(top.best[top.accepted(AUTO_THRESHOLD)], minlength=len(intents))
        inside, largest = int(sizes.sum()), int(sizes.argmax())
        summary = (
            f"{corpus.description}. Above the threshold: {inside:,} ({inside / len(corpus):.0%}), "
            f"over {np.count_nonzero(sizes):,} of {len(intents):,} intents."
        )
        if corpus.distinct == 1 and corpus.total > 1:
            return cls(summary, "The corpus is one line repeated. Give messages that differ.")
        if len(corpus) < FEWEST_LINES:
            return cls(summary, f"The corpus is too small: adapting takes at least {FEWEST_LINES} distinct lines.")
        distance = domain_distance(example_vectors(project, predictor.model)[0], corpus.reading.vectors)
        broad = predictor.calibration.broad > 0.5  # A bot's logs are far from its examples whenever one intent leads.
        found = cls(summary, far=inside < FAR_SHARE * len(corpus) or (broad and distance >= FAR_DISTANCE))
        sure = np.count_nonzero(top.score >= SURE)
        if inside < FEWEST_IN_DOMAIN or (inside < LEAST_SHARE * len(corpus) and sure < ENOUGH_SURE):
            why = "The corpus is almost wholly off-topic: too few lines are near any intent."
            return replace(found, off_topic=why, far=True)
        if len(intents) > 1 and sizes[largest] >= max(ONE_INTENT, 1 - 0.2 / (len(intents) - 1)) * inside:
            return replace(
                found,
                off_topic=f"The corpus is about one intent: {sizes[largest] / inside:.0%} of its in-domain lines are "
                f"{quoted(intents[largest])}. Adapting would favour it over the others.",
            )
        examples = {intent.name: len(intent.examples) for intent in project.intents}
        known = np.array([examples[name] + 1 for name in intents])
        density, evidence = (
            min(1.0, float(np.mean(sizes / (sizes + against))) / FULL_EVIDENCE) for against in (COVERED_AT, known)
        )
        if len(intents) > 1 and sizes[largest] > inside / 2:
            summary += f" Most are {quoted(intents[largest])}."
        scarcity = ""
        if inside < (total := sum(examples.values())):
            scarcity = f"fewer lines in domain ({inside:,}) than examples ({total:,})"
        density *= min(1.0, len(corpus) / DENSE_AT)
        return replace(found, summary=summary, density=density, evidence=evidence, scarcity=scarcity)
