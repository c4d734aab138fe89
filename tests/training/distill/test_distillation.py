import signal
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import Cancelled, InputError
from engine.models.model import Model
from engine.progress import Progress
from engine.training.corpus import corpus_of, variant
from engine.training.distill.settings import DEFAULTS
from engine.training.distill.student import Distillation, alignment
from engine.training.encoders.choice import new_encoder
from engine.training.loop import Loop
from fewshot_tui import Classifier
from fewshot_tui.cli import main
from tests.small_bots import SPLITS, TASKS

SETTINGS = replace(DEFAULTS["transformer"], steps=8, batch=48, learning_rate=5e-3, dimensions=64)
CORPUS = [row.text for task in TASKS for row in task.rows]


@pytest.fixture(autouse=True)
def one_sample_bot(monkeypatch):
    monkeypatch.setattr("engine.training.corpus.sample_bots", lambda _: SPLITS[:1])


@pytest.fixture
def start(tiny_transformer, tiny_model):
    def start(encoder="transformer", settings=SETTINGS, teacher=None):
        student = new_encoder(encoder, str(tiny_transformer), settings)
        run = Distillation(student, teacher or Model(tiny_model), CORPUS, [], settings)
        run.prepare()
        return run

    return start


@pytest.mark.parametrize("encoder", ["transformer", "cnn"])
def test_the_student_comes_to_relate_texts_as_a_wider_teacher_does(start, encoder, monkeypatch):
    monkeypatch.setattr("engine.training.corpus.READ_TOGETHER", 64)
    monkeypatch.setattr("engine.training.distill.student.ALIGNED_ON", 200)
    run = start(encoder, replace(SETTINGS, steps=300))

    def disagreement():
        own, taught = (network.encode(CORPUS) for network in (run.encoder, run.teacher))
        return np.abs(own @ own.T - taught @ taught.T).mean()

    before = disagreement()
    run.run()
    assert disagreement() < before / 2


def test_a_resumed_run_ends_where_an_unbroken_one_does_and_only_with_its_teacher(start, tiny_model, tmp_path):
    whole, broken, resumed = (start() for _ in range(3))
    whole.run()
    with pytest.raises(Cancelled):
        broken.run(tmp_path / "checkpoint", Progress(cancelled=lambda: broken.status.step == 4))
    resumed.resume(tmp_path / "checkpoint")
    assert resumed.run() == whole.status
    assert all(map(torch.equal, resumed.weights, whole.weights))

    other = Model(tiny_model)
    other.card = replace(other.card, fingerprint="other")
    with pytest.raises(InputError, match="other settings or data"):
        start(teacher=other).resume(tmp_path / "checkpoint")


@pytest.mark.usefixtures("brief_calibration")
def test_the_command_resumes_and_finishes_without_the_teacher_reading_again(
    training_options, tiny_model, tmp_path, monkeypatch, capsys
):
    def interrupted(run):
        Loop._step(run)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Distillation, "_step", interrupted)
    logs = ["is the pool open", "my dog ate it"]
    (tmp_path / "logs.txt").write_text("\n\n".join(logs))
    command = ["train", "student", str(tiny_model), *training_options, "--corpus", str(tmp_path / "logs.txt")]
    for step in (1, 2):
        assert main([*command, "--batch", "8"]) == 130
        assert f"Stopped at step {step}." in capsys.readouterr().err

    monkeypatch.setattr(Distillation, "prepare", None)
    assert main(command) == 2
    assert "other settings" in capsys.readouterr().err
    assert main([*command, "--batch", "8", "--finish"]) == 0
    assert not (tmp_path / "mine.checkpoint").exists()
    assert f"from tiny on {len(corpus_of(TASKS, [])) + len(logs)} texts" in (tmp_path / "mine/README.md").read_text()
    bot = Classifier.from_examples(TASKS[1].examples, model=tmp_path / "mine")
    assert bot.predict("I can't find my library card today").best == "lost_card"


@settings(max_examples=30)
@given(st.integers(1, 6), st.integers(0, 4), st.integers(0, 4), st.integers(0, 99))
def test_alignment_recovers_vectors_that_were_only_turned(rank, teachers_spare, students_spare, seed):
    random = np.random.default_rng(seed)
    points = random.normal(size=(40, rank))
    teacher, student = (
        points @ np.linalg.qr(random.normal(size=(rank + spare, rank))).Q.T
        for spare in (teachers_spare, students_spare)
    )
    assert teacher @ alignment(teacher, student) == pytest.approx(student, abs=1e-6)


@given(st.lists(st.text(" ab", max_size=9).filter(str.split), min_size=1, max_size=4), st.integers(0, 999))
def test_a_variant_is_never_blank(texts, seed):
    assert variant(texts, np.random.default_rng(seed)).split()


def test_a_corpus_has_the_label_names_and_no_blank_or_repeated_text():
    corpus = corpus_of(TASKS, ["\u200b", "new  text", "new text ", CORPUS[0]])
    assert len(set(corpus)) == len(corpus)
    assert {"lost card", "new text", *CORPUS} <= set(corpus)
    assert all(corpus)
