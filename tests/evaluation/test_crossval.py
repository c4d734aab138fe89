import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.api import build
from engine.errors import Cancelled
from engine.evaluation.crossval import cross_validate
from engine.evaluation.folds import example_folds, intent_folds, wording
from engine.evaluation.threshold_effect import threshold_outcomes
from engine.progress import Progress
from engine.project import edits
from engine.project.project import Intent, Project, Row

texts = st.sampled_from(["hi", "Hi!", "HI", "bye", "yes", "no", "stop it", "stop  it.", "go", "???", "👍"])
projects = st.lists(st.builds(Row, texts, st.sampled_from(["a", "b", "c", None])), max_size=20).map(Project.from_rows)


def estimate(project):
    return cross_validate(project, build(project))


@settings(max_examples=60)
@given(projects)
def test_no_held_out_text_stays_in_the_fit_in_any_form(project):
    for rest, held_out in [*example_folds(project), *intent_folds(project)]:
        assert not {wording(row.text) for row in held_out} & {wording(row.text) for row in rest.rows()}


@settings(max_examples=60)
@given(projects)
def test_an_example_fold_loses_no_row_and_none_is_held_out_twice(project):
    seen = set()
    for rest, held_out in example_folds(project):
        assert sorted([*rest.rows(), *held_out], key=str) == sorted(project.rows(), key=str)
        assert seen.isdisjoint(held_out)
        seen.update(held_out)


def test_each_score_and_verdict_is_that_of_a_classifier_that_never_saw_the_example(tidy_project):
    cases = {case.text: case for case in estimate(tidy_project).cases}
    assert len(cases) == 15
    for rest, held_out in example_folds(tidy_project):
        for prediction in build(rest).predict_many([row.text for row in held_out]):
            case = cases[prediction.text]
            assert case.score == pytest.approx(prediction.score, abs=1e-5)
            assert case.decision(build(tidy_project).rule).intent == prediction.intent


def test_meaningless_labels_score_near_chance_even_when_every_example_has_a_twin(tiny_model):
    words = [first + second + third for first in "bdgkm" for second in ("al", "ur", "ix", "op") for third in "stv"]
    random.Random(0).shuffle(words)
    rows = [Row(text, f"intent{at % 4}") for at, word in enumerate(words) for text in (word, f"{word}!")]
    assert estimate(Project.from_rows(rows, str(tiny_model))).outcomes.accuracy < 0.5


def test_the_estimate_simulates_out_of_domain_text_and_lists_none_of_it(tidy_project):
    evaluation = estimate(tidy_project)
    assert evaluation.outcomes.accuracy == 1
    assert len(evaluation.outcomes.out_scores) > 15
    assert evaluation.outcomes.eer < 0.2
    assert evaluation.mistakes(0.0) == []


def test_the_order_of_the_file_does_not_change_the_estimate(tidy_project):
    backwards = Project.from_rows(list(tidy_project.rows())[::-1], tidy_project.model)
    first, second = estimate(tidy_project).outcomes, estimate(backwards).outcomes
    assert first.in_scores == pytest.approx(second.in_scores, abs=1e-5)
    assert first.out_scores == pytest.approx(second.out_scores, abs=1e-5)


def test_counter_examples_are_held_out_too(tidy_project):
    project = edits.add_examples(tidy_project, None, ["gym cancel order"])
    assert Row("gym cancel order", None) in [case.row for case in estimate(project).mistakes(0.5)]


@pytest.mark.parametrize("intents", [(), (Intent("a"),), (Intent("a", ("hi",)), Intent("b", ("bye", "Bye!")))])
def test_with_nothing_to_hold_out_it_says_what_it_lacks(tiny_model, intents):
    project = Project(intents, model=str(tiny_model))
    evaluation = estimate(project)
    assert evaluation.outcomes.accuracy is None
    assert "needs two examples" in evaluation.notes[0]
    assert threshold_outcomes(project, build(project)).frr(0.5) is None


def test_one_intent_still_gets_error_rates_and_a_warning(tidy_project):
    evaluation = estimate(replace(tidy_project, intents=tidy_project.intents[:1]))
    assert evaluation.outcomes.eer is not None
    assert "With one intent" in evaluation.notes[0]


def test_an_intent_with_one_example_is_named_as_unmeasured(tidy_project):
    project = replace(tidy_project, intents=(*tidy_project.intents, Intent("greet", ("hello",))))
    assert any("1 of the 4 intents" in note for note in estimate(project).notes)


def test_the_threshold_effect_agrees_with_the_estimate(tidy_project):
    effect = threshold_outcomes(tidy_project, build(tidy_project))
    assert effect.frr(0.97) == estimate(tidy_project).outcomes.frr(0.97)
    assert [(effect.frr(at), effect.far(at)) for at in (0, 1)] == [(0, 1), (1, 0)]


def test_it_can_be_cancelled(tidy_project):
    with pytest.raises(Cancelled):
        cross_validate(tidy_project, build(tidy_project), Progress(cancelled=lambda: True))
