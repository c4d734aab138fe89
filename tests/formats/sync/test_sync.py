import difflib
import json
import shutil

import pytest

from engine.errors import InputError
from engine.formats.sync.folder import RasaFolder
from engine.formats.sync.plan import plan_sync
from engine.project import bulk, edits
from engine.project.project import Intent, Project, Row
from engine.project.store import ProjectStore
from fewshot_tui.cli import main

PAY = Row("pay my visa bill", "pay")
SETTLE = Row("settle the invoice", "pay")


def synced_diff(bot):
    """The lines that a sync takes from Rasa's files, and those that it adds."""

    def lines():
        return [line for path in sorted(bot.folder.rglob("*.yml")) for line in bot.text(path).split("\n")]

    before = lines()
    assert not bot.sync().conflicts and bot.agrees
    changed = [line for line in difflib.ndiff(before, lines()) if line[0] in "+-"]
    return sorted(changed, key=lambda line: line[0] == "+")


def test_the_first_sync_makes_the_project_and_the_second_changes_nothing(make_bot, tmp_path):
    bot = make_bot(tmp_path)
    rasa = bot.files()
    assert bot.sync(dry_run=True).changed and bot.files() == rasa
    bot.sync()
    assert bot.agrees and rasa.items() <= (files := bot.files()).items()
    assert [intent.name for intent in bot.project.intents if intent.retrieval] == ["faq/cost"]
    assert bot.project.out_of_domain == ("order a pizza",)
    assert not bot.sync().changed and bot.files() == files


@pytest.mark.parametrize(
    ("edit", "arguments", "diff"),
    [
        (edits.add_examples, ("greet", ["yo: #1"]), ["+     - yo: #1"]),
        (edits.add_examples, ("complain", ["so: bad"]), ['+       - text: "so: bad"']),
        (edits.add_examples, (None, ["a[0][1]"]), ["+     - a[[][]0][1]"]),
        (bulk.delete_examples, ([SETTLE],), ["-     - settle the invoice"]),
        (
            bulk.move_examples,
            ([Row("hey Sam", "greet")], "faq/cost"),
            ["-     - hey [Sam](name)", "+       - hey [Sam](name)"],
        ),
        (
            edits.edit_example,
            (Row("send Ann some money", "pay"), "wire money to Ann"),
            ["-     - send [Ann](name) some money", "+     - wire money to [Ann](name)"],
        ),
        (
            edits.edit_example,
            (Row("this is awful", "complain"), "it is awful"),
            ["-           this is [awful](mood)", "+           it is [awful](mood)"],
        ),
        (
            edits.rename_intent,
            ("greet", "007"),
            ["- - intent: greet  # any time of day", '+ - intent: "007"  # any time of day'],
        ),
    ],
)
def test_an_edit_changes_only_its_own_lines(bot, edit, arguments, diff):
    bot.edit(edit, *arguments)
    assert synced_diff(bot) == diff


def test_a_move_keeps_every_annotation_and_an_example_s_metadata(bot):
    bot.edit(bulk.move_examples, [PAY], "complain")
    bot.edit(bulk.move_examples, [Row("this is awful", "complain")], "greet")
    bot.sync()
    assert bot.agrees and "[visa](card)" in bot.text("data/more.yml") and '\\"value\\"' in bot.text("data/more.yml")
    moved = "  - intent: greet\n    examples:\n      - text: |\n          this is [awful](mood)\n        metadata:\n"
    assert moved + "          sentiment: negative\n" in bot.text("data/more.yml")


def test_a_rewording_names_the_annotation_that_it_cannot_keep(bot):
    bot.edit(edits.edit_example, Row("hey Sam", "greet"), "hey Samuel")
    assert "[Sam](name)" in bot.sync().notes[0]


def test_rasa_s_edits_reach_the_project_which_keeps_its_own_settings(bot):
    bot.edit(edits.set_intent_threshold, "pay", 0.9)
    bot.edit(edits.add_test, "pay up", "pay")
    bot.edit(edits.add_examples, "pay", ["pay it"])
    bot.replace("intent: pay", "intent: pay_bill")
    bot.replace("settle the invoice", "clear my debt")
    bot.replace("    - hello there\n", "")
    bot.sync()
    pay = edits.find_intent(bot.project, "pay_bill")
    assert pay.examples == ("pay my visa bill", "clear my debt", "send Ann some money", "pay it")
    assert bot.agrees and pay.threshold == 0.9 and bot.project.tests == (Row("pay up", "pay_bill"),)


def test_new_renamed_and_deleted_intents_name_their_places(bot):
    bot.edit(edits.rename_intent, "pay", "pay_bill")
    bot.edit(edits.delete_intent, "faq/cost")
    bot.edit(edits.add_intent, "bye")
    bot.edit(edits.add_examples, "bye", ["see you"])
    places = {
        text.split('"')[1]: [(file.rpartition("/")[2], line) for file, line in places]
        for text, places in bot.sync().reminders
    }
    assert places == {
        "pay": [("rules.yml", 4), ("domain.yml", 3), ("domain.yml", 10)],
        "faq/cost": [("more.yml", 12), ("domain.yml", 5)],
        "bye": [("domain.yml", 1)],
    }
    assert bot.agrees and "# Kept with their mood." in bot.text("data/more.yml")
    assert "\n\n- intent: bye\n  examples: |\n    - see you\n\n- synonym" in bot.text()


REWORD = (edits.edit_example, SETTLE, "cover the bill")
CONFLICTS = {
    "two rewordings": (REWORD, ("settle the invoice", "square up")),
    "rewording and deletion": (REWORD, ("    - settle the invoice\n", "")),
    "move and rewording": ((bulk.move_examples, [SETTLE], "greet"), ("settle the", "settle that")),
    "move and deletion": ((bulk.move_examples, [SETTLE], None), ("    - settle the invoice\n", "")),
    "deletion and annotation": ((bulk.delete_examples, [SETTLE]), ("the invoice", "the [invoice](paper)")),
    "two intents": ((edits.add_examples, "pay", ["howdy"]), ("- hello there\n", "- hello there\n    - howdy\n")),
    "two renames": ((edits.rename_intent, "pay", "a"), ("intent: pay", "intent: b")),
    "deleted and added to": ((edits.delete_intent, "pay"), ("    - settle", "    - pay now\n    - settle")),
}


@pytest.mark.parametrize("prefer", ["project", "rasa"])
@pytest.mark.parametrize("kind", CONFLICTS)
def test_a_conflict_stays_until_a_side_is_chosen(bot, kind, prefer):
    bot.edit(*CONFLICTS[kind][0])
    bot.replace(*CONFLICTS[kind][1])
    bot.edit(edits.add_examples, "faq/cost", ["price?"])
    project, text = bot.project, bot.text()
    for _ in range(2):
        assert len(bot.sync().open_conflicts) == 1
        assert (bot.project, bot.text()) == (project, text) and "price?" in bot.text("data/more.yml")
    winner = set(project.rows()) if prefer == "project" else bot.rasa_rows
    assert not bot.sync(prefer).open_conflicts
    assert bot.agrees and bot.rasa_rows == winner and not bot.sync().changed


def test_a_name_that_rasa_would_misread_is_not_synced(bot):
    for name in ("billing/refund", "faq/hours"):
        bot.edit(edits.add_intent, name)
        bot.edit(edits.add_examples, name, [f"about {name}"])
    for _ in range(2):
        [line] = bot.sync().not_synced
        assert "retrieval intent" in line and set(bot.project.rows()) - bot.rasa_rows == {
            ("about billing/refund", "billing/refund")
        }
    assert edits.find_intent(bot.project, "faq/hours").retrieval


@pytest.mark.parametrize(
    ("before", "text", "after"),
    [
        ("\ufeffnlu:\r\n- intent: a\r\n  examples: |-\r\n    - x", "y", "{}\r\n    - y"),
        ("nlu:\n-   intent: a\n    examples: |\n        -   caf\\u00e9\n", "é\\u", "{}        - \\u00e9\\u005cu\n"),
        ('nlu:\n- intent: a\n  examples: "- x"\n', "y", "{}- intent: a\n  examples: |\n    - y\n"),
    ],
)
def test_a_file_keeps_its_own_style(make_bot, tmp_path, before, text, after):
    (bot := make_bot(tmp_path, {"data/nlu.yml": before})).sync()
    bot.edit(edits.add_examples, "a", [text])
    bot.sync()
    assert bot.agrees and bot.text() == after.format(before)


def test_an_intent_whose_name_comes_last_can_be_renamed_and_edited_at_once(make_bot, tmp_path):
    (bot := make_bot(tmp_path, {"nlu.yml": "nlu:\n- examples: |\n    - x\n    - y\n  intent: a\n"})).sync()
    bot.edit(edits.rename_intent, "a", "b")
    bot.edit(bulk.delete_examples, [Row("y", "b")])
    bot.sync()
    assert bot.text("nlu.yml") == "nlu:\n- examples: |\n    - x\n  intent: b\n"


def test_a_backslash_does_not_become_an_escape(bot):
    bot.edit(edits.add_examples, "greet", ["C:\\Users\\u0041"])
    bot.sync()
    assert bot.agrees and not bot.text().isascii()


@pytest.mark.parametrize(
    "examples", ["[{text: x}, {text: y}]", "&both |\n    - x\n    - y\n- intent: b\n  examples: *both"]
)
def test_a_layout_that_cannot_be_edited_is_named_and_left_alone(make_bot, tmp_path, examples):
    (bot := make_bot(tmp_path, {"data/nlu.yml": f"nlu:\n- intent: a\n  examples: {examples}\n"})).sync()
    bot.edit(bulk.delete_examples, [Row("x", "a")])
    files = bot.files()
    with pytest.raises(InputError, match=r"nlu.yml, line .*examples: \|"):
        bot.sync()
    assert bot.files() == files


def test_a_folder_without_examples_gets_a_file(make_bot, tmp_path, base_project):
    bot = make_bot(tmp_path, {"domain.yml": "intents: []\n"})
    ProjectStore.create(bot.path, base_project)
    bot.sync()
    assert bot.agrees and bot.project == base_project


def test_another_project_of_the_same_name_deletes_nothing(bot):
    rows = bot.rasa_rows
    bot.path.unlink()
    ProjectStore.create(bot.path, Project((Intent("greet", ("hello there", "yo")),)))
    bot.sync()
    assert bot.agrees and bot.rasa_rows == rows | {("yo", "greet")}


def test_a_side_that_lost_its_files_does_not_empty_the_other(bot):
    shutil.rmtree(bot.folder / "data")
    with pytest.raises(InputError, match="lacks 11 of the 11 examples"):
        bot.sync()
    assert len(list(bot.project.rows())) == 11
    bot.sync("rasa")
    assert not bot.project.intents


def test_a_save_between_the_preview_and_the_writing_is_not_lost(bot):
    bot.edit(edits.add_examples, "greet", ["yo"])
    plan = plan_sync(bot.path, bot.project, RasaFolder(bot.folder))
    bot.replace("hello there", "hello there\n    - hiya")
    for step in (plan.begin, plan.finish):
        with pytest.raises(InputError, match="has changed"):
            step()
    bot.sync()
    assert bot.agrees and {("yo", "greet"), ("hiya", "greet")} <= bot.rasa_rows


def test_the_command_reports_and_exits_1_on_a_conflict(bot, capsys):
    bot.edit(*REWORD)
    bot.replace("settle the invoice", "square up")
    command = ["sync", str(bot.path), str(bot.folder)]
    assert main(command) == 1
    assert 'the project reworded it to "cover the bill"; Rasa reworded it to "square up"' in capsys.readouterr().out
    assert main([*command, "--prefer", "rasa", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["project"]["changes"][0]["new"] == {"text": "square up", "label": "pay"}
    assert main(["sync", str(bot.folder), str(bot.path)]) == main([*command[:2], str(bot.home / "none")]) == 2


@pytest.mark.parametrize("source", ["", "data"])
def test_edits_made_between_an_import_and_the_first_sync_reach_rasa(make_bot, tmp_path, source):
    bot = make_bot(tmp_path)
    rasa = bot.files()
    assert main(["import", str(bot.folder / source), "--into", str(bot.path)]) == 0
    assert rasa.items() <= bot.files().items()
    bot.edit(bulk.delete_examples, [SETTLE])
    bot.edit(edits.rename_intent, "greet", "hello")
    assert not bot.sync().conflicts and bot.agrees and SETTLE not in bot.rasa_rows


def test_an_import_of_part_of_a_bot_deletes_nothing_at_the_first_sync(make_bot, tmp_path):
    bot = make_bot(tmp_path)
    rows = bot.rasa_rows
    assert main(["import", str(bot.folder / "data/nlu.yml"), "--into", str(bot.path)]) == 0
    bot.sync()
    assert bot.agrees and bot.rasa_rows == rows


def test_a_sync_that_makes_the_project_counts_the_examples_and_lists_none(make_bot, tmp_path, capsys):
    bot = make_bot(tmp_path)
    assert main(["sync", str(bot.path), str(bot.folder)]) == 0
    shown = capsys.readouterr().out
    assert "4 intents added, 11 examples added" in shown and "hello there" not in shown
