from itertools import count
from types import SimpleNamespace

from engine.classifier.predictor import Predictor
from engine.evaluation import model_comparison
from engine.models.model import Model


def test_the_speed_counts_only_texts_that_were_read(base_project, tiny_model, monkeypatch):
    """`predict_many` reads a repeated text once, and a small project has to repeat its texts."""
    read, ticks = [], count()
    monkeypatch.setattr(model_comparison, "time", SimpleNamespace(perf_counter=lambda: next(ticks)))
    monkeypatch.setattr(Predictor, "predict_many", lambda _, texts: read.extend(set(texts)))
    trial = model_comparison.try_model(base_project, Model(tiny_model))
    assert trial.texts_per_second == len(read) >= model_comparison.TIMED_TEXTS
