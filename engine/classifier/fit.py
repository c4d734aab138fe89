"""From a project to its predictor."""

from functools import lru_cache

from engine.classifier.predictor import AUTO_THRESHOLD, Predictor, as_read
from engine.classifier.solve import fit_head
from engine.classifier.spelling import Speller
from engine.classifier.support import Support
from engine.models.cache import encode_cached
from engine.models.model import Model
from engine.progress import SILENT, Progress
from engine.project.project import Project
from engine.text import fold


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
    return Support(support.intents, [as_read(text, model) for text in support.texts], support.labels)


def fit(project: Project, model: Model, progress: Progress = SILENT) -> Predictor:
    support = read_support(project, model)
    vectors = encode_cached(model, support.texts, progress)
    return Predictor(
        model,
        support.intents,
        fit_head(support, vectors, model.background, project.scoring) if support.intents else None,
        model.card.calibration[project.scoring],
        Speller.of(support.texts),
        _taught(project, support.intents),
        AUTO_THRESHOLD if project.threshold is None else project.threshold,
    )
