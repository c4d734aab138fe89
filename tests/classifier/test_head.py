import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.classifier.explain import nearest_examples, word_effects
from engine.classifier.fit import fit
from engine.classifier.head import anchors
from engine.classifier.head.algebra import inverse_factor
from engine.classifier.head.char_ngrams import grams, letter_vectors, rarities
from engine.classifier.head.fit_head import FitCache
from engine.classifier.head.kernel import Kernel
from engine.classifier.head.leave_one_out import held_out_intent_strength, leave_one_out_strength
from engine.classifier.head.support import name_as_text
from engine.classifier.storage import from_bytes, to_bytes
from engine.errors import InputError
from engine.models.model import Model
from engine.project.project import Intent, Project, Row
from engine.vectors import unit
from tests.small_bots import TASKS

ROWS = [row for bot in TASKS for row in bot.rows]
PROBES = ["renew my book", "cancel the appointment", "zebra"]


@pytest.fixture(scope="module")
def model(tiny_model):
    return Model(tiny_model)


def random_vectors(seed, *shape):
    return unit(np.random.default_rng(seed).normal(size=shape).astype(np.float32))


@given(st.integers(1, 130))
def test_the_inverse_factor_inverts(size):
    rows = random_vectors(size, size, 8)
    matrix = rows @ rows.T + 0.1 * np.eye(size, dtype=np.float32)
    factor = inverse_factor(matrix)
    assert np.abs(factor.T @ factor @ matrix - np.eye(size)).max() < 1e-3


def test_left_out_figures_equal_refits_without_the_rows():
    vectors, letters, targets = random_vectors(0, 9, 4), random_vectors(1, 9, 6), np.eye(3, dtype="f").repeat(3, 0)
    vectors = unit(vectors + targets @ np.eye(3, 4, dtype="f") * 2)
    kernel = 0.8 * np.exp(2 * (vectors @ vectors.T - 1)) + 0.2 * letters @ letters.T + 0.1 * np.eye(9)

    def refit(rows):
        rest = np.setdiff1d(range(9), rows)
        return kernel[np.ix_(rows, rest)] @ np.linalg.solve(kernel[np.ix_(rest, rest)], targets[rest])

    factor = Kernel.of(range(9), vectors, letters, None).factor
    weights = factor.T @ factor @ targets
    own = np.array([refit([row])[0, row // 3] for row in range(9)]).reshape(3, 3).mean(axis=1)
    assert leave_one_out_strength(factor, weights, targets) == pytest.approx(own, abs=1e-4)
    best = [np.delete(refit(range(3 * n, 3 * n + 3)), n, axis=1).max(axis=1) for n in range(3)]
    held_out = held_out_intent_strength(factor, weights, [0, 3, 6, 9], lambda rows: np.zeros((len(rows), 3), "f"))
    assert held_out == pytest.approx(np.mean(best) / 2, abs=1e-4)


def test_a_model_without_a_calibration_is_refused(model):
    model = Model(model.folder)
    del model.card.calibration["blend"]
    with pytest.raises(InputError, match="another version"):
        fit(Project.from_rows(ROWS), model)


@given(st.lists(st.integers(1, 900), min_size=1, max_size=6))
def test_anchors_keep_to_the_budget_and_never_mix_labels(sizes):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    anchor_of, found = anchors.anchor_rows(
        random_vectors(0, len(labels), 4), labels, anchors.anchor_quota(np.array(sizes))
    )
    assert len(found) <= anchors.BUDGET
    assert len(set(zip(anchor_of, labels, strict=True))) == len(found)


@given(st.lists(st.text(max_size=12), min_size=1, max_size=5))
def test_a_texts_letters_do_not_depend_on_its_neighbours(texts):
    weights = rarities(grams(texts), len(texts))
    alone = [letter_vectors(grams([text]), weights, 1)[0] for text in texts]
    assert np.allclose(letter_vectors(grams(texts), weights, len(texts)), alone, atol=1e-6)


@given(text=st.text(max_size=30))
def test_any_text_gets_a_ranking_from_0_to_1_that_leads_with_its_score(model, text):
    prediction = fit(Project.from_rows(ROWS), model).predict(text)
    scores = [score for _, score in prediction.ranking]
    assert prediction.ranking[0] == (prediction.best, prediction.score)
    assert 1 >= scores[0] >= scores[-1] >= 0
    assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize("budget", [1100, 40])
def test_the_order_of_examples_changes_nothing(model, monkeypatch, budget):
    monkeypatch.setattr(anchors, "BUDGET", budget)
    mixed = random.Random(0).sample(ROWS, len(ROWS))
    first, second = (fit(Project.from_rows(rows), model).predict_many(PROBES) for rows in (ROWS, mixed))
    assert first == second


@pytest.mark.parametrize("budget", [1100, 40])
@pytest.mark.parametrize("seed", range(3))
def test_a_fit_that_follows_edits_scores_as_a_fresh_one(model, monkeypatch, budget, seed):
    monkeypatch.setattr(anchors, "BUDGET", budget)
    rng, rows, cache, updates = random.Random(seed), list(ROWS), FitCache(), 0
    for step in range(25):
        text, label = rows.pop(rng.randrange(len(rows)))
        labels = [label, rng.choice(ROWS).label, None, f"new {step}"]
        rows += [Row(f"{text} {number}", rng.choice(labels)) for number in range(rng.randrange(3))]
        project = Project.from_rows(rows, scoring="blend" if step % 10 else "prototype")
        updated, fresh = fit(project, model, cache=cache), fit(project, model)
        assert updated.score(updated.read(PROBES)) == pytest.approx(fresh.score(fresh.read(PROBES)), abs=1e-4)
        updates += bool(cache.kernel) and len(cache.kernel.factor) > len(cache.kernel.keys)
    assert updates > 5


def test_deleting_all_the_scatter_leaves_no_rounding_error_to_whiten_by(model):
    texts, cache = tuple(row.text for row in ROWS), FitCache()
    intents = Intent("greet", ("Greet",)), Intent("thanks"), Intent("even", texts[::2]), Intent("odd", texts[1::2])
    for count in (4, 3, 2):
        updated, fresh = (fit(Project(intents[:count]), model, cache=each) for each in (cache, None))
        assert updated.head.whitening == pytest.approx(fresh.head.whitening, abs=1e-4)


def test_the_papers_rule_ranks_by_cosine_to_the_mean(model, base_project):
    predictor = fit(replace(base_project, scoring="prototype"), model)
    reading = predictor.read(["stop my account"])
    means = unit(np.array([model.encode(intent.examples).mean(axis=0) for intent in base_project.intents]))
    bias, slope = predictor.calibration.bias, predictor.calibration.slope
    assert predictor.score(reading) == pytest.approx(1 / (1 + np.exp(-bias - slope * reading.vectors @ means.T)))


def test_a_description_is_evidence(model, base_project):
    def score(description):
        project = replace(base_project, intents=(*base_project.intents, Intent("z", ("zzz",), description)))
        return dict(fit(project, model).predict("weather forecast today").ranking)["z"]

    assert score("the weather forecast") > 0.5 > score("")


def test_a_text_in_two_intents_is_certain_in_neither(model):
    project = Project((Intent("a", ("Good day",)), Intent("b", ("good day ",))))
    assert fit(project, model).predict("good day").score < 1


def test_a_project_with_no_intents_rejects_everything(model):
    prediction = fit(Project(), model).predict("hello")
    assert (prediction.intent, prediction.best, prediction.ranking) == (None, None, ())


def test_a_stored_predictor_predicts_alike(model):
    predictor = fit(Project.from_rows(ROWS), model)
    assert from_bytes(to_bytes(predictor), model).predict_many(PROBES) == predictor.predict_many(PROBES)


def test_explanations_point_at_the_nearest_example_and_the_deciding_word(model, base_project):
    predictor, text = fit(base_project, model), "cancel zebra"
    assert nearest_examples(base_project, model, predictor.read([text]))[0][:2] == ("cancel my order", "cancel")
    effects = {text[start:end]: effect for start, end, effect in word_effects(predictor, text)}
    assert effects["cancel"] > 0 > effects["zebra"]


@pytest.mark.parametrize("name", ["Orders.trackParcel", "ORDERS_TRACK_PARCEL", "orders/track-parcel"])
def test_names_are_read_as_words(name):
    assert name_as_text(name) == "orders track parcel"
