"""An estimate of a classifier's quality from its own examples.

Every held-out row is scored by a classifier that is fitted afresh without it, so it has a part neither in that
classifier's scores nor in the calibration that its automatic threshold rests on.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from engine.classifier.fit import fit
from engine.classifier.language import language_note
from engine.classifier.predictor import Predictor
from engine.evaluation.evaluation import Case, Evaluation, cases_of, outcomes_of
from engine.evaluation.folds import Fold, example_folds, intent_folds, until_enough
from engine.evaluation.labelled import FEW_ROWS, judge
from engine.evaluation.metrics import Outcomes
from engine.models.generic import generic_sentences
from engine.models.model import Model
from engine.progress import SILENT, Progress
from engine.project.project import Intent, Project, Row
from engine.threads import cores, in_threads

ENOUGH_SIMULATED = 200
"""Each fold costs a fit, so no more intents are held out once there are this many out-of-domain rows."""
GENERIC_RATIO = 0.25
"""Generic sentences for each example of a held-out intent. More made the estimated FAR too kind on validation tasks."""
FEW_INTENTS = 6
MOST_THREADS = 3
"""Folds are fitted side by side, and each holds a fit's memory."""


@lru_cache(maxsize=2)
def _finished_folds(project: Project, model: Model) -> dict[tuple[Row, ...], list[Case]]:
    """By their held-out rows, so that the threshold's panel and the estimate fit each fold only once."""
    return {}


def held_out_cases(project: Project, model: Model, folds: Sequence[Fold], progress: Progress = SILENT) -> list[Case]:
    """The held-out rows of the project's folds, in order."""
    finished = _finished_folds(replace(project, tests=(), threshold=None, ask_floor=None, ask_margin=None), model)
    keys = [tuple(fold.held_out) for fold in folds]

    def report(*_: object) -> None:
        progress.report("Cross-validating", sum(key in finished for key in keys), len(keys))

    def run(fold: Fold) -> list[Case]:
        key, inner = tuple(fold.held_out), Progress(report, progress.cancelled)
        inner.step("", 0, 0)
        if key not in finished:
            finished[key] = cases_of([row.text for row in key], judge(fit(fold.rest, model, inner), key, inner))
        return finished[key]

    return [case for cases in in_threads(run, folds, min(MOST_THREADS, cores())) for case in cases]


def generic_cases(predictor: Predictor, progress: Progress = SILENT) -> list[Case]:
    texts = generic_sentences()
    return cases_of(texts, judge(predictor, [Row(text, None) for text in texts], progress))


def cross_validate(project: Project, predictor: Predictor, progress: Progress = SILENT) -> Evaluation:
    """Out-of-domain text is simulated: near the domain by held-out intents, and far from it by generic sentences."""
    folds = list(example_folds(project))
    if not any(row.label is not None for fold in folds for row in fold.held_out):
        lack = "There is nothing to estimate from yet: an intent needs two examples, so that one can be held out."
        if any(map(_is_only_described, project.intents)):
            lack = (
                "Intents that have only a description work, but leave no example to hold out, so their accuracy "
                "can't be estimated. Measure it on saved tests or on a labelled file."
            )
        return Evaluation("estimate", [], Outcomes([], [], []), (lack,))
    count = sum(len(fold.held_out) for fold in folds)
    folds += until_enough(intent_folds(project), ENOUGH_SIMULATED)
    cases = held_out_cases(project, predictor.model, folds, progress)
    own, near, far = cases[:count], cases[count:], generic_cases(replace(predictor, adapted=None))
    if near:
        far = far[:: math.ceil(len(far) / (GENERIC_RATIO * len(near)))]
    notes = tuple(_caveats(project, predictor.model, own, near))
    if predictor.adapted:
        notes += ("The estimate leaves out the adaptation; saved tests and files include it.",)
    return Evaluation("estimate", [case.text for case in own], outcomes_of([*own, *near, *far]), notes)


def _is_only_described(intent: Intent) -> bool:
    return bool(intent.description) and not intent.examples


def _caveats(project: Project, model: Model, own: list[Case], near: list[Case]) -> Iterator[str]:
    if note := language_note(model, [case.text for case in own if case.label is not None]):
        yield note
    tested = {case.label for case in own} - {None}
    if len(project.intents) == 1:
        yield "With one intent, accuracy cannot be wrong: only FAR and FRR mean anything."
    if not near:
        yield "With no second intent to hold out, only generic sentences stand for out-of-domain text."
    elif len(project.intents) < FEW_INTENTS:
        yield "With few intents, real FAR and EER are often higher."
    if described := sum(map(_is_only_described, project.intents)):
        yield f"Only tests can measure intents that have just a description: {described:,} of {len(project.intents):,}."
    if untested := len(project.intents) - len(tested) - described:
        yield f"Not measured, for lack of two examples: {untested:,} of the {len(project.intents):,} intents."
    if len(own) < FEW_ROWS:
        yield "So few examples give rough figures."
