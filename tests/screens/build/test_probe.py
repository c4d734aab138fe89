import re
import string
from dataclasses import replace

from engine.api import build
from engine.project.edits import examples_of
from engine.project.project import Project, Row
from fewshot_tui.screens.build.verdict import reason


def earlier(ui, text):
    """The line of an earlier probe."""
    return next(line for line in ui.lines if re.search(f"[✔✘?] {text}", line) and "Probe" not in line)


async def test_the_probe_has_the_focus_and_shows_the_engines_scores(drive):
    async with drive() as ui:
        assert ui.app.focused.parent.border_title == "Probe"
        await ui.type("cancel the order")
        prediction = build(ui.saved).predict("cancel the order")
        assert "✔ cancel" in ui.text
        for intent, score in prediction.ranking:
            assert re.search(rf"{intent} .*┃.* {score:.2f}", ui.text)
        await ui.press("escape")
        assert "┃" not in ui.text


async def test_a_rejection_names_the_closest_intent_and_the_gap(drive):
    async with drive() as ui:
        await ui.type("zebra quiz")
        prediction = build(ui.saved).predict("zebra quiz")
        assert "✘ out of domain" in ui.text
        assert f"closest: {prediction.best}, missed by {prediction.threshold - prediction.score:.2f}" in ui.text


async def test_the_words_that_carried_the_score_are_named_and_underlined(drive):
    async with drive() as ui:
        await ui.type("please cancel")
        assert "carried by cancel" in ui.text
        underlined = [segment.text for segment in ui.app.focused.render_line(0) if segment.style.underline]
        assert underlined == ["cancel"]


async def test_a_nearest_example_leads_to_that_example(drive):
    async with drive() as ui:
        await ui.type("stop the order now")
        await ui.click("#nearest", (3, 0))
        assert ui.app.focused.current == "stop the order"
        assert "─ cancel ─" in ui.text


async def test_teaching_makes_an_example_and_earlier_probes_are_scored_again(drive):
    async with drive() as ui:
        await ui.type("zebra quiz")
        await ui.press("enter")
        assert "out of domain" in earlier(ui, "zebra quiz")
        await ui.press("ctrl+g")
        await ui.type("greet")
        await ui.press("enter")
        assert examples_of(ui.saved, "greet")[-1] == "zebra quiz"
        assert "greet" in earlier(ui, "zebra quiz").split("zebra quiz")[-1]


async def test_teaching_makes_a_counter_example_a_test_or_a_new_intent(drive):
    async with drive() as ui:
        await ui.type("cancel my gym class")
        await ui.press("ctrl+g", "down", "enter")
        assert ui.saved.out_of_domain == ("cancel my gym class",)
        assert "✘ out of domain" in ui.text
        await ui.type("cancel the order")
        await ui.press("ctrl+g", "ctrl+t")
        assert ui.saved.tests == (Row("cancel the order", "cancel"),)
        await ui.type("see you")
        await ui.press("ctrl+g")
        await ui.type("bye")
        await ui.press("enter")
        assert examples_of(ui.saved, "bye") == ("see you",)


async def test_earlier_probes_come_back_and_can_be_forgotten(drive):
    async with drive() as ui:
        for text in ("first one", "second one"):
            await ui.type(text)
            await ui.press("enter")
        await ui.press("up")
        assert ui.app.focused.value == "first one"
        await ui.click_text("second one")
        await ui.press("delete")
        assert "second one" not in ui.text


async def test_a_very_long_paste_is_scored_and_the_user_told(drive):
    async with drive() as ui:
        await ui.paste("cancel my order\n" + "word " * 12000 + "the end")
        assert ui.app.focused.text.startswith("cancel my order\nword")
        assert "the end" in ui.text and "Only the start" in ui.text and "┃" in ui.text


async def test_every_sign_can_be_typed_and_a_slash_searches_only_outside_a_field(drive):
    async with drive() as ui:
        await ui.type(f"24/7 {string.punctuation}")
        assert ui.app.focused.id == "probe" and ui.app.focused.value == f"24/7 {string.punctuation}"
        await ui.click_text("+ add an example")
        await ui.type("/start and/or")
        await ui.press("enter")
        assert ui.saved.intents[0].examples[-1] == "/start and/or"
        await ui.press("up", "/")
        assert "─ Search ─" in ui.text


async def test_a_near_tie_is_a_question_unless_the_project_never_asks(drive):
    twins = Project.from_rows([Row("switch my plan up", "upgrade"), Row("switch my plan dn", "downgrade")])
    async with drive(twins) as ui:
        await ui.type("switch my plan")
        assert re.search(r"\? ask: \w+grade or \w+grade", ui.text) and "too close to call" in ui.text
        assert "▓┃" in ui.text and "░●" in ui.text
        await ui.click_text("asks when unsure")
        await ui.click_text("Never asks")
        assert ui.saved.policy == "never_ask"
        assert re.search(r"✔ \w+grade", ui.text) and "░" not in ui.text


async def test_a_pasted_e_mail_shows_each_request_with_its_passage(drive):
    async with drive() as ui:
        await ui.paste(
            "Hello,\n\nWhat is my balance now? Also, stop the order.\n\nOn 5 May, Bank wrote:\n> good morning"
        )
        assert re.search(r"✔ balance +What is my balance now\?", ui.text)
        assert re.search(r"✔ cancel +stop the order\.", ui.text) and "✔ greet" not in ui.text
        ui.assert_snapshot()


async def test_a_refusal_and_a_correction_are_explained(drive):
    async with drive() as ui:
        await ui.type("don't cancle my order")
        assert "✘ refused" in ui.text and "says no to cancel" in ui.text and "read cancle as cancel" in ui.text


async def test_a_question_about_what_may_be_a_refusal_says_so(drive):
    async with drive() as ui:
        doubted = replace(ui.state.predictor.predict_many(["cancel my order"])[0], may_refuse="cancel")
        assert reason(doubted, 50).plain == "the text may say no to cancel"


async def test_a_small_screen_names_the_intent_of_each_nearest_example(drive):
    async with drive(size=(80, 24)) as ui:
        await ui.type("cancel my order now")
        assert re.search(r"cancel my order +cancel +\d\.\d\d", ui.text)


async def test_a_short_probe_is_shown_once_after_an_edit_in_another_tab(drive):
    async with drive() as ui:
        await ui.type("good day to you")
        await ui.press("f3", "right", "f2")
        assert ui.text.count("good day to you") == 1
