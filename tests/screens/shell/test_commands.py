from pathlib import Path

import pytest
from textual.widgets._toast import Toast

from fewshot_tui import themes
from fewshot_tui.app import FewshotApp
from fewshot_tui.screens.commands import general_commands, tab_commands
from fewshot_tui.screens.tabs import TABS


@pytest.mark.parametrize("key", ["ctrl+p", "f9"])
async def test_the_palette_finds_a_command_and_runs_it_on_its_panel(drive, key):
    async with drive() as ui:
        await ui.press(key)
        await ui.type("rename the int")
        await ui.press("enter")
        assert "Rename balance" in ui.text


async def test_the_palette_puts_the_whole_phrase_before_its_scattered_words(drive):
    async with drive() as ui:
        await ui.press("ctrl+p")
        await ui.type("another proj")
        assert "▸Open another project" in ui.text and "Export the project" in ui.text


async def test_the_help_explains_the_tab_and_lists_its_keys(drive):
    async with drive() as ui:
        await ui.press("f1")
        assert "There is no training step" in ui.text and "Merge the intent into another" in ui.text
        await ui.press("pagedown")
        assert "Undo the last edit" in ui.text
        await ui.press("f1")
        assert ui.app.focused.id == "probe"


@pytest.mark.parametrize(("first", "last"), [("f1", "f10"), ("ctrl+c", "ctrl+c")])
async def test_there_are_other_ways_to_quit_than_ctrl_q(drive, monkeypatch, first, last):
    async with drive() as ui:
        exits = []
        with monkeypatch.context() as patch:
            patch.setattr(ui.app, "exit", lambda: exits.append(True))
            await ui.press(first)
            assert not exits
            await ui.press(last)
            assert exits


async def test_a_repeated_notification_replaces_the_earlier_one(drive):
    async with drive(toasts=True) as ui:
        await ui.press("ctrl+z", "ctrl+y", "ctrl+z")
        assert (ui.text.count("Nothing to undo"), ui.text.count("Nothing to redo")) == (1, 1)


async def test_a_notification_that_expires_as_its_toast_is_made_does_not_freeze_the_app(drive):
    async with drive(toasts=True) as ui:
        await ui.press("ctrl+z")
        (notification,) = ui.app._notifications
        notification.raised_at -= 60
        assert notification.has_expired and Toast(notification)._timeout > 0


async def test_the_theme_is_switched_and_remembered(drive):
    async with drive() as ui:
        await ui.command("light and the dark")
        assert not ui.app.current_theme.dark and themes.remembered() is themes.LIGHT


async def test_tabs_are_built_when_first_shown_and_keep_their_focus(drive):
    async with drive() as ui:
        assert not ui.app.screen.query("EvaluateTab")
        await ui.click_text("▸balance")
        focused = ui.app.focused
        await ui.click_text("Evaluate")
        assert ui.app.screen.query_one("EvaluateTab").display and "Probe" not in ui.text
        await ui.press("ctrl+t", "ctrl+t")
        assert ui.app.focused is focused


def test_the_manual_lists_every_key_of_build_and_of_the_app():
    manual = (Path(__file__).parents[3] / "docs/keys.md").read_text()
    missing = [c.title for c in (*general_commands(FewshotApp), *tab_commands("build")) if c.title not in manual]
    assert not missing and all(tab.title in manual for tab in TABS.values())


async def test_no_command_names_its_place_twice(drive):
    async with drive() as ui:
        await ui.press("f4", "f1")
        assert "Skip the line" in ui.text and "Review: " not in ui.text
        await ui.press("escape", "ctrl+p")
        await ui.type("verdict")
        assert "Adapt: Teach" in ui.text and "Adapt: Adapt:" not in ui.text
