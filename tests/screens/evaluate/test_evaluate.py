from dataclasses import replace

import pytest

from engine.project import edits
from engine.project.project import Intent, Project, Row
from fewshot_tui.screens.evaluate.chart import Chart, _axis
from fewshot_tui.screens.evaluate.tab import EvaluateTab

FRAMES = ("{} please", "{} now", "my {}", "the {} today", "quick {}")
TOPICS = {"balance": "account balance", "cancel": "cancel order", "weather": "weather forecast"}
CLEAN = Project(tuple(Intent(name, tuple(f.format(topic) for f in FRAMES)) for name, topic in TOPICS.items()))
STRAY = Row("a weather forecast", "balance")
MESSY = edits.add_examples(CLEAN, STRAY.label, [STRAY.text])
TESTED = replace(CLEAN, tests=(Row("cancel this order", "cancel"), Row("zebra", None), Row("umbrella", "weather")))


def outcomes(ui):
    return ui.app.screen.query_one(EvaluateTab).evaluation.outcomes


def line_with(ui, text):
    return next(line for line in ui.lines if text in line)


@pytest.mark.parametrize("size", [(120, 36), (80, 24)], ids=["wide", "small"])
async def test_without_tests_it_shows_an_estimate_and_says_so(drive, size):
    async with drive(MESSY, size) as ui:
        await ui.press("f3")
        assert "An estimate" in ui.text
        assert f"{outcomes(ui).accuracy:.1%}" in line_with(ui, "Accuracy")
        assert all(name in ui.text for name in ("Macro F1", "EER", "Comb. CER", "FAR", "FRR", "Out of domain"))
        ui.assert_snapshot()


async def test_the_threshold_moves_by_key_and_mouse_and_the_figures_follow(drive):
    async with drive(MESSY) as ui:
        await ui.press("f3", "right")
        assert ui.saved.threshold == 0.51
        await ui.click(Chart, (ui.app.screen.query_one(Chart).size.width - 1, 3))
        assert ui.saved.threshold == 0.99
        assert f"{outcomes(ui).frr(0.99):.1%}" in line_with(ui, "gets no intent")
        await ui.press("e")
        assert ui.saved.threshold == pytest.approx(outcomes(ui).eer_threshold, abs=1e-6)
        await ui.press("a", "x", "enter")
        assert "Type a percentage" in ui.text
        await ui.press("escape", "a")
        await ui.type("50%")
        await ui.press("enter")
        assert 0.4 < outcomes(ui).far(ui.saved.threshold) <= 0.5


async def test_one_key_fixes_a_problem_and_undo_brings_it_back(drive):
    async with drive(MESSY) as ui:
        assert "1 problem" in ui.lines[0]
        assert ui.state.problems.intents == {"balance"}
        await ui.press("f3", "f")
        assert STRAY.text in ui.saved.intents[2].examples
        assert "No problems" in ui.text
        assert outcomes(ui).accuracy == 1
        await ui.press("ctrl+z")
        assert ui.saved.intents == MESSY.intents
        assert "1 problem" in ui.lines[0]


async def test_a_guess_can_be_dismissed_and_brought_back(drive):
    async with drive(MESSY) as ui:
        await ui.press("f3")
        assert "k keep as it is" in ui.text
        await ui.press("k")
        assert list(ui.saved.rows()) == list(MESSY.rows())
        assert [text for intent in ui.saved.intents for text in intent.confirmed] == [STRAY.text]
        assert "No problems" in ui.text
        await ui.press("ctrl+z")
        assert ui.saved.intents == MESSY.intents
        assert "1 problem" in ui.lines[0]


async def test_a_fix_that_needs_a_text_asks_for_it(drive):
    async with drive(replace(CLEAN, intents=(*CLEAN.intents, Intent("hello", ("hello there", "hello you"))))) as ui:
        await ui.press("f3", "f")
        await ui.type("hello again")
        await ui.press("enter")
        assert (ui.saved.intents[3].examples[-1], ui.state.problems.total) == ("hello again", 0)


async def test_the_palette_never_fixes_what_is_not_on_screen(drive):
    async with drive(MESSY) as ui:
        await ui.press("f3", "2")
        await ui.command("Fix the problem")
        assert ui.saved.intents == MESSY.intents
        assert "reads like weather" in ui.text


@pytest.mark.parametrize("list_key", "123")
async def test_enter_jumps_to_the_example_in_build(drive, list_key):
    async with drive(MESSY) as ui:
        await ui.press("f3", list_key, "enter")
        assert ui.app.screen.tab_name == "build"
        assert f"▸{STRAY.text}" in ui.text


async def test_saved_tests_give_the_real_figures_and_are_listed(drive):
    async with drive(TESTED) as ui:
        await ui.press("f3")
        await ui.click_text("Tests 3")
        assert "Real figures, on 3 saved tests" in ui.text
        assert "✘ umbrella" in ui.text
        ui.assert_snapshot()
        await ui.press("s", "4")
        assert "An estimate" in ui.text
        assert "precision" in line_with(ui, "weather")


async def test_saved_tests_are_added_edited_and_deleted(drive):
    async with drive(CLEAN) as ui:
        await ui.press("f3", "5", "n")
        await ui.type("[/] rain")
        await ui.press("enter")
        await ui.type("weather")
        await ui.press("enter")
        assert ui.saved.tests == (Row("[/] rain", "weather"),)
        assert "[/] rain" in ui.text
        await ui.press("r", "end")
        await ui.type("y")
        await ui.press("enter", "m")
        await ui.type("out of")
        await ui.press("enter")
        assert ui.saved.tests == (Row("[/] rainy", None),)
        await ui.press("x")
        assert ui.saved.tests == ()
        assert "No saved tests" in ui.text


async def test_an_edit_in_build_reports_the_tests_that_it_mended_or_broke(drive):
    async with drive(TESTED) as ui:
        assert not ui.notifications
        ui.state.edit(
            "teach", lambda project: edits.teach(edits.teach(project, "umbrella", "weather"), "zebra", "cancel")
        )
        await ui.settle()
        assert [(each.title, each.message) for each in ui.app._notifications] == [
            ("✘ 1 test broke", "“zebra”"),
            ("✔ 1 test mended", "“umbrella”"),
        ]
        await ui.press("f3", "5")
        assert "✘ broke  zebra" in ui.text
        assert "✔ mended umbrella" in ui.text
        ui.state.edit("rename", lambda project: edits.rename_intent(project, "cancel", "cancel_it"))
        await ui.settle()
        assert len(ui.notifications) == 2


async def test_a_threshold_that_breaks_a_test_is_reported(drive):
    async with drive(TESTED) as ui:
        ui.state.set_threshold(1.0)
        await ui.settle()
        assert ui.notifications == ["“cancel this order”"]


async def test_a_labelled_file_is_measured_and_a_bad_one_explained(drive, tmp_path):
    (tmp_path / "good.csv").write_text("text,intent\ncancel this order,cancel\nweather forecast,balance\n")
    (tmp_path / "other.csv").write_text("text,intent\nhello,greet\nbye,leave\n")
    async with drive(CLEAN) as ui:
        await ui.press("f3", "o")
        await ui.type("good.csv")
        await ui.press("enter", "e", "2")
        assert "50.0%" in line_with(ui, "Accuracy")
        assert (ui.saved.threshold, "needs both" in ui.notifications[-1]) == (None, True)
        await ui.press("enter")
        assert ui.app.focused.value == "weather forecast"
        await ui.press("f3", "o")
        await ui.type("other.csv")
        await ui.press("enter")
        assert "its labels" in ui.text
        assert "Accuracy" not in ui.text


@pytest.mark.parametrize("project", [Project(), replace(CLEAN, model="absent")], ids=["empty", "no model"])
async def test_with_nothing_to_measure_it_says_why_and_no_key_fails(drive, project):
    async with drive(project) as ui:
        await ui.press("f3")
        assert ("not installed" if project.intents else "nothing to estimate") in ui.text
        await ui.press(*"eaf2", "enter", "5", "r", "x", "s", "tab", "enter")
        await ui.resize(30, 10)
        assert ui.saved.intents == project.intents


@pytest.mark.parametrize("equal_error", [0.2, 0.25, 0.3, 0.35, 0.4, 0.45])
def test_the_equal_error_mark_never_lies_on_a_word_of_the_axis(equal_error):
    axis = "".join(character for character, _ in _axis(50, 10, 0.5, equal_error))
    assert "ask" in axis and "◆" in axis
