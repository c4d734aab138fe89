from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import Cancelled, InputError
from engine.progress import Progress
from engine.training.distillation import Distillation, alignment, corpus_of, variant
from engine.training.encoders.choice import new_encoder
from engine.training.oproto_settings import OProtoSettings
from tests.small_bots import TASKS

SETTINGS = OProtoSettings(student_steps=8, student_batch=48, student_rate=5e-3, dimensions=96, word_dimensions=32)
CORPUS = corpus_of(TASKS, [])


def start(base, settings=SETTINGS, teacher_seed=0):
    teacher = new_encoder("cnn", str(base), replace(settings, seed=teacher_seed))
    run = Distillation(new_encoder("transformer", str(base), settings), teacher, CORPUS, settings)
    run.prepare()
    return run


def test_the_student_comes_to_relate_texts_as_a_wider_teacher_does(tiny_transformer, monkeypatch):
    monkeypatch.setattr("engine.training.distillation.ALIGNED_ON", 200)
    run = start(tiny_transformer, replace(SETTINGS, student_steps=150))

    def disagreement():
        own, taught = (encoder.encode(CORPUS) for encoder in (run.encoder, run.teacher))
        return np.abs(own @ own.T - taught @ taught.T).mean()

    before = disagreement()
    run.run()
    assert disagreement() < before / 3


def test_a_resumed_run_ends_where_an_unbroken_one_does_and_only_with_its_teacher(tiny_transformer, tmp_path):
    whole, broken, resumed = (start(tiny_transformer) for _ in range(3))
    whole.run()
    with pytest.raises(Cancelled):
        broken.run(tmp_path / "checkpoint", Progress(cancelled=lambda: broken.standing.step == 4))
    resumed.resume(tmp_path / "checkpoint")
    assert resumed.run() == whole.standing
    assert all(map(torch.equal, resumed.weights, whole.weights))
    with pytest.raises(InputError, match="other settings or data"):
        start(tiny_transformer, teacher_seed=1).resume(tmp_path / "checkpoint")


@settings(max_examples=30)
@given(st.integers(1, 6), st.integers(0, 4), st.integers(0, 4), st.integers(0, 99))
def test_alignment_recovers_vectors_that_were_only_turned(rank, teachers_spare, students_spare, seed):
    random = np.random.default_rng(seed)
    points = random.normal(size=(40, rank))
    teacher, student = (
        torch.from_numpy(points @ np.linalg.qr(random.normal(size=(rank + spare, rank))).Q.T)
        for spare in (teachers_spare, students_spare)
    )
    assert torch.allclose(teacher @ alignment(teacher, student), student, atol=1e-6)


@given(st.lists(st.text(" \tab\u200b\u3000"), max_size=4), st.integers(0, 999))
def test_no_text_of_a_corpus_is_blank_or_repeated_and_neither_is_a_variant_blank(texts, seed):
    corpus = corpus_of([], [*texts, "a", "a "])
    assert len(set(corpus)) == len(corpus)
    assert all(text.split() for text in [*corpus, variant(corpus, np.random.default_rng(seed))])
