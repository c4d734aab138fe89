import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics as sk

from engine.evaluation.metrics import Outcomes

INTENTS = ["a", "b", "c", "d"]


@pytest.fixture(params=range(6))
def outcomes(request):
    """Noisy predictions. Odd seeds round the scores, so that many tie."""
    rng = np.random.default_rng(request.param)
    truth = np.concatenate([[0, 4], rng.integers(0, 5, size=rng.integers(5, 200))])
    scores = rng.random((len(truth), 4)) * 0.7 + 0.3 * np.eye(5)[truth, :4]
    labels = [[*INTENTS, None][index] for index in truth]
    return Outcomes.from_scores(labels, INTENTS, scores.round(1) if request.param % 2 else scores)


def inside(outcomes):
    return tuple(zip(*((a, b) for a, b in zip(outcomes.labels, outcomes.best, strict=True) if a), strict=True))


def verdicts(outcomes, threshold):
    given = [best if score >= threshold else "-" for best, score in zip(outcomes.best, outcomes.scores, strict=True)]
    return [label or "-" for label in outcomes.labels], given


def test_accuracy_and_macro_f1_match_scikit_learn(outcomes):
    truth, best = inside(outcomes)
    assert outcomes.accuracy == pytest.approx(sk.accuracy_score(truth, best))
    assert outcomes.cer == pytest.approx(sk.zero_one_loss(truth, best))
    assert outcomes.macro_f1() == pytest.approx(sk.f1_score(truth, best, labels=sorted(set(truth)), average="macro"))


@pytest.mark.parametrize("threshold", [None, 0.7, 2.0])
def test_per_intent_figures_match_scikit_learn(outcomes, threshold):
    truth, given = inside(outcomes) if threshold is None else verdicts(outcomes, threshold)
    names = sorted(set(truth) - {"-"})
    expected = sk.precision_recall_fscore_support(truth, given, labels=names, zero_division=0)
    figures = outcomes.per_intent(threshold)
    assert [each.intent for each in figures] == names
    assert np.allclose([each[1:] for each in figures], np.transpose(expected))


def test_error_rates_match_the_roc_curve(outcomes):
    far, kept, thresholds = sk.roc_curve(outcomes.in_domain, outcomes.scores, drop_intermediate=False)
    frr = 1 - kept
    assert [outcomes.far(each) for each in thresholds] == pytest.approx(far)
    assert [outcomes.frr(each) for each in thresholds] == pytest.approx(frr)
    closest = np.isclose(abs(far - frr), abs(far - frr).min())
    assert outcomes.eer == pytest.approx((far + frr)[closest].min() / 2)
    assert outcomes.balanced_error(outcomes.eer_threshold) == pytest.approx(outcomes.eer)
    assert outcomes.best_balanced_error == pytest.approx((far + frr).min() / 2)


def test_combined_cer_counts_rejected_and_misclassified_rows_once(outcomes):
    truth, given = verdicts(outcomes, outcomes.eer_threshold)
    assert outcomes.combined_cer == pytest.approx(sk.zero_one_loss(truth, given, sample_weight=outcomes.in_domain))
    assert outcomes.right(outcomes.eer_threshold).mean() == pytest.approx(sk.accuracy_score(truth, given))


def test_separable_scores_put_the_equal_error_threshold_in_the_gap():
    outcomes = Outcomes(["a", "a", None], ["a", "a", "a"], [0.9, 0.8, 0.2])
    assert outcomes.equal_error == (0.5, 0, 0)


def test_figures_that_lack_their_rows_are_none():
    only_in, only_out = Outcomes(["a"], ["a"], [0.9]), Outcomes([None], ["a"], [0.9])
    assert (only_in.accuracy, only_in.far(0.5), only_in.eer, only_in.combined_cer) == (1, None, None, None)
    assert (only_out.accuracy, only_out.frr(0.5), only_out.macro_f1(), only_out.far(0.5)) == (None, None, None, 1)
    assert Outcomes([], [], []).best_balanced_error is None


def test_a_classifier_with_no_intents_matches_nothing():
    assert Outcomes.from_scores(["a", None], [], np.zeros((2, 0))).right(0.5).tolist() == [False, True]


@pytest.mark.parametrize("rate", [0, 0.05, 0.3, 1])
def test_the_threshold_for_a_false_accept_rate_is_the_kindest_that_meets_it(outcomes, rate):
    far, kept, _ = sk.roc_curve(outcomes.in_domain, outcomes.scores, drop_intermediate=False)
    threshold = outcomes.threshold_for_far(rate)
    assert outcomes.far(threshold) <= rate + 1e-9
    assert 1 - outcomes.frr(threshold) == pytest.approx(kept[far <= rate + 1e-9].max())


def test_the_accuracy_range_is_wilsons_interval(outcomes):
    interval = binomtest(int(outcomes.matched.sum()), len(outcomes.in_scores)).proportion_ci(method="wilson")
    assert outcomes.accuracy_range == pytest.approx(tuple(interval), abs=1e-4)


def test_a_score_of_zero_is_rejected_even_at_a_threshold_of_zero():
    outcomes = Outcomes(["a", None], ["a", "a"], [0.0, 0.0])
    assert (outcomes.frr(0), outcomes.far(0), outcomes.right(0).tolist()) == (1, 0, [False, True])


def test_negative_scores_give_the_same_equal_error_rate(outcomes):
    assert Outcomes(outcomes.labels, outcomes.best, outcomes.top - 3).eer == pytest.approx(outcomes.eer)
