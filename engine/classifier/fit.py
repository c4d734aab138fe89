"""From a project to its predictor."""

from collections import Counter
from functools import lru_cache
from itertools import chain

from engine.classifier.predictor import AUTO_THRESHOLD, Predictor, as_read
from engine.classifier.solve import fit_head
from engine.classifier.spelling import Speller, words
from engine.classifier.support import Support
from engine.models.cache import encode_cached
from engine.models.model import Model
from engine.progress import SILENT, Progress
from engine.project.project import Project
from engine.text import fold


# An edit changes one intent, so the work on each intent's texts is remembered.
@lru_cache(maxsize=4096)
def _as_read(texts: tuple[str, ...], model: Model) -> list[str]:
    return [as_read(text, model) for text in texts]


@lru_cache(maxsize=4096)
def _words(texts: tuple[str, ...]) -> list[str]:
    return words(" ".join(texts))


@lru_cache(maxsize=4096)
def _folded(texts: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(fold, texts))


def _taught(project: Project, intents: tuple[str, ...]) -> dict[str, int]:
    """The texts that have one label. Where labels conflict, the fit decides."""
    examples = {intent.name: intent.examples for intent in project.intents}
    taught = dict.fromkeys(_folded(project.out_of_domain), -1)
    conflicts: set[str] = set()
    for label, name in enumerate(intents):
        texts = _folded(examples[name])
        conflicts.update(filter(taught.__contains__, texts))
        taught.update(dict.fromkeys(texts, label))
    for text in conflicts:
        del taught[text]
    return taught


def read_support(project: Project, model: Model) -> Support:
    support = Support.of(project)
    texts = [text for group in support.groups() for text in _as_read(group, model)]
    return Support(support.intents, texts, support.labels)


def fit(project: Project, model: Model, progress: Progress = SILENT) -> Predictor:
    support = read_support(project, model)
    vectors = encode_cached(model, support.texts, progress)
    return Predictor(
        model,
        support.intents,
        fit_head(support, vectors, model.background, project.scoring) if support.intents else None,
        model.card.calibration[project.scoring],
        Speller(dict(Counter(chain.from_iterable(map(_words, support.groups()))))),
        _taught(project, support.intents),
        AUTO_THRESHOLD if project.threshold is None else project.threshold,
    )
