"""What a threshold would do, quickly enough to be measured after every edit."""

from engine.classifier.predictor import Predictor
from engine.evaluation.crossval import generic_cases, held_out_cases
from engine.evaluation.evaluation import outcomes_of
from engine.evaluation.folds import example_folds, until_enough
from engine.evaluation.metrics import Outcomes
from engine.progress import SILENT, Progress
from engine.project.project import Project

ENOUGH_EXAMPLES = 150


def threshold_outcomes(project: Project, predictor: Predictor, progress: Progress = SILENT) -> Outcomes:
    """Of held-out examples, and of generic sentences as out-of-domain text."""
    folds = list(until_enough(example_folds(project), ENOUGH_EXAMPLES))
    own = held_out_cases(project, predictor.model, folds, progress)
    cases = [*(case for case in own if case.label is not None), *generic_cases(predictor, progress)]
    return outcomes_of(cases)
