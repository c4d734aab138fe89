import json
import shutil
from dataclasses import replace

import pytest

from benchmarks.mislabels import found
from engine.errors import InputError
from engine.evaluation.problems.find import find_problems
from engine.evaluation.problems.fix_all import fix_all
from engine.evaluation.problems.problem import Kind
from engine.formats.reading import read_rows
from engine.models.lookup import added_folder, find_model
from engine.project import bulk, edits
from engine.project.project import Project, Row


def problems(project):
    return find_problems(project, find_model(project.model))


def with_rows(project, *rows):
    return Project.from_rows([*project.rows(), *(Row(*row) for row in rows)], project.model)


def only(project, kind):
    (problem,) = problems(project)
    assert problem.kind is kind
    return problem


def test_clean_projects_have_no_problems(tidy_project, base_project):
    assert problems(tidy_project) == problems(base_project) == problems(Project()) == []


def test_the_same_text_in_two_intents_is_a_conflict_and_stays_where_it_fits(base_project):
    project = with_rows(base_project, ("Good day", "balance"), ("good day ", "greet"))
    problem = only(project, Kind.CONFLICT)
    assert (problem.row, problem.intents) == (Row("Good day", "balance"), {"balance", "greet"})
    assert problem.fix.edit(project, "") == with_rows(base_project, ("good day ", "greet"))


def test_a_counter_example_wins_its_conflict(tidy_project):
    project = with_rows(tidy_project, ("My cancel order", None))
    fixed = only(project, Kind.CONFLICT).fix.edit(project, "")
    assert fixed == bulk.delete_examples(project, [Row("my cancel order", "cancel")])


def test_copies_within_an_intent_are_reduced_to_one(tidy_project):
    project = with_rows(tidy_project, ("my cancel order", "cancel"), ("My cancel order!", "cancel"))
    fixed = only(project, Kind.DUPLICATE).fix.edit(project, "")
    assert set(fixed.rows()) == set(tidy_project.rows())
    assert problems(fixed) == []


def test_a_mislabelled_example_is_moved_to_the_intent_that_it_reads_like(base_project):
    project = with_rows(base_project, ("please cancel that order", "greet"))
    fixed = only(project, Kind.MISLABEL).fix.edit(project, "")
    assert fixed == with_rows(base_project, ("please cancel that order", "cancel"))


def test_a_confirmed_example_is_doubted_again_only_under_another_intent(base_project):
    row = Row("please cancel that order", "greet")
    project = with_rows(base_project, row)
    kept = edits.confirm_examples(project, only(project, Kind.MISLABEL).doubted)
    assert list(kept.rows()) == list(project.rows())
    assert problems(kept) == problems(edits.rename_intent(kept, "greet", "greeting")) == []
    assert only(bulk.move_examples(kept, [row], "balance"), Kind.MISLABEL).row.text == row.text
    assert bulk.delete_examples(kept, [row]) == base_project
    assert problems(edits.edit_example(kept, row, row.text.capitalize())) == []
    twice = edits.add_examples(kept, "cancel", [row.text])
    assert only(twice, Kind.CONFLICT).fix.edit(twice, "") == kept
    with pytest.raises(InputError, match="no longer there"):
        edits.confirm_examples(base_project, [row])


def test_a_counter_example_near_an_intent_is_not_called_mislabelled(base_project):
    assert problems(with_rows(base_project, ("do not cancel my order", None))) == []


def test_one_intent_under_two_names_is_an_overlap_that_a_merge_mends(tidy_project):
    frames = ("{} please", "{} now", "my {}", "the {} today", "quick {}", "a {}", "that {} again")
    rows = [(frame.format("parcel tracking"), f"p{at % 2}") for at, frame in enumerate(frames)]
    project = with_rows(tidy_project, *rows)
    problem = only(project, Kind.OVERLAP)
    assert problem.fix.description == "merge p1 into p0"
    assert problems(problem.fix.edit(project, "")) == problems(edits.confirm_examples(project, problem.doubted)) == []
    assert only(edits.confirm_examples(project, problem.doubted[1:]), Kind.OVERLAP).message == problem.message


def test_a_thin_intent_asks_for_an_example(tidy_project):
    project = with_rows(tidy_project, ("hello there", "hello"), ("hello you", "hello"))
    fix = only(project, Kind.FEW).fix
    assert fix.question
    assert problems(fix.edit(project, "hello again")) == []
    with pytest.raises(InputError):
        fix.edit(project, " ")


def test_an_example_past_the_models_limit_asks_to_be_shortened(tidy_project):
    project = with_rows(tidy_project, ("cancel order " * 30, "cancel"))
    fix = only(project, Kind.LONG).fix
    assert fix.draft == "cancel order " * 30
    assert problems(fix.edit(project, "cancel order")) == []


def test_a_counter_example_in_another_script_is_no_problem(tidy_project):
    assert problems(with_rows(tidy_project, ("取消我的订单", None), ("привет", None))) == []


def test_a_foreign_example_is_never_deleted_but_gets_a_model_that_reads_it(tidy_project, tiny_model):
    project = with_rows(tidy_project, ("ᚠᚢᚦᚨᚱᚲ", "cancel"))
    with pytest.raises(InputError, match="no installed model"):
        only(project, Kind.UNREADABLE).fix.edit(project, "")
    card = shutil.copytree(tiny_model, added_folder() / "wide") / "model.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | {"name": "wide", "scripts": ["LATIN", "RUNIC"]}))
    assert only(project, Kind.UNREADABLE).fix.edit(project, "") == replace(project, model="wide")


def test_examples_in_another_language_are_offered_the_multilingual_model():
    texts = "quiero cancelar mi pedido", "anula la compra por favor", "necesito anular el pedido"
    project = Project.from_rows([Row(text, "cancelar") for text in texts])
    assert only(project, Kind.UNREADABLE).fix.edit(project, "").model == "intents-multi"


def test_a_broad_intent_is_muted(base_project):
    project = with_rows(base_project, ("please cancel that order", "greet"))
    assert problems(edits.set_broad(project, "greet", True)) == []


def test_all_fixes_at_once_leave_no_problem_even_where_they_share_an_example(tidy_project):
    copies = ("my cancel order!", "cancel"), ("weather forecast", "balance"), ("weather forecast", "balance")
    project = with_rows(tidy_project, *copies, ("my account balance", "cancel"))
    fixed = fix_all(project, problems(project))
    assert problems(fixed) == []
    assert set(fixed.rows()) == {*tidy_project.rows(), Row("weather forecast", "weather")}


def test_a_stale_duplicate_never_takes_the_last_copy(tidy_project):
    project = with_rows(tidy_project, ("my cancel order", "cancel"))
    assert only(project, Kind.DUPLICATE).fix.edit(tidy_project, "") == tidy_project


def test_the_most_harmful_kinds_come_first(tidy_project):
    rows = ("my cancel order.", "cancel"), ("hello", "hello"), ("weather forecast", "balance")
    project = with_rows(tidy_project, *rows, ("my account balance", "cancel"))
    assert [problem.kind for problem in problems(project)] == [Kind.CONFLICT, Kind.MISLABEL, Kind.FEW, Kind.DUPLICATE]


def test_swapped_labels_lead_the_list_on_real_examples(shared):
    rows = read_rows(shared / "data/intents/valid/sgd-5shot/train.jsonl")
    assert sum(found(rows, seed)[0] for seed in range(5)) / 5 >= 0.8


def test_long_examples_are_no_problem_where_they_are_usual(tidy_project):
    reviews = [(f"cancel order {number} " * 30, "cancel") for number in range(8)]
    assert Kind.LONG not in {problem.kind for problem in problems(with_rows(tidy_project, *reviews))}
