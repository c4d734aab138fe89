from dataclasses import replace

from engine.project.edits import examples_of, find_intent
from engine.project.project import Project, Row


def names(project):
    return [intent.name for intent in project.intents]


async def test_a_first_intent_is_made_from_an_empty_project(drive):
    async with drive(Project()) as ui:
        assert "adds your first intent" in ui.text
        await ui.press("ctrl+n")
        await ui.type("greet")
        await ui.press("enter")
        await ui.type("hello")
        await ui.press("enter", "escape")
        await ui.type("hello")
        assert examples_of(ui.saved, "greet") == ("hello",)
        assert "✔ greet" in ui.text


async def test_a_taken_name_keeps_the_dialog_open(drive):
    async with drive() as ui:
        await ui.click_text("+ new intent")
        await ui.type("Greet")
        await ui.press("enter")
        assert "there is already an intent" in ui.text
        await ui.press("escape")
        assert names(ui.saved) == ["balance", "cancel", "greet"]


async def test_saved_tests_follow_a_rename_and_a_merge(drive, base_project):
    async with drive(replace(base_project, tests=(Row("my funds", "balance"),))) as ui:
        await ui.click_text("▸balance")
        await ui.press("r", "ctrl+u")
        await ui.type("money")
        await ui.press("enter")
        assert ui.saved.tests == (Row("my funds", "money"),)
        assert "─ money ─" in ui.text
        await ui.press("m")
        await ui.type("gre")
        await ui.press("enter")
        assert names(ui.saved) == ["cancel", "greet"]
        assert ui.saved.tests == (Row("my funds", "greet"),)
        assert "Merged money into greet. Ctrl+Z undoes it." in ui.notifications
        assert "─ greet ─" in ui.text and "what is my balance" in ui.text


async def test_an_intent_is_described_by_mouse(drive):
    async with drive() as ui:
        await ui.click_text("+ describe it")
        await ui.type("Money left")
        await ui.click_text("enter ok")
        assert find_intent(ui.saved, "balance").description == "Money left"
        assert "Money left" in ui.text


async def test_deleting_an_intent_asks_first_and_can_be_undone_and_redone(drive):
    async with drive() as ui:
        before = ui.state.path.read_bytes()
        await ui.click_text("greet")
        await ui.press("delete", "escape")
        assert ui.state.path.read_bytes() == before
        await ui.press("delete", "enter")
        assert names(ui.saved) == ["balance", "cancel"] == list(ui.state.predictor.intents)
        await ui.press("ctrl+z")
        assert ui.state.path.read_bytes() == before
        await ui.press("ctrl+y", "ctrl+y")
        assert names(ui.saved) == ["balance", "cancel"]
        assert ui.notifications[-3:] == ["Undid: delete greet", "Redid: delete greet", "Nothing to redo"]


async def test_the_counter_examples_are_not_an_intent(drive):
    async with drive() as ui:
        await ui.click_text("(out of domain)")
        await ui.press("r")
        assert ui.notifications == ["Choose an intent in the list first."]
        await ui.press("enter")
        await ui.type("nice weather")
        await ui.press("enter")
        assert ui.saved.out_of_domain == ("nice weather",)


async def test_an_intent_gets_a_threshold_of_its_own_and_loses_it(drive):
    async with drive() as ui:
        await ui.click_text("▸balance")
        await ui.press("t", "9", "enter")
        assert "Type a number from 0 to 1" in ui.text
        await ui.press("home", ".", "enter")
        assert ui.state.predictor.rule.threshold_of("balance") == 0.9 and "≥0.90" in ui.text
        await ui.press("t", "backspace", "enter")
        assert find_intent(ui.saved, "balance").threshold is None


async def test_a_router_is_built_from_descriptions_by_keyboard(drive):
    description = "Tell the weather of today and the forecast for any city"
    async with drive(Project(), size=(80, 24)) as ui:
        await ui.press("ctrl+n")
        await ui.type("weather")
        await ui.press("tab")
        await ui.type(description)
        await ui.press("enter")
        assert find_intent(ui.saved, "weather").description == description
        assert "city" in ui.text and "1 intent" in ui.lines[0] and "Nearest examples" not in ui.text
        await ui.press("f6")
        assert "▸Standalone" in ui.text and "no examples to export" not in ui.text
        await ui.press("escape", "f3")
        assert "Press 5" in ui.text and "fix all" not in ui.text
        await ui.press("f2")
        await ui.type("will it rain")
        await ui.press("enter")
        assert "Nearest examples" in ui.text
