import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.classifier.adapted import PARAPHRASE, smoothed
from engine.corpus.adapt.class_shares import bias_for_shares, estimated_sizes, new_domain_shares, sinkhorn_balance
from engine.corpus.adapt.coverage import domain_distance
from engine.corpus.adapt.pseudo_labels import MANY_CLASSES, Regression
from engine.corpus.adapt.same_domain import neighbours, smoothing_bias
from engine.vectors import unit


def one_hot(*sizes):
    return np.eye(len(sizes), dtype=np.float32)[np.repeat(np.arange(len(sizes)), sizes)]


def test_a_slight_imbalance_is_put_down_to_mistakes_and_a_great_one_is_believed():
    even, skewed = one_hot(25, 20, 15), one_hot(400, 20, 1)
    assert estimated_sizes(even, np.ones(60)) == pytest.approx([21, 21, 21])
    assert estimated_sizes(skewed, np.ones(421)) == pytest.approx([401, 21, 2], rel=0.2)


def test_balancing_moves_doubtful_lines_and_leaves_sure_ones():
    labels = np.array([[0.999, 0.001]] * 10 + [[0.6, 0.4]] * 10, np.float32)
    held = sinkhorn_balance(np.array([11, 11], np.float32), labels, np.ones(20, np.float32))
    assert held.argmax(axis=1).tolist() == [0] * 10 + [1] * 10


@given(st.floats(-12, 12), st.integers(0, 99))
def test_only_paraphrases_raise_a_score(own, seed):
    draw = np.random.default_rng(seed)
    graph = np.arange(9)[None], draw.uniform(0, PARAPHRASE[0], (1, 9))
    assert smoothed(np.array([own]), graph, draw.uniform(-6, 6, 9), 1.0) <= own


@pytest.mark.parametrize(("similarity", "odds", "moved"), [(0.9, 4, 1), (0.5, -4, -1), (0.2, -4, 0)])
def test_like_lines_draw_a_score_toward_theirs(similarity, odds, moved):
    graph = np.arange(9)[None], np.array([[similarity] * 8 + [0]])
    assert np.sign(smoothed(np.zeros(1), graph, np.full(9, odds), 1.0)) == moved


def test_the_bias_gives_back_what_near_copies_take_from_each_other():
    draw = np.random.default_rng(0)
    vectors = unit(np.repeat(draw.normal(size=(60, 32)), 8, axis=0) + draw.normal(0, 0.2, (480, 32))).astype(np.float32)
    graph, odds = neighbours(vectors), np.repeat(np.linspace(-3, 3, 60), 8).astype(np.float32)
    lowered = smoothed(odds, graph, odds, 1.0)
    assert np.mean(lowered >= 0) < 0.45
    assert np.mean(lowered + smoothing_bias(graph, odds, 1.0) >= 0) == pytest.approx(0.5, abs=0.02)


def test_a_line_has_no_say_in_its_own_next_label(world, adaptation):
    lines = adaptation.lines
    regression = Regression(lines, adaptation.line_scores(world.predictor), MANY_CLASSES)
    labels = np.zeros((len(lines.texts), 4), np.float32)
    changed = labels.copy()
    changed[0, 2] = 1
    moved = np.abs(regression.leave_one_out(changed) - regression.leave_one_out(labels)).max(axis=1)
    assert moved[0] < 1e-4 and moved.max() > 0.02


@pytest.mark.parametrize("sizes", [(300, 300), (120, 480), (540, 60), (400, 100, 100), (40, 280, 280), (0, 200, 400)])
def test_a_shift_of_domain_is_told_from_a_shift_of_shares(sizes):
    draw, count = np.random.default_rng(0), len(sizes)
    means, taught, truth = 0.3 * np.eye(count, 20), np.repeat(np.arange(count), 50), one_hot(*sizes).argmax(axis=1)
    shift = 0.06 * np.eye(20)[1] + 0.3 * np.eye(20)[-1]
    examples, lines = (
        draw.normal(centres, 0.08).astype(np.float32) for centres in (means[taught], means[truth] + shift)
    )
    shares, labels = new_domain_shares(lines, lines[:, :count], (examples, taught))
    assert shares == pytest.approx(np.array(sizes) / 600, abs=0.03)
    assert np.mean(labels.argmax(axis=1) == truth) > np.mean(lines[:, :count].argmax(axis=1) == truth)


@given(st.lists(st.integers(1, 9), min_size=2, max_size=5), st.floats(-1, 1))
def test_the_bias_gives_each_intent_its_share_and_leaves_right_shares_alone(parts, lean):
    strength = np.random.default_rng(0).normal(size=(1000, len(parts))).astype(np.float32)
    strength[:, 0] += lean

    def shares(bias):
        return np.bincount((strength + bias).argmax(axis=1), minlength=len(parts)) / 1000

    wanted = np.array(parts) / sum(parts)
    assert shares(bias_for_shares(strength, wanted)) == pytest.approx(wanted, abs=0.04)
    assert not bias_for_shares(strength, shares(0)).any()


def test_few_samples_of_one_domain_are_no_distance_apart():
    rows = unit(np.random.default_rng(0).normal(size=(310, 200))).astype(np.float32)
    assert domain_distance(rows[:10], rows[10:]) < 0.15
    assert domain_distance(rows[:10] + 0.5 * np.eye(200)[0], rows[10:]) == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(("sizes", "share"), [((1000, 1000), 0.5), ((400, 1600), 0.2)])
def test_two_classes_are_even_unless_they_clearly_are_not(sizes, share):
    draw, means, taught = np.random.default_rng(0), 0.3 * np.eye(2, 20), np.repeat([0, 1], 50)
    centres = means[taught], means[one_hot(*sizes).argmax(axis=1)] + 0.05 * np.eye(20)[1]
    examples, lines = (draw.normal(each, 0.2).astype(np.float32) for each in centres)
    strength = lines[:, :2] + 0.5 * lines[:, 2:4]  # Few examples teach some noise too.
    shares, _ = new_domain_shares(lines, strength, (examples, taught))
    assert shares[0] == pytest.approx(share, abs=0.005 if share == 0.5 else 0.08)
