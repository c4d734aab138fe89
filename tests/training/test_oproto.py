import json
import signal
from dataclasses import replace

import numpy as np
import pytest
import torch

from engine.errors import Cancelled, InputError
from engine.models.lookup import installed_models
from engine.progress import Progress
from engine.training.distillation import Distillation
from engine.training.encoders.choice import new_encoder
from engine.training.episodes import draw_split
from engine.training.loop import Loop
from engine.training.oproto import OProto
from engine.training.oproto_settings import OProtoSettings
from engine.training.validation import merit
from fewshot_tui import Classifier
from fewshot_tui.cli import main
from tests.small_bots import TASKS

SPLITS = [draw_split(task, 2, 4, np.random.default_rng(0)) for task in TASKS]
SETTINGS = OProtoSettings(steps=8, learning_rate=3e-3, support=2, validate_every=3, train_words=True)


def start(base, settings=SETTINGS, valid=SPLITS):
    return OProto(new_encoder("transformer", str(base), settings), TASKS, valid, settings)


def same_weights(first, second):
    return all(map(torch.equal, first.weights, second.weights))


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row._asdict()) + "\n" for row in rows))


@pytest.fixture
def command(tmp_path, tiny_transformer):
    for task, split in zip(TASKS, SPLITS, strict=True):
        write_rows(tmp_path / "tasks" / f"{task.name}.jsonl", task.rows)
        write_rows(tmp_path / "valid" / task.name / "train.jsonl", split.train)
        write_rows(tmp_path / "valid" / task.name / "test.jsonl", split.test)
    paths = [tmp_path / "tasks", "--out", tmp_path / "mine", "--valid", tmp_path / "valid", "--base", tiny_transformer]
    return ["train", "oproto", *map(str, paths), "--steps", "6", "--device", "cpu"]


def test_training_learns_and_keeps_the_step_that_validated_best(tiny_transformer):
    run = start(tiny_transformer, replace(SETTINGS, steps=60, validate_every=20))
    before = merit(SPLITS, run.encoder.encode, "blend")
    standing = run.run()
    assert standing.best_merit > before + 0.2
    assert merit(SPLITS, run.encoder.encode, "blend") == standing.best_merit


def test_a_resumed_run_ends_where_an_unbroken_one_does(tiny_transformer, tmp_path):
    whole, broken, resumed = (start(tiny_transformer) for _ in range(3))
    whole.run()
    with pytest.raises(Cancelled):
        broken.run(tmp_path / "checkpoint", Progress(cancelled=lambda: broken.standing.step == 4))
    resumed.resume(tmp_path / "checkpoint")
    assert resumed.standing.step == 4
    assert resumed.run() == whole.standing
    assert same_weights(resumed, whole)

    other = start(tiny_transformer, replace(SETTINGS, seed=1))
    with pytest.raises(InputError, match="other settings"):
        other.resume(tmp_path / "checkpoint")
    other.run()
    assert not same_weights(other, whole)


def test_training_stops_early_without_a_gain(tiny_transformer, monkeypatch):
    merits = iter([0.5, 0.7, 0.6, 0.6, 0.9])
    monkeypatch.setattr("engine.training.loop.merit", lambda *_: next(merits))
    standing = start(tiny_transformer, replace(SETTINGS, validate_every=1, patience=2)).run()
    assert (standing.step, standing.best_step) == (4, 2)


@pytest.mark.usefixtures("brief_calibration")
def test_ctrl_c_leaves_a_checkpoint_that_becomes_a_model(command, tmp_path, monkeypatch, capsys):
    step = OProto._step

    def interrupted(run):
        step(run)
        if run.standing.step == 2:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(OProto, "_step", interrupted)
    assert main(command) == 130
    assert "Training stopped at step 2" in capsys.readouterr().err
    assert not (tmp_path / "mine").exists()

    assert main([*command, "--finish"]) == 0
    assert not (tmp_path / "mine.checkpoint").exists()
    assert "mine" in [model.card.name for model in installed_models()]
    bot = Classifier.from_examples(TASKS[1].examples, model=tmp_path / "mine")
    assert bot.predict("I can't find my library card today").best == "lost_card"


@pytest.mark.usefixtures("brief_calibration")
def test_ctrl_c_while_distilling_keeps_both_runs(command, tiny_transformer, tmp_path, monkeypatch, capsys):
    def interrupted(run):
        Loop._step(run)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Distillation, "_step", interrupted)
    monkeypatch.setattr("engine.training.bots.sample_bots", lambda _: SPLITS[:1])
    (tmp_path / "logs.txt").write_text("is the pool open\n\nmy card is lost\n")
    command += ["--student", str(tiny_transformer), "--corpus", str(tmp_path / "logs.txt"), "--student-batch", "8"]
    for step in (1, 2):
        assert main(command) == 130
        assert f"Distilling stopped at step {step}." in capsys.readouterr().err

    monkeypatch.delattr(Distillation, "prepare")
    assert main([*command, "--finish"]) == 0
    assert not list(tmp_path.glob("*checkpoint"))
    texts = 2 + len(SPLITS[0].pooled().rows)
    assert f"tiny-bert, 2 steps, {texts:,} unlabeled texts" in (tmp_path / "mine" / "README.md").read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--m1", "2"], "--m1 is 2.0"),
        (["--finish"], "no such checkpoint"),
        (["--device", "abacus"], "no such device"),
        (["--corpus", "logs.txt"], "--student"),
        (["--student", "x", "--corpus", "gone.txt"], "gone.txt"),
    ],
)
def test_bad_options_are_refused_in_one_line(command, capsys, options, cause):
    assert main([*command, *options]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_a_folder_in_use_is_left_alone(command, tmp_path, capsys):
    write_rows(tmp_path / "mine" / "precious.jsonl", TASKS[0].rows)
    assert main(command) == 2
    assert "not an empty folder" in capsys.readouterr().err
    assert [path.name for path in (tmp_path / "mine").iterdir()] == ["precious.jsonl"]
