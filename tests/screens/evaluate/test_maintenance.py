import subprocess
from dataclasses import replace

import pytest

from engine.evaluation.problems.problem import Kind
from engine.formats.reading import read_rows
from engine.project import edits
from engine.project.project import Intent, Project, Row
from fewshot_tui.screens.evaluate.watcher import Watcher

FRAMES = ("{} please", "{} now", "my {}", "the {} today", "quick {}")
TOPICS = {"balance": "account balance", "cancel": "cancel order", "weather": "weather forecast"}
CLEAN = Project(tuple(Intent(name, tuple(f.format(topic) for f in FRAMES)) for name, topic in TOPICS.items()))
MESSY = edits.add_examples(CLEAN, "balance", ["a weather forecast"])


def kinds(ui):
    return [problem.kind for problem in ui.app.screen.query_one(Watcher).problems]


@pytest.mark.parametrize("size", [(120, 36), (80, 24)], ids=["wide", "small"])
async def test_a_real_bot_is_tidied_in_a_few_keys(drive, shared, size):
    project = Project.from_rows(read_rows(shared / "formats/watson/car_workspace.json"))
    async with drive(project, size) as ui:
        assert kinds(ui).count(Kind.DUPLICATE) > 50
        await ui.press("f3", "F", "left")
        assert "keep one copy" in ui.text
        await ui.press("enter")
        assert Kind.DUPLICATE not in kinds(ui)
        await ui.press("ctrl+z")
        assert ui.saved.intents == project.intents

        await ui.press("f2", "ctrl+f")
        await ui.type("wiper")
        await ui.press("ctrl+a", "n")
        await ui.type("wipers")
        await ui.press("enter")
        assert {label for text, label in ui.saved.rows() if "wiper" in text.lower()} == {"wipers"}
        await ui.press("ctrl+z")
        assert ui.saved.intents == project.intents


async def test_the_cursor_stays_on_its_problem_when_the_list_is_ranked_again(drive):
    async with drive(MESSY) as ui:
        await ui.press("f3")
        ui.state.edit("", lambda project: edits.add_examples(project, "balance", ["my cancel order"]))
        await ui.settle()
        assert kinds(ui) == [Kind.CONFLICT, Kind.MISLABEL]
        await ui.press("f")
        assert kinds(ui) == [Kind.CONFLICT]


async def test_the_user_picks_the_winner_of_a_conflict(drive):
    async with drive(edits.add_examples(CLEAN, "balance", ["my cancel order"])) as ui:
        await ui.press("f3", "f", "down", "enter")
        assert [label for text, label in ui.saved.rows() if text == "my cancel order"] == ["balance"]


async def test_a_broad_intent_is_muted_from_its_problem(drive):
    async with drive(MESSY) as ui:
        await ui.press("f3")
        await ui.press("b")
        assert (edits.find_intent(ui.saved, "balance").broad, kinds(ui)) == (True, [])


async def test_a_mistake_is_mended_without_leaving_the_list(drive):
    async with drive(MESSY) as ui:
        await ui.press("f3", "2")
        await ui.click_text("relabel")
        await ui.press("enter")
        assert edits.examples_of(ui.saved, "weather")[-1] == "a weather forecast"
        await ui.press("ctrl+z", "x")
        assert ui.saved.intents == CLEAN.intents and "No mistakes" in ui.text


async def test_a_labelled_file_is_remembered_taught_from_and_never_changed(drive, tmp_path):
    (tmp_path / "rows.csv").write_text(rows := "text,intent\numbrella,weather\nzebra,cancel\n")
    async with drive(CLEAN) as ui:
        await ui.press("f3", "o")
        await ui.type("rows.csv")
        await ui.press("enter")
    async with drive(path=tmp_path / "bot.toml") as ui:
        await ui.press("f3", "2", "ctrl+a", "x")
        assert (ui.saved.test_file, "never changed" in ui.notifications[-1]) == ("rows.csv", True)
        await ui.press("ctrl+g")
        assert {Row("umbrella", "weather"), Row("zebra", "cancel")} <= set(ui.saved.rows())
    assert (tmp_path / "rows.csv").read_text() == rows


async def test_tests_are_pasted_with_or_without_their_intents_and_held_out(drive):
    async with drive(CLEAN) as ui:
        await ui.press("f3", "5")
        await ui.paste("rain, or sun\tWeather\nzebra\tout_of_scope\n")
        await ui.paste("stop it, please\nno more, thanks\n")
        await ui.type("cancel")
        await ui.press("enter")
        pasted = (
            ("rain, or sun", "weather"),
            ("zebra", None),
            ("stop it, please", "cancel"),
            ("no more, thanks", "cancel"),
        )
        assert ui.saved.tests == pasted
        await ui.press("h", "enter")
        assert (len(ui.saved.tests), len(list(ui.saved.rows()))) == (7, 12)


async def test_a_goal_sets_the_thresholds_as_one_edit(drive):
    tests = Row("my cancel order", "cancel"), Row("weather forecast", "balance")
    async with drive(replace(CLEAN, tests=tests)) as ui:
        await ui.press("f3")
        assert "50.0% of answers right" in ui.text
        await ui.press("g", "enter")
        assert "100.0% of answers right, 50% asked" in ui.text
        await ui.press("ctrl+z")
        assert (ui.saved.threshold, ui.saved.ask_floor, ui.saved.ask_margin) == (None, None, None)


async def test_the_matrix_counts_what_each_label_got(drive):
    async with drive(MESSY) as ui:
        await ui.press("f3", "6")
        assert next(line for line in ui.lines if "1 balance" in line).split()[-5:-1] == ["5", "1", "·", "·"]


async def test_changes_are_against_the_project_as_opened_or_the_last_commit(drive, tmp_path):
    async with drive(CLEAN) as ui:
        ui.state.edit("", lambda project: edits.delete_intent(project, "weather"))
        await ui.press("f3", "7")
        assert "as it was opened: 6 edits" in ui.text and "0 fixed and 5 broken" in ui.text
        for command in ("init -q", "add bot.toml", "-c user.name=t -c user.email=t@example.com commit -qm one"):
            subprocess.run(["git", "-C", tmp_path, *command.split()], check=True)
        await ui.press("ctrl+z")
        assert "the last commit: 6 edits" in ui.text
        await ui.press("c")
        assert "as it was opened: 0 edits" in ui.text


async def test_a_long_mislabelled_example_is_shown_past_its_start(drive):
    text = "cancel my order " * 5 + "stop"
    async with drive(edits.add_examples(CLEAN, "balance", [text])) as ui:
        await ui.press("f3")
        assert kinds(ui) == [Kind.MISLABEL]
        assert "move from balance to cancel" in ui.text and "my order stop" in ui.text
