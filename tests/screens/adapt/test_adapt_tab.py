import asyncio
import itertools
import shutil
import threading
from dataclasses import replace

import pytest
from textual import events

from engine.api import build
from engine.corpus.adapt import pipeline
from engine.corpus.adapt.location import adaptation_file
from engine.models.card import ModelCard
from engine.project.edits import delete_intent, examples_of, set_model
from fewshot_tui.screens.adapt.changes import BeforeAndAfter, ChangedPanel
from fewshot_tui.screens.adapt.discover import DiscoverPage
from fewshot_tui.screens.adapt.review import ReviewPage
from fewshot_tui.widgets.text_list import TextList

TOPICS = (
    "what is my balance|show my account total|how much money do I have",
    "cancel my order|stop the order|call off my purchase",
    "hello good morning|hi hello|good morning hi",
    "gift voucher wrap|birthday gift voucher|voucher for a gift",
)
ENDINGS = "please", "now", "today", "mate", "ok", "asap"
LINES = [f"{start} {end}" for topic in TOPICS for start, end in itertools.product(topic.split("|"), ENDINGS)]
LOGS = "\n".join(LINES)


def rows(ui, page):
    return ui.app.screen.query_one(page).query_one(TextList).rows


async def paste_logs(ui, *keys):
    await ui.press("f4")
    await ui.paste(LOGS)
    await ui.press(*keys)


@pytest.mark.parametrize("size", [(120, 36), (80, 24)])
async def test_a_paste_shows_before_and_after_and_changes_nothing_until_it_is_kept(drive, size):
    async with drive(size=size) as ui:
        await paste_logs(ui)
        assert all(part in ui.text for part in ("not kept yet", "Answered", "Pseudo-labels", "changed"))
        assert not ui.state.predictor.adapted and not adaptation_file(ui.state.path).exists()
        ui.assert_snapshot()
        await ui.press("k")
        assert ui.state.predictor.adapted and build(ui.saved, ui.state.path).adapted
        assert ".fewshot/bot.toml.adaptation" in ui.text


async def test_discard_keeps_nothing_and_the_corpus_can_be_adapted_to_again(drive):
    async with drive() as ui:
        await paste_logs(ui, "d", "k")
        assert "Discarded" in ui.text and not adaptation_file(ui.state.path).exists()
        await ui.press("a")
        assert "not kept yet" in ui.text


async def test_after_a_restart_it_is_shown_serves_as_the_corpus_and_can_be_undone(drive):
    async with drive() as ui:
        await paste_logs(ui, "k")
    async with drive(path=ui.state.path) as ui:
        assert ui.state.predictor.adapted
        await ui.press("f4")
        assert "Kept" in ui.text and "Answered" in ui.text
        await ui.press("tab", "3")
        assert "gift" in ui.text
        await ui.press("1", "tab", "u", "enter")
        assert not ui.state.predictor.adapted and not adaptation_file(ui.state.path).exists()
        assert "Retained" not in ui.text


async def test_a_damaged_adaptation_is_explained_and_can_be_deleted(drive, tmp_path):
    file = adaptation_file(tmp_path / "bot.toml")
    file.parent.mkdir()
    file.write_bytes(b"junk")
    async with drive() as ui:
        await ui.press("f4")
        assert "damaged" in ui.text
        await ui.press("tab", "u", "enter")
        assert ui.state.predictor and not file.exists()


@pytest.mark.parametrize("key", ["escape", "ctrl+q"])
async def test_cancelling_or_quitting_stops_the_work(drive, monkeypatch, key):
    started, stopped = threading.Event(), threading.Event()

    def endless(project, predictor, progress, new_domain):
        started.set()
        try:
            while not stopped.wait(0.001):
                progress.step("Holding out examples", 0, 1)
        finally:
            stopped.set()

    monkeypatch.setattr(pipeline, "Guard", endless)
    async with drive() as ui:
        await ui.press("f4")
        ui.app.post_message(events.Paste(LOGS))
        assert await asyncio.to_thread(started.wait, 30)
        ui.send(key)
        assert await asyncio.to_thread(stopped.wait, 30)
        if key == "escape":
            await ui.settle()
            assert "Cancelled" in ui.text and "not kept yet" not in ui.text


async def test_logs_beside_the_project_are_offered_and_a_wrong_path_is_explained(drive, tmp_path):
    (tmp_path / "bot-logs.txt").write_text(LOGS)
    async with drive() as ui:
        await ui.press("f4")
        assert ui.app.focused.selected_text == "bot-logs.txt"
        await ui.press("right")
        await ui.type("x/y")
        await ui.press("enter")
        assert "bot-logs.txtx/y" in ui.text and "not kept yet" not in ui.text
        await ui.press(*["backspace"] * 3, "enter")
        assert "bot-logs.txt: 72 lines" in ui.text and "not kept yet" in ui.text


async def test_typed_lines_add_up_and_too_few_are_explained(drive):
    async with drive() as ui:
        await ui.press("f4")
        for line in ("hi there", "stop it"):
            await ui.type(line)
            await ui.press("enter")
        await ui.press("enter")
        assert "2 lines" in ui.text and "too small" in ui.text


async def test_each_review_key_labels_the_line_on_show_and_the_classifier_follows(drive):
    async with drive() as ui:
        await paste_logs(ui, "2")
        queue = rows(ui, ReviewPage)
        ui.assert_snapshot()
        accepted = queue.current
        await ui.press("enter")
        rejected = queue.current.text
        await ui.press("x")
        skipped = queue.current.text
        await ui.press("s")
        picked = queue.current.text
        await ui.press("p")
        await ui.type("gifts")
        await ui.press("enter")
        assert accepted.text in examples_of(ui.saved, accepted.ranking[0].intent)
        assert (ui.saved.out_of_domain, examples_of(ui.saved, "gifts")) == ((rejected,), (picked,))
        assert ui.state.predictor.predict(picked).intent == "gifts"
        assert not {accepted.text, rejected, skipped, picked} & {each.text for each in queue.items}


async def test_a_burst_of_keys_labels_as_many_lines(drive):
    async with drive() as ui:
        await paste_logs(ui, "2")
        await ui.type("xxxxx")
        assert len(ui.saved.out_of_domain) == 5


async def test_the_palette_shows_the_queue_before_it_labels_anything(drive):
    async with drive() as ui:
        await paste_logs(ui, "2", "1")
        await ui.command("Review: mark")
        assert "Which intent is this?" in ui.text and not ui.saved.out_of_domain


async def test_one_key_makes_a_candidate_an_intent_without_the_dropped_line(drive):
    async with drive() as ui:
        await paste_logs(ui, "3")
        candidate = rows(ui, DiscoverPage).current
        ui.assert_snapshot()
        await ui.press("tab", "delete", "enter")
        examples = examples_of(ui.saved, candidate.name)
        assert "gift" in candidate.name and examples[0] == candidate.lines[1] and candidate.lines[0] not in examples
        assert not rows(ui, DiscoverPage).items
        await ui.press("ctrl+z")
        assert rows(ui, DiscoverPage).current.name == candidate.name


async def test_the_pages_follow_edits_and_another_model(drive, tiny_model, tmp_path):
    other = shutil.copytree(tiny_model, tmp_path / "other")
    replace(ModelCard.read(other), name="other", fingerprint="other", prompt="say ").write(other)
    async with drive() as ui:
        await paste_logs(ui, "k")
        ui.state.edit("", lambda project: set_model(delete_intent(project, "greet"), str(other)))
        await ui.settle()
        assert "Rebuilt for other" in ui.text and "Answered" in ui.text and "greet" not in ui.text
        await ui.press("2")
        assert rows(ui, ReviewPage).items


async def test_markup_and_control_codes_in_the_corpus_stay_text(drive):
    async with drive() as ui:
        await ui.press("f4")
        await ui.paste("\n".join(f"[/]\x1b {line}" for line in LINES))
        for page in "23":
            await ui.press(page)
            assert "[/]\\x1b" in ui.text and "\x1b" not in ui.text


async def test_after_a_restart_what_is_typed_goes_into_the_field(drive):
    async with drive() as ui:
        await paste_logs(ui, "k")
        assert "type a file's path" not in ui.text
    async with drive(path=ui.state.path) as ui:
        before = ui.saved
        await ui.press("f4")
        await ui.type("logs2.txt")
        assert ui.app.focused.value == "logs2.txt" and ui.saved == before


async def test_one_key_says_that_a_changed_verdict_is_wrong_and_teaches_the_right_one(drive, monkeypatch):
    monkeypatch.setattr("fewshot_tui.screens.adapt.alignment.SECONDS", 0.01)
    async with drive() as ui:
        await paste_logs(ui, "n", "tab", "tab")
        text = rows(ui, ChangedPanel).current.changed.text
        await ui.press("w")
        await ui.type("greet")
        await ui.press("enter")
        assert text in examples_of(ui.saved, "greet")
        assert text not in [each.changed.text for each in rows(ui, ChangedPanel).items]


@pytest.mark.parametrize("size", [(120, 36), (80, 24)])
async def test_a_far_corpus_is_asked_about_and_a_new_domain_is_pictured_and_accepted(drive, monkeypatch, size):
    monkeypatch.setattr("fewshot_tui.screens.adapt.alignment.SECONDS", 0.01)
    words = "zebra quokka vixen jaguar kiwi yak wombat puffin"
    lines = [" ".join(some) for some in itertools.combinations(words.split(), 4)]
    async with drive(size=size) as ui:
        await ui.press("f4")
        await ui.paste("\n".join(lines))
        assert "Off-topic, or a new domain?" in ui.text
        await ui.press("o")
        assert "almost wholly off-topic" in ui.text
        await ui.press("n")
        assert all(part in ui.text for part in ("✔ DBA", "The two domains", "○ examples", "Answered"))
        assert not ui.state.predictor.predict("yak zebra kiwi").intent
        await ui.press("k")
        assert ui.state.predictor.predict("yak zebra kiwi").intent


async def test_marked_lines_are_labelled_at_once_and_a_line_can_be_a_test(drive):
    async with drive() as ui:
        await paste_logs(ui, "2", "slash")
        await ui.type("voucher")
        await ui.press("ctrl+a", "x")
        assert set(ui.saved.out_of_domain) == {line for line in LINES if "voucher" in line}
        await ui.press("ctrl+z", "escape")
        shown = rows(ui, ReviewPage).current
        await ui.press("t", "enter")
        assert not ui.saved.out_of_domain and ui.saved.tests == ((shown.text, shown.ranking[0].intent),)
        assert shown.text not in [each.text for each in rows(ui, ReviewPage).items]


async def test_candidates_merge_and_stay_dismissed_after_a_restart(drive):
    logs = "\n".join([*LINES, *(f"zebra quokka vixen {end}" for end in ENDINGS)])
    async with drive() as ui:
        await ui.press("f4")
        await ui.paste(logs)
        await ui.press("3")
        sizes = [each.size for each in rows(ui, DiscoverPage).items]
        await ui.press("m", "enter")
        assert [each.size for each in rows(ui, DiscoverPage).items] == [sum(sizes[:2]), *sizes[2:]]
        await ui.press("x")
        assert len(rows(ui, DiscoverPage).items) == len(sizes) - 2
    async with drive(path=ui.state.path) as ui:
        await ui.press("f4")
        await ui.paste(logs)
        await ui.press("3")
        assert "2 dismissed" in ui.text
        await ui.press("u")
        assert [each.size for each in rows(ui, DiscoverPage).items] == sizes


async def test_the_corpus_is_saved_with_its_verdicts(drive, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with drive() as ui:
        await paste_logs(ui, "v", "enter")
    written = (tmp_path / "bot-verdicts.csv").read_text("utf-8-sig").splitlines()
    assert len(written) == len(LINES) + 1 and "verdict" in written[0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("tickets.csv", "Key,Owner,Details\nA-1,Ann,hello\nA-2,Bo,cancel my order\n"),
        ("tickets.jsonl", '{"Key": "A-1", "Details": "hello"}\n{"Key": "A-2", "Details": "cancel my order"}\n'),
    ],
)
async def test_a_table_of_unknown_columns_asks_which_holds_the_messages(drive, tmp_path, monkeypatch, name, content):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text(content)
    async with drive(size=(80, 24)) as ui:
        await ui.press("f4")
        await ui.type(name)
        await ui.press("enter")
        assert "Which column" in ui.text and "--column" not in ui.text
        await ui.press("escape", "enter")
        await ui.type("details")
        await ui.press("enter")
        assert f"{name}: 2 lines" in ui.text and "v saves the corpus" in ui.text
        await ui.press("v", "enter")
    assert "greet" in (tmp_path / name.replace(".", "-verdicts.")).read_text()


async def test_another_corpus_is_compared_from_the_top_of_the_list(drive):
    async with drive(size=(80, 24)) as ui:
        await paste_logs(ui, "tab", "end")
        intents = ui.app.screen.query_one(BeforeAndAfter).intents
        assert intents.index > 0
        await ui.paste("\n".join(LINES[1:]))
        assert intents.items and (intents.index, intents.scroll_offset.y) == (0, 0)
