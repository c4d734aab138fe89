"""Seeded random use of the whole app. For a long walk: WALK_STEPS=5000 WALK_SEED=7 pytest THIS_FILE"""

import importlib
import os
import pkgutil
import random
from dataclasses import replace
from itertools import chain, combinations

import pytest
from textual import events

import fewshot_tui
from engine.project.project import Row
from fewshot_tui.screens.adapt.tab import AdaptTab
from fewshot_tui.screens.commands import run_command, tab_commands
from fewshot_tui.screens.dialogs.pick_file import PickFile
from fewshot_tui.screens.tabs import TABS

STEPS = int(os.environ.get("WALK_STEPS", 100))
SEED = int(os.environ.get("WALK_SEED", 0))
KEYS = [
    *"abcdefghijklmnopqrstuvwxyzFO1234567[ ",
    *["enter", "tab", "down", "escape"] * 6,
    *["shift+tab", "up", "left", "right", "home", "end", "pageup", "pagedown", "delete", "backspace"],
    *(f"ctrl+{letter}" for letter in "afglnoprstuyz"),
    *(f"f{number}" for number in (1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 9)),
]
PASTES = ["", " \u200b", "hello", "one\ntwo\n\nthree", "[red]x [\x1b[2J", "取消订单 👍", "x" * 3000, "logs.txt", "0.3"]
PHRASES = [
    [*"hi you", "enter"],
    ["f2", *"stop", "ctrl+g", "enter"],
    ["ctrl+n", *"new", "enter"],
    ["ctrl+f", "o", "down", "ctrl+a", "m", *"many", "enter"],
    ["f8", *"rasa", "enter", "enter"],
    ["f4", "ctrl+l", *"logs.txt", "enter"],
    *(["f2", "escape", *["shift+tab"] * back, key, "enter"] for back in (2, 3) for key in "mx"),
]
"""Runs of keys that reach edits, which single keys seldom do."""
TOPICS = "what is my balance", "cancel my order", "stop the order", "hi hello", "gift voucher", "voucher for a gift"
ANIMALS = "zebra", "quokka", "vixen", "jaguar", "kiwi", "yak", "wombat", "puffin"
LOGS = "\n".join(f"{topic} {end}" for topic in TOPICS for end in ("please", "now", "today", "mate", "ok", "asap"))
FAR_LOGS = "\n".join(map(" ".join, combinations(ANIMALS, 4)))
LEAVING = {"enter", "escape", "tab", "shift+tab", "ctrl+t", "f2", "f3", "f4", *"1234567"}
ROUTES = [
    "f2 escape, +hello, enter",
    "f2 escape, +hello, ctrl+g",
    *(f"f2 escape{' shift+tab' * back}" for back in range(1, 6)),
    "f2 ctrl+f down",
    "f1",
    "f5",
    "f6",
    "ctrl+o, +logs.csv, enter",
    "f8, +rasa/, enter",
    "f8",
    "f9, +Open another, enter",
    *(f"f3, {number}" for number in range(1, 8)),
    "f3 1, F",
    "f4",
    f"f4, +{LOGS}, n, tab tab",
    f"f4 escape 1, +{LOGS}, n",
    *["f4 tab"] * 3,
    f"f4 escape 1, +{FAR_LOGS}",
    *(f"f4 escape 1, +{LOGS}, {keys}" for keys in ("1", "2", "3", "3 tab")),
]
"""From anywhere to each place that has keys. A + starts a paste."""
SIZES = [(120, 36), (120, 36), (80, 24), (80, 24), (200, 60), (100, 30), (50, 14), (8, 4)]


@pytest.fixture
def project(base_project, tiny_model, tmp_path, monkeypatch):
    """The walk can name files to write. It types no "/" into a field, and is given no other way out of this folder."""
    monkeypatch.chdir(tmp_path)
    matching = PickFile.matching

    def matching_below(dialog, typed):
        return [choice for choice in matching(dialog, typed) if choice.value.is_relative_to(tmp_path)]

    monkeypatch.setattr(PickFile, "matching", matching_below)
    monkeypatch.setattr("engine.models.lookup.BUNDLED", tiny_model.parent)
    monkeypatch.setattr("fewshot_tui.screens.start.copy_demo", lambda *_: tmp_path / "bot.toml")
    (tmp_path / "logs.txt").write_text(LOGS)
    (tmp_path / "logs.csv").write_text("text,intent\nhey there,greet\n")
    (tmp_path / "rasa").mkdir()
    (tmp_path / "rasa" / "nlu.yml").write_text(
        "nlu:\n- intent: greet\n  examples: |\n    - hi\n    - hey [you](person)\n    - stop the order\n"
    )
    tests = Row("hello there", "greet"), Row("pineapple", None), Row("stop my order", "balance")
    return replace(base_project, out_of_domain=("hello", "nice day", "Nice day"), tests=tests)


def own_bindings():
    """Each class of the app that binds a key, with the key's action."""
    for found in pkgutil.walk_packages(fewshot_tui.__path__, "fewshot_tui."):
        if found.name.split(".")[1] in ("app", "screens", "widgets"):
            for kind in vars(importlib.import_module(found.name)).values():
                if isinstance(kind, type) and kind.__module__ == found.name:
                    yield from ((kind, binding.action) for binding in vars(kind).get("BINDINGS", ()))


def active_keys(ui, among):
    """Those of the bindings that are active where the focus is, with a key for each.

    Textual's `active_bindings` would hide the arrows behind a field's own, which pass them on.
    """
    found = {}
    for node, bindings in ui.app.screen._modal_binding_chain:
        for key, binding in bindings:
            wins = binding.priority or (key not in found and not binding.action.startswith(("scroll_", "page_")))
            if wins and ui.app._check_action_state(binding.action, node):
                found[key] = node, binding.action
    kinds = ((key, kind, action) for key, (node, action) in found.items() for kind in type(node).__mro__)
    return {(kind, action): key for key, kind, action in kinds if (kind, action) in among}


async def follow(ui, route, project):
    if ui.state.project != project:
        ui.state.edit("start again", lambda _: project)
        await ui.settle()
    for step in route.split(", "):
        if step.startswith("+"):
            await ui.paste(step[1:])
        else:
            for key in step.split():
                ui.send(key)
            await ui.settle()


async def press_new_keys(ui, left):
    """Until the main screen is back with no key that is `left`. Those that lead elsewhere come last."""
    for _ in range(2 * len(left) + 5):
        if not (keys := active_keys(ui, left)) and not ui.app.screen_stack[2:]:
            return
        binding = min(keys, key=lambda binding: keys[binding] in LEAVING, default=None)
        left.discard(binding)
        await ui.press(keys.get(binding, "escape"))


async def test_every_key_that_the_app_binds_can_be_pressed(drive, project, monkeypatch):
    """A key in a new place fails this, until `ROUTES` leads there."""
    left = set(own_bindings()) - {(AdaptTab, "cancel")}  # It is active only while work runs.
    async with drive(project, size=(80, 24)) as ui:
        monkeypatch.setattr(ui.app, "action_quit", lambda: None)
        original = ui.state.project
        for route in ROUTES:
            before = None
            while len(left) != before:
                before = len(left)
                await follow(ui, route, original)
                await press_new_keys(ui, left)
                assert ui.app.is_running and ui.state.project == ui.saved, route
    assert not left, ", ".join(sorted(f"{kind.__name__}: {action}" for kind, action in left))


async def test_no_run_of_keys_pastes_clicks_and_resizes_breaks_the_app(drive, project, monkeypatch):
    chance, bindings = random.Random(SEED), set(own_bindings())
    async with drive(project, toasts=True) as ui:
        monkeypatch.setattr(ui.app, "action_quit", lambda: None)
        for step in range(STEPS):
            kind = chance.random()
            if kind < 0.3:
                await ui.settle()
                ui.send(chance.choice(sorted(set(active_keys(ui, bindings).values()) - {"slash"})))
            elif kind < 0.7:
                ui.send(chance.choice(KEYS))
            elif kind < 0.8:
                for key in chance.choice(PHRASES):
                    ui.send(key)
            elif kind < 0.87:
                ui.app.post_message(events.Paste(chance.choice(PASTES)))
            elif kind < 0.97:
                await ui.settle()
                place = chance.randrange(ui.app.size.width), chance.randrange(ui.app.size.height)
                await ui.click(offset=place, times=chance.choice((1, 2)))
            else:
                await ui.resize(*chance.choice(SIZES))
            # Half of the steps come in a burst, on top of work that is still under way.
            if chance.random() < 0.5:
                ui.state.check_disk()
                await ui.settle()
                assert ui.app.is_running and "\x1b" not in ui.text, f"step {step}"
        await ui.settle()
        assert ui.state.project == ui.saved


async def test_every_command_runs_in_any_order_and_undo_takes_all_back(drive, project):
    commands = list(chain.from_iterable(map(tab_commands, TABS)))
    random.Random(SEED).shuffle(commands)
    async with drive(project) as ui:
        main, original = ui.app.screen, ui.state.path.read_bytes()
        for command in commands:
            ui.app.call_later(run_command, main, command)
            await ui.settle()
            for key in ("enter", *["escape"] * 3):
                if ui.app.screen is not main:
                    await ui.press(key)
            assert ui.app.screen is main and ui.state.project == ui.saved, command.title
        assert ui.state.path.read_bytes() != original
        for _ in commands:
            ui.state.undo()
        await ui.settle()
        assert ui.state.path.read_bytes() == original
