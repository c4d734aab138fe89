"""From a project to its predictor."""

from collections import Counter
from dataclasses import replace
from functools import lru_cache
from itertools import chain

import numpy as np

from engine.classifier.head.calibration import Calibration
from engine.classifier.head.fit_head import FitCache, fit_head
from engine.classifier.head.support import Support
from engine.classifier.predictor import Predictor
from engine.classifier.reading.placeholders import with_values
from engine.classifier.reading.reader import Reader, as_read
from engine.classifier.reading.spelling import Speller, words
from engine.classifier.rules import Rules
from engine.classifier.verdict import AUTO_THRESHOLD, DecisionRule
from engine.errors import InputError
from engine.models.cache import encode_cached
from engine.models.model import Model
from engine.progress import SILENT, Progress
from engine.project.project import Project
from engine.text import fold
from engine.vectors import Indices, Vectors

# An edit changes few texts, so the work on each is remembered, for as many as the largest project has.
_remembered = lru_cache(maxsize=1 << 17)
_words, _fold = _remembered(words), _remembered(fold)


@_remembered
def example_as_read(text: str, model: Model) -> str:
    return as_read(with_values(text), model)


def decision_rule(project: Project) -> DecisionRule:
    own = {intent.name: intent.threshold for intent in project.intents if intent.threshold is not None}
    threshold = AUTO_THRESHOLD if project.threshold is None else project.threshold
    return DecisionRule(threshold, project.policy, project.ask_floor, project.ask_margin, own)


def _taught(project: Project, intents: tuple[str, ...]) -> dict[str, int]:
    """The texts that have one label. Where labels conflict, the fit decides."""
    examples = {intent.name: intent.examples for intent in project.intents}
    taught = dict.fromkeys(map(_fold, project.out_of_domain), -1)
    conflicts: set[str] = set()
    for label, name in enumerate(intents):
        texts = set(map(_fold, examples[name]))
        conflicts.update(filter(taught.__contains__, texts))
        taught.update(dict.fromkeys(texts, label))
    for text in conflicts:
        del taught[text]
    return taught


def read_support(project: Project, model: Model) -> Support:
    support = Support.of(project)
    return replace(support, texts=[example_as_read(text, model) for text in support.texts])


def example_vectors(project: Project, model: Model) -> tuple[Vectors, Indices]:
    """The vectors that the intents are fitted on, and each one's place among the predictor's intents."""
    support = read_support(project, model)
    count = int(np.searchsorted(support.labels, len(support.intents)))
    return encode_cached(model, support.texts[:count]), support.labels[:count]


def fit(project: Project, model: Model, progress: Progress = SILENT, cache: FitCache | None = None) -> Predictor:
    regressions = model.card.calibration.get(project.scoring)
    if not regressions:
        raise InputError(f"{model.folder}: was calibrated for another version's scoring; add or train the model again")
    support = read_support(project, model)
    vectors = encode_cached(model, support.texts, progress)
    head = fit_head(support, vectors, model.background, project.scoring, cache) if support.intents else None
    speller = Speller(dict(Counter(chain.from_iterable(map(_words, support.texts)))))
    taught, rule = _taught(project, support.intents), decision_rule(project)
    return Predictor(
        model,
        support.intents,
        head,
        Calibration.of(regressions, head.statistics if head else None),
        Reader(model, speller, [text for text, place in taught.items() if place >= 0]),
        Rules(support.intents, taught),
        rule,
        rule.threshold,
    )
