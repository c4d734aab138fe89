import re
from dataclasses import replace

from engine.classifier.verdict import ASK_MARGIN
from engine.evaluation.threshold_effect import threshold_outcomes
from engine.project.file import read_project


async def test_keys_move_the_threshold_from_the_probe_and_back_to_automatic(drive):
    async with drive() as ui:
        automatic = ui.state.threshold
        await ui.press("pageup", "pageup", "pagedown")
        assert ui.saved.threshold == ui.state.threshold == round(round(automatic + 0.01, 2), 2)
        assert ui.app.focused.id == "probe"
        await ui.press("ctrl+r")
        assert ui.saved.threshold is None and ui.state.threshold == automatic


async def test_the_mouse_moves_it_and_verdicts_and_the_estimate_follow(drive):
    async with drive() as ui:
        await ui.type("cancel the order")
        await ui.press("enter")
        assert ui.text.count("✔ cancel") == 2
        await ui.pilot.mouse_down("ThresholdPanel", (10, 1))
        await ui.pilot.hover("ThresholdPanel", (55, 1))
        await ui.pilot.mouse_up("ThresholdPanel", (55, 1))
        await ui.settle()
        assert ui.saved.threshold == 1
        assert "✘ out of domain" in ui.text and "✘ cancel the order" in ui.text
        shares = threshold_outcomes(ui.saved, ui.state.predictor).verdict_shares(1)
        assert re.search(f"{shares.asked:.0%} asked .* off-topic: {shares.ood_rejected:.0%}", ui.text)
        await ui.click_text("↺ auto")
        assert ui.saved.threshold is None and "✔ cancel" in ui.text


async def test_a_run_of_moves_is_one_step_to_undo(drive, monkeypatch):
    monkeypatch.setattr("fewshot_tui.state.THRESHOLD_REST", 60)
    async with drive() as ui:
        for _ in range(5):
            ui.send("pageup")
        await ui.press("ctrl+z")
        assert ui.saved.threshold is None and ui.state.automatic


async def test_a_move_just_before_quitting_is_saved(drive):
    async with drive() as ui:
        ui.state.set_threshold(0.9)
    assert read_project(ui.state.path).threshold == 0.9


async def test_automatic_also_takes_back_the_band_that_a_goal_set(drive, base_project):
    async with drive(replace(base_project, ask_floor=0.1, ask_margin=4.0)) as ui:
        await ui.click_text("↺ auto")
        assert (ui.saved.ask_floor, ui.saved.ask_margin, ui.state.predictor.rule.margin) == (None, None, ASK_MARGIN)
