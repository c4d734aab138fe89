import json
import sys

import pytest

from fewshot_tui.cli import main


@pytest.fixture
def train(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("engine.training.request_detector.sample_bots", lambda use: [])
    (tmp_path / "asked.csv").write_text("text,label\nplease cancel my order,a\nplease send my bill,b\n")
    (tmp_path / "told.csv").write_text("text,label\nThe film was long.,a\nThe book was dull.,b\n")
    return lambda out: main(["train", "detector", "asked.csv", "--documents", "told.csv", "--out", out])


def test_the_weights_are_as_private_as_the_texts_whose_words_they_hold(train, tmp_path):
    (tmp_path / "asked.csv").chmod(0o600)
    assert train("weights.json") == 0
    assert json.loads((tmp_path / "weights.json").read_text())
    assert not (tmp_path / "weights.json").stat().st_mode & 0o077


def test_an_input_is_not_replaced(train, tmp_path):
    assert train("told.csv") == 2 and "film" in (tmp_path / "told.csv").read_text()


def test_without_the_extra_it_says_what_to_install(train, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    assert train("weights.json") == 2 and "train extra" in capsys.readouterr().err
