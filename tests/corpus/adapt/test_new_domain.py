"""On the real model and the shipped settings: the sentiment demo, from restaurants to electronics."""

import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import fewshot_tui.demo
from engine.api import build
from engine.classifier import storage
from engine.corpus.adapt import store
from engine.corpus.adapt.guard import Search
from engine.corpus.adapt.pipeline import adapt, is_far
from engine.corpus.corpus import Corpus
from engine.evaluation.labelled import judge
from engine.models.generic import generic_sentences
from engine.project import edits
from engine.project.file import read_project
from engine.project.project import Row
from fewshot_tui.cli import main

DEMO = Path(fewshot_tui.demo.__file__).parent
PROJECT = read_project(DEMO / "reviews.toml")
LINES = (DEMO / "reviews-logs.txt").read_text("utf-8").splitlines()
LABELS = ["positive", "negative"] * (len(LINES) // 2)
"""The corpus takes turns."""
CORPUS, UNSEEN = LINES[:100], LINES[100:]


@pytest.fixture(scope="module")
def plain(session_cache):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FEWSHOT_CACHE_DIR", str(session_cache))
        yield build(PROJECT)


@pytest.fixture(scope="module")
def trained(plain):
    steps = []
    return adapt(PROJECT, plain, Corpus.read(CORPUS, plain), new_domain=True, on_alignment=steps.append), steps


def share_right(predictor, field="intent"):
    found = predictor.predict_many(LINES)
    return np.mean([getattr(each, field) == label for each, label in zip(found, LABELS, strict=True)])


def share_accepted(predictor, texts):
    return np.mean([each.intent is not None for each in predictor.predict_many(texts)])


def test_the_new_domain_is_accepted_the_old_keeps_working_and_unrelated_text_stays_out(plain, trained):
    adapted = trained[0].adaptation.apply(PROJECT, plain)
    assert is_far(PROJECT, plain, Corpus.read(CORPUS, plain))
    assert share_accepted(adapted, UNSEEN) >= 0.85
    assert share_right(adapted) >= max(0.8, share_right(plain) + 0.1)
    assert [each.intent for each in adapted.predict_many(t.text for t in PROJECT.tests)] == [
        t.label for t in PROJECT.tests
    ]
    unrelated = [*generic_sentences(), *(DEMO / "shop-logs.txt").read_text("utf-8").splitlines()[:60]]
    assert share_accepted(adapted, unrelated) <= share_accepted(plain, unrelated) + 0.1


def test_dba_brings_the_domains_together(trained):
    report, steps = trained
    assert [(stage.name, stage.kept) for stage in report.stages] == [
        ("Boundary", True),
        ("DBA", True),
        ("Pseudo-labels", True),
    ]
    assert len(steps) > 10 and steps[-1].distance < steps[0].distance / 3


def test_without_torch_the_other_stages_run_and_dba_says_what_it_needs(plain, monkeypatch):
    monkeypatch.setitem(sys.modules, "engine.training.dba.adapter", None)
    report = adapt(PROJECT, plain, Corpus.read(CORPUS, plain), new_domain=True)
    assert [stage.name for stage in report.stages if stage.kept] == ["Boundary", "Centring", "Pseudo-labels"]
    assert "[train]" in report.stages[1].reason
    assert share_right(report.adaptation.apply(PROJECT, plain)) >= 0.8


def test_it_survives_a_rename_a_third_label_and_an_export(trained):
    project = edits.rename_intent(PROJECT, "positive", "good")
    questions = ["Does this speaker come with a charger?", "Which cable does the monitor need?"]
    for edited in (project, edits.add_examples(edits.add_intent(project, "question"), "question", questions)):
        adapted = trained[0].adaptation.apply(edited, build(edited))
        copy = storage.from_bytes(storage.to_bytes(adapted), adapted.model)
        assert copy.predict("A superb phone with a brilliant screen").intent == "good"
    assert copy.predict("Does the speaker come with its charger?").intent == "question"


def test_a_counter_example_holds_near_itself_and_leaves_the_rest_of_the_domain(trained):
    project = edits.teach(PROJECT, "The smart fridge keeps ordering milk by itself", None)
    adapted = trained[0].adaptation.apply(project, build(project))
    assert adapted.predict("My smart fridge keeps ordering milk on its own").verdict == "reject"
    assert share_accepted(adapted, UNSEEN) >= 0.75


def test_the_command_keeps_it_and_another_model_gets_it_rebuilt_without_dba(tmp_path, capsys):
    path, logs = shutil.copy(DEMO / "reviews.toml", tmp_path / "reviews.toml"), str(DEMO / "reviews-logs.txt")
    assert main(["adapt", str(path), logs]) == 0
    assert "--new-domain" in capsys.readouterr().out.splitlines()[0]
    assert main(["adapt", str(path), logs, "--new-domain", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert {"name": "DBA", "kept": True}.items() <= printed["stages"][1].items()
    assert share_accepted(build(PROJECT, path), LINES) == pytest.approx(printed["accepted"]["after"], abs=0.01)
    fast = replace(PROJECT, model="intents-en-fast")
    assert share_accepted(build(fast, path), LINES) >= 0.8
    assert not store.load(path, fast, build(fast)).stages[1].kept


@pytest.mark.parametrize(("rare", "one_in"), [("negative", 4), ("positive", 4), ("negative", 9), ("positive", 9)])
def test_a_rare_label_stays_rare_and_accuracy_holds(plain, rare, one_in):
    rows = [
        Row(*row) for at, row in enumerate(zip(LINES, LABELS, strict=True)) if row[1] != rare or at // 2 % one_in == 0
    ]
    texts = [row.text for row in rows]
    adapted = adapt(PROJECT, plain, Corpus.read(texts, plain), new_domain=True).adaptation.apply(PROJECT, plain)
    assert judge(adapted, rows).accuracy >= judge(plain, rows).accuracy - 0.02
    assert np.mean([each.intent == rare for each in adapted.predict_many(texts)]) < 0.35


def test_no_mapping_is_kept_without_the_self_training_that_places_its_boundaries(plain, monkeypatch):
    attempt = Search.attempt
    monkeypatch.setattr(
        Search, "attempt", lambda self, state: (None, "worse") if state.pseudo_label_weight else attempt(self, state)
    )
    made = adapt(PROJECT, plain, Corpus.read(CORPUS, plain), new_domain=True, rebuilding=True).adaptation
    assert [stage.name for stage in made.stages if stage.kept] == ["Boundary"] and made.mapping is None
