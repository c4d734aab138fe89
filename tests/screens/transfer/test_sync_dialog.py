import pytest

from engine.project import bulk
from engine.project.project import Project, Row

NLU = "nlu:\n- intent: greet\n  examples: |\n    - hi\n    - hey [Sam](name)\n    - see [/] you\n"


@pytest.fixture
def nlu(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rasa/data").mkdir(parents=True)
    (tmp_path / "rasa/domain.yml").write_text("intents:\n- greet\n")
    (nlu := tmp_path / "rasa/data/nlu.yml").write_text(NLU)
    return nlu


async def test_a_sync_is_previewed_applied_and_leaves_its_reminders_on_screen(drive, nlu):
    async with drive() as ui:
        before = ui.saved
        await ui.press("f8")
        await ui.type("rasa")
        await ui.press("enter")
        assert "In the project: 2 examples added" in ui.text and "see [/] you" in ui.text
        assert (ui.saved, nlu.read_text()) == (before, NLU)
        await ui.click_text("enter sync")
        assert ("hey Sam", "greet") in ui.state.project.rows() and "- cancel my order" in nlu.read_text()
        assert '"cancel" is new' in ui.text and "domain.yml, line 1" in ui.text
        assert "esc cancel" not in ui.text
        await ui.press("escape", "f8")
        assert "Nothing new" in ui.text


async def test_a_conflict_is_settled_by_choice_and_a_later_save_is_shown_first(drive, nlu):
    async with drive(size=(80, 24)) as ui:
        await ui.press("f8")
        await ui.type("rasa")
        await ui.press("enter", "enter", "enter")
        ui.state.edit("move", lambda project: bulk.move_examples(project, [Row("hey Sam", "greet")], "cancel"))
        await ui.settle()
        nlu.write_text(nlu.read_text().replace("hey [Sam]", "hey there [Sam]"))
        await ui.press("f8")
        assert 'The project has it in "cancel".' in ui.text and 'Rasa reworded it to "hey there Sam".' in ui.text
        await ui.click_text("keep project's")
        nlu.write_text(nlu.read_text().replace("- hi\n", "- hi\n    - howdy\n"))
        await ui.press("enter")
        assert "has changed" in ui.text and "howdy" in ui.text and ("howdy", "greet") not in ui.saved.rows()
        await ui.press("enter")
        assert nlu.read_text().endswith("    - hey [Sam](name)\n") and "hey there" not in nlu.read_text()
        assert ("howdy", "greet") in ui.saved.rows()


@pytest.mark.parametrize("at_start", [True, False])
async def test_an_imported_bot_is_offered_for_sync_with_the_edits_since(drive, nlu, at_start):
    async with drive(Project(), start=at_start, source=nlu if at_start else None) as ui:
        if not at_start:
            await ui.press("ctrl+o")
            await ui.type("rasa/data/nlu.yml")
            await ui.press("enter")
        await ui.press("enter")
        ui.state.edit("delete", lambda project: bulk.delete_examples(project, [Row("hi", "greet")]))
        await ui.settle()
        await ui.press("f8")
        assert "In Rasa: 1 example deleted" in ui.text


async def test_the_pickers_open_after_the_working_folder_is_deleted(drive, tmp_path, monkeypatch):
    (gone := tmp_path / "gone").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path))
    async with drive() as ui:
        monkeypatch.chdir(gone)
        gone.rmdir()
        for key, title in ("f8", "Sync with Rasa"), ("ctrl+o", "bot.toml"):
            await ui.press(key)
            assert title in ui.text
            await ui.press("escape")
