"""How well, and how fast, a model does on a project: what the choice between models rests on."""

import time
from dataclasses import dataclass
from math import ceil

from engine.classifier.fit import fit
from engine.evaluation.crossval import cross_validate
from engine.models.model import Model
from engine.progress import SILENT, Progress
from engine.project.project import Project

TIMED_TEXTS = 128


@dataclass(frozen=True)
class Trial:
    """Each figure is None where the project has too few examples for it."""

    accuracy: float | None
    eer: float | None
    texts_per_second: float | None


def try_model(project: Project, model: Model, progress: Progress = SILENT) -> Trial:
    texts = list(dict.fromkeys(row.text for row in project.rows()))
    if not texts:
        return Trial(None, None, None)
    predictor = fit(project, model, progress)
    outcomes = cross_validate(project, predictor, progress).outcomes
    sample = texts[:: max(1, len(texts) // TIMED_TEXTS)][:TIMED_TEXTS]
    rounds = ceil(TIMED_TEXTS / len(sample))  # Within one call, a repeated text is read only once.
    predictor.predict(sample[0])  # The fit may have found every vector in the cache, and left the network unloaded.
    progress.step("Timing", 0, 1)
    start = time.perf_counter()
    for _ in range(rounds):
        predictor.predict_many(sample)
    return Trial(outcomes.accuracy, outcomes.eer, rounds * len(sample) / (time.perf_counter() - start))
