"""An estimate of a classifier's quality from its own examples.

Every held-out row is scored by a classifier that is fitted afresh without it, so it has a part neither in that
classifier's scores nor in the calibration that its automatic threshold rests on.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache

from engine.classifier.fit import fit
from engine.classifier.predictor import Predictor
from engine.evaluation.evaluation import Case, Evaluation, cases_of
from engine.evaluation.folds import FOLDS, Fold, example_folds, intent_folds
from engine.evaluation.labelled import FEW_ROWS, judge
from engine.evaluation.metrics import Outcomes
from engine.models.generic import generic_sentences
from engine.models.model import Model
from engine.progress import SILENT, Progress
from engine.project.project import Project, Row

ENOUGH_SIMULATED = 200
"""Each fold costs a fit, so no more intents are held out once there are this many out-of-domain rows."""
GENERIC_RATIO = 0.25
"""Generic sentences for each example of a held-out intent. More made the estimated FAR too kind on validation tasks."""
FEW_INTENTS = 6


@lru_cache(maxsize=2)
def _finished_folds(project: Project, model: Model) -> dict[tuple[object, int], list[Case]]:
    """Filled by `held_out_cases`, so that the threshold's panel and the estimate fit each fold only once."""
    return {}


def _standing_at(number: int, progress: Progress) -> Progress:
    """Reports the fold's number, whatever stage of the fit it is told of."""
    return Progress(lambda *_: progress.report("Cross-validating", number, FOLDS), progress.cancelled)


def held_out_cases(
    project: Project,
    model: Model,
    split: Callable[[Project], Iterator[Fold]],
    progress: Progress = SILENT,
    enough: float = math.inf,
) -> list[Case]:
    """The held-out rows of each fold in turn, until there are enough."""
    finished = _finished_folds(replace(project, tests=(), threshold=None), model)
    cases: list[Case] = []
    for number, (rest, rows) in enumerate(split(project)):
        step = _standing_at(number, progress)
        step.step("", 0, 0)
        if (split, number) not in finished:
            finished[split, number] = cases_of([row.text for row in rows], judge(fit(rest, model, step), rows, step))
        cases += finished[split, number]
        if len(cases) >= enough:
            break
    return cases


def generic_cases(predictor: Predictor, progress: Progress = SILENT) -> list[Case]:
    texts = generic_sentences()
    return cases_of(texts, judge(predictor, [Row(text, None) for text in texts], progress))


def cross_validate(project: Project, predictor: Predictor, progress: Progress = SILENT) -> Evaluation:
    """Out-of-domain text is simulated: near the domain by held-out intents, and far from it by generic sentences."""
    model, quiet = predictor.model, _standing_at(FOLDS, progress)
    own = held_out_cases(project, model, example_folds, progress)
    if not any(case.label is not None for case in own):
        lack = "There is nothing to estimate from yet: an intent needs two examples, so that one can be held out."
        return Evaluation("estimate", [], Outcomes([], [], []), (lack,))
    near = held_out_cases(project, model, intent_folds, quiet, ENOUGH_SIMULATED)
    far = generic_cases(replace(predictor, adapted=None), quiet)
    if near:
        far = far[:: math.ceil(len(far) / (GENERIC_RATIO * len(near)))]
    _, labels, best, scores = zip(*own, *near, *far, strict=True)
    notes = tuple(_doubts(project, own, near))
    if predictor.adapted:
        notes += ("The estimate leaves out the adaptation; saved tests and files include it.",)
    return Evaluation("estimate", [case.text for case in own], Outcomes(labels, best, scores), notes)


def _doubts(project: Project, own: list[Case], near: list[Case]) -> Iterator[str]:
    tested = {case.label for case in own} - {None}
    if len(project.intents) == 1:
        yield "With one intent, accuracy cannot be wrong: only FAR and FRR mean anything."
    if not near:
        yield "With no second intent to hold out, only generic sentences stand for out-of-domain text."
    elif len(project.intents) < FEW_INTENTS:
        yield "With few intents, real FAR and EER are often higher."
    if untested := len(project.intents) - len(tested):
        yield f"Not measured, for lack of two examples: {untested:,} of the {len(project.intents):,} intents."
    if len(own) < FEW_ROWS:
        yield "So few examples give rough figures."
