"""One O-Proto run, or one baseline, scored on the meta-test tasks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch

from benchmarks.papers.runner import Bench
from engine.classifier.fit import fit
from engine.classifier.reading.reader import Encode
from engine.evaluation.metrics import Outcomes
from engine.models.model import Model
from engine.project.project import Project, Row, Scoring
from engine.training.encoders.base import Encoder
from engine.training.encoders.choice import new_encoder
from engine.training.oproto.settings import OProtoSettings
from engine.training.oproto.trainer import OProto
from engine.training.packaging.export import export_model
from engine.training.sampling import shuffled
from engine.training.settings import EncoderName
from engine.training.tasks import Split, Task, by_label, read_splits, read_tasks
from engine.training.validation import split_outcomes

SHOTS = (1, 5, 10, 20, 100)
_DRAWS = 10
_SCORINGS: tuple[Scoring, ...] = ("prototype", "blend")


@dataclass(frozen=True)
class Dataset:
    train: list[Task]
    valid: list[Split]
    test: list[Split]
    """Only tasks with out-of-domain rows, so that all three figures cover the same ones."""


@cache
def read_dataset(folder: Path) -> Dataset:
    test = [split for split in read_splits(folder / "test") if any(row.label is None for row in split.test)]
    return Dataset(read_tasks(folder / "train"), read_splits(folder / "valid"), test)


def columns(tasks: Sequence[Outcomes]) -> list[float]:
    """EER, CER and combined CER in percent, each a mean over the tasks."""
    figures = [(task.eer or 0, task.cer or 0, task.combined_cer or 0) for task in tasks]
    return [round(100 * fmean(column), 2) for column in zip(*figures, strict=True)]


def run_baseline(baseline: Callable[[Split, Bench], Outcomes], dataset: str, bench: Bench) -> dict[str, Any]:
    torch.manual_seed(0)
    return {"test": columns([baseline(split, bench) for split in read_dataset(bench.data / dataset).test])}


def run_oproto(
    name: EncoderName, settings: OProtoSettings, dataset: str, bench: Bench, *, in_project: bool = False
) -> dict[str, Any]:
    """`test` and `valid` are by the paper's inference; `project` is the exported model under our classifier."""
    data = read_dataset(bench.data / dataset)
    encoder = new_encoder(name, bench.base_model, settings).to(bench.device)
    status = OProto(encoder, [data.train], data.valid, replace(settings, steps=bench.steps(settings.steps))).run()
    result: dict[str, Any] = {"steps": status.step, "best_step": status.best_step}
    for part, splits in (("valid", data.valid), ("test", data.test)):
        encode = _encoded(encoder, splits)
        result[part] = columns([split_outcomes(split, encode, "prototype") for split in splits])
        if part == "test" and dataset == "reviews":
            result["shots"] = {shots: _few_shot_eer(splits, shots, encode) for shots in SHOTS}
    if in_project:
        result["project"] = _in_project(encoder, data)
    return result


def _encoded(encoder: Encoder, splits: Sequence[Split]) -> Encode:
    texts = list({row.text: None for split in splits for row in split.train + split.test})
    vectors = dict(zip(texts, encoder.encode(texts), strict=True))
    return lambda texts: np.stack([vectors[text] for text in texts])


def _few_shot_eer(splits: Sequence[Split], shots: int, encode: Encode) -> float:
    random = np.random.default_rng(shots)

    def drawn(split: Split) -> Split:
        examples = by_label(split.train)
        train = [Row(text, label) for label, texts in examples.items() for text in shuffled(texts, random)[:shots]]
        return replace(split, train=train)

    return columns([split_outcomes(drawn(split), encode, "prototype") for split in list(splits) * _DRAWS])[0]


def _in_project(encoder: Encoder, data: Dataset) -> dict[str, list[float]]:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch) / "model"
        export_model(encoder, folder, name="rerun", description="", tasks=data.train, provenance={})
        model = Model(folder)
        return {
            f"{part}-{scoring}": columns([_predicted(model, split, scoring) for split in splits])
            for part, splits in (("valid", data.valid), ("test", data.test))
            for scoring in _SCORINGS
        }


def _predicted(model: Model, split: Split, scoring: Scoring) -> Outcomes:
    predictor = fit(Project.from_rows(split.train, scoring=scoring), model)
    scores = predictor.score(predictor.read([row.text for row in split.test]))
    return Outcomes.from_scores([row.label for row in split.test], predictor.intents, scores)
