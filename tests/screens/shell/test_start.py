from dataclasses import replace

import pytest

from engine.api import build
from engine.project.file import read_project
from engine.project.project import Project
from engine.project.store import ProjectStore
from fewshot_tui.demo import DEMOS, ORIGINAL, copy_demo


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


async def test_it_offers_the_projects_in_this_folder_and_no_other_toml(drive, tmp_path, base_project, tiny_model):
    ProjectStore.create(tmp_path / "mine.toml", replace(base_project, model=str(tiny_model)))
    (tmp_path / "pyproject.toml").write_text('[project]\nname = "x"\n')
    (tmp_path / "broken.toml").write_text("[intents.a]\nexamples = [")
    async with drive(start=True) as ui:
        assert "pyproject" not in ui.text
        ui.assert_snapshot()
        await ui.click_text("Open broken.toml")
        assert "broken.toml" in ui.notifications[0]
        await ui.click_text("Open mine.toml")
        assert ui.state.project.intents == base_project.intents and ui.app.focused.id == "probe"


async def test_a_new_project_never_replaces_a_file(drive, tmp_path):
    (tmp_path / "bot.toml").write_text("mine")
    async with drive(start=True) as ui:
        await ui.press("down", "down", "down", "enter", "enter")
        assert "already exists" in ui.text
        await ui.type("other")
        await ui.press("enter")
        assert ui.state.path == tmp_path / "other.toml" and ui.saved == Project()
    assert (tmp_path / "bot.toml").read_text() == "mine"


async def test_another_project_is_opened_through_the_file_picker(drive, tmp_path, tiny_model):
    (tmp_path / "deep").mkdir()
    ProjectStore.create(tmp_path / "deep/far.toml", Project(model=str(tiny_model)))
    async with drive() as ui:
        await ui.command("Open another project")
        await ui.press("escape")
        assert "Probe" in ui.text
        await ui.command("Open another project")
        await ui.click_text("elsewhere")
        await ui.type("de")
        await ui.press("tab", "enter")
        assert "far.toml · saved" in ui.text and len(ui.app.screen_stack) == 2


async def test_the_demo_is_kept_and_starting_afresh_says_where_it_went(drive):
    copy_demo().write_text("changed")
    assert copy_demo().read_text() == "changed"
    async with drive(start=True) as ui:
        await ui.click_text("Start the demos afresh")
        assert ui.state.path.read_bytes() == ORIGINAL.read_bytes()
        aside = ui.state.path.parent.with_name("demo-1")
        assert str(aside) in ui.notifications[0] and (aside / ORIGINAL.name).read_text() == "changed"


async def test_each_demo_opens_as_a_copy_with_its_corpus(drive):
    async with drive(start=True) as ui:
        await ui.click_text("Try the sentiment demo")
        assert [intent.name for intent in ui.state.project.intents] == ["positive", "negative"]
        assert ui.state.path.with_name("reviews-logs.txt").exists() and ui.state.path.parent != ORIGINAL.parent


@pytest.mark.parametrize("name", DEMOS)
def test_each_demo_passes_its_own_tests(name):
    project = read_project(ORIGINAL.with_stem(name))
    predictor = build(project)
    assert [(test.text, predictor.predict(test.text).intent) for test in project.tests] == list(project.tests)


async def test_a_folder_is_no_name_for_a_new_project(drive, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bots").mkdir()
    async with drive(start=True) as ui:
        await ui.click_text("Start a new project")
        await ui.type("bots/")
        await ui.press("enter")
        assert "give the project a name" in ui.text and not any((tmp_path / "bots").iterdir())
