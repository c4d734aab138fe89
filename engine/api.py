"""How every interface gets a predictor, and the public Python API."""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from engine.classifier.fit import fit
from engine.classifier.head.fit_head import FitCache
from engine.classifier.language import model_for
from engine.classifier.prediction import Prediction
from engine.classifier.predictor import Predictor
from engine.classifier.reading.outline import LONGEST_PLAIN
from engine.corpus.adapt.location import adaptation_file
from engine.errors import InputError
from engine.models.lookup import find_model
from engine.models.model import Model
from engine.progress import SILENT, Progress
from engine.project import edits
from engine.project.file import read_project
from engine.project.limits import check_size
from engine.project.project import Intent, Policy, Project
from engine.text import fold
from engine.threads import one_blas_thread


def build(
    project: Project,
    path: Path | None = None,
    progress: Progress = SILENT,
    *,
    adapted: bool = True,
    caches: dict[Model, FitCache] | None = None,
) -> Predictor:
    """`path` is the project's file, beside which its model folder and its adaptation may lie.

    Whoever builds again after each edit passes the same `caches` each time, empty at first.
    """
    model = find_model(project.model, path)
    if caches and model not in caches:
        caches.clear()
    predictor = fit(project, model, progress, None if caches is None else caches.setdefault(model, FitCache()))
    if adapted and path and adaptation_file(path).exists():
        from engine.corpus.adapt.store import with_stored_adaptation

        return with_stored_adaptation(path, project, predictor, progress)
    return predictor


def _listed(texts: Iterable[str], what: str) -> list[str]:
    """A string is iterable too, and would silently be taken for one text a letter."""
    listed = [] if isinstance(texts, str) else list(texts)
    if isinstance(texts, str) or not all(isinstance(text, str) for text in listed):
        raise TypeError(f"{what} must be a list of strings")
    return listed


def _cores_for_the_encoder(texts: list[str]) -> AbstractContextManager[None]:
    """Setting the limit would be a tenth of the time that one short text takes."""
    return nullcontext() if len(texts) == 1 and len(texts[0]) <= LONGEST_PLAIN else one_blas_thread()


def _intent(name: str, examples: Iterable[str], description: str, threshold: float | None) -> Intent:
    if not isinstance(description, str):
        raise TypeError(f"the description of {name!r} must be a string")
    alone = edits.add_intent(Project(), name, description)
    alone = edits.set_intent_threshold(alone, alone.intents[0].name, threshold)
    texts = _listed(examples, f"the examples of {name!r}")
    return (edits.add_examples(alone, alone.intents[0].name, texts) if texts else alone).intents[0]


@dataclass(frozen=True, repr=False)
class Classifier:
    """An intent classifier. It is thread-safe, and can be sent to worker processes."""

    predictor: Predictor

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Classifier":
        return cls(build(read_project(Path(path)), Path(path)))

    @classmethod
    def from_examples(
        cls,
        examples: Mapping[str, Iterable[str]] | None = None,
        *,
        descriptions: Mapping[str, str] | None = None,
        out_of_domain: Iterable[str] = (),
        model: str | PathLike[str] | None = None,
        threshold: float | None = None,
        intent_thresholds: Mapping[str, float] | None = None,
        policy: Policy = "ask",
    ) -> "Classifier":
        """An intent has `examples`, a description, or both. The model follows their language, unless it is given."""
        examples, descriptions, own = examples or {}, descriptions or {}, intent_thresholds or {}
        names = dict.fromkeys([*_listed(examples, "the intents' names"), *_listed(descriptions, "the intents' names")])
        if not names:
            raise InputError("a classifier needs at least one intent")
        if unknown := own.keys() - names:
            raise InputError(f"intent_thresholds names {min(unknown)!r}, which is no intent")
        intents = tuple(
            _intent(name, examples.get(name, ()), descriptions.get(name, ""), own.get(name)) for name in names
        )
        if len({fold(intent.name) for intent in intents}) < len(intents):
            raise InputError("two intents' names differ only in case or spacing; rename one, or merge the two")
        model = model or model_for([text for intent in intents for text in intent.texts])
        project = check_size(Project(intents, model=str(model)))
        project = edits.set_threshold(edits.set_policy(project, policy), threshold)
        if counter_examples := _listed(out_of_domain, "out_of_domain"):
            project = edits.add_examples(project, None, counter_examples)
        return cls(build(project))

    @property
    def intents(self) -> tuple[str, ...]:
        return self.predictor.intents

    @property
    def threshold(self) -> float:
        return self.predictor.threshold

    def predict(self, text: str) -> Prediction:
        if not isinstance(text, str):
            raise TypeError("predict takes one string; predict_many takes a list")
        with _cores_for_the_encoder([text]):
            return self.predictor.predict(text)

    def predict_many(self, texts: Iterable[str]) -> list[Prediction]:
        listed = _listed(texts, "the texts to predict")
        with _cores_for_the_encoder(listed):
            return self.predictor.predict_many(listed)

    def __repr__(self) -> str:
        return f"<Classifier of {len(self.intents)} intents on {self.predictor.model.card.name}>"
