"""What release 0.1.0 (commit 4f7f1e9) stored opens whole, and the examples in its manual still run.

That release wrote the folder `0.1.0`: the demo on `intents-en` (bot.toml) and on a small model folder (letters.toml),
the adaptation of each to logs.txt (in `sidecar`, since git ignores `.fewshot`), and in expected.json its own scores,
options and JSON keys. cafe.csv and documented.toml are from its manual. Never write these again with later code.
"""

import json
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from unittest.mock import ANY

import pytest

from engine.project import edits
from engine.project.store import ProjectStore
from fewshot_tui import Classifier
from fewshot_tui.cli import main

STORED = Path(__file__).with_name("0.1.0")
EXPECTED = json.loads((STORED / "expected.json").read_text("utf-8"))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "bots"))


@pytest.fixture
def fewshot(capsys):
    def run(line, statuses=(0,)):
        status = main(shlex.split(line))
        printed = capsys.readouterr()
        assert status in statuses, f"{line}\n{printed.err}"
        return printed.out

    return run


def restore_adaptations():
    shutil.copytree("sidecar", ".fewshot")


def scores(path):
    """That release weighed letters a little differently. Its adaptation moves these scores by up to 0.1."""
    found = Classifier.load(path).predict_many(list(EXPECTED["adapted"]))
    return {one.text: [one.intent or ANY, pytest.approx(one.score, abs=0.02)] for one in found}


@pytest.mark.parametrize("name", ["bot.toml", "documented.toml"])
def test_a_project_opens_whole_and_an_undone_edit_leaves_every_byte(name):
    path, written = Path(name), tomllib.loads(Path(name).read_text("utf-8"))
    store = ProjectStore.open(path)
    project = store.project
    assert {one.name: (list(one.examples), one.description, list(one.confirmed)) for one in project.intents} == {
        name: (table["examples"], table.get("description", ""), table.get("confirmed", []))
        for name, table in written["intents"].items()
    }
    assert list(project.out_of_domain) == written["out_of_domain"]
    assert list(project.tests) == [(test["text"], test.get("intent")) for test in written["tests"]]
    store.apply("add", lambda project: edits.add_intent(project, "new"))
    store.undo()
    assert path.read_bytes() == (STORED / name).read_bytes()


def test_a_model_folder_and_its_adaptation_give_the_scores_that_they_gave():
    assert scores("letters.toml") == EXPECTED["unadapted"]
    restore_adaptations()
    assert scores("letters.toml") == EXPECTED["adapted"]


def test_an_adaptation_for_the_earlier_bundled_model_still_applies_and_is_left_as_it_is():
    unadapted = Classifier.load("bot.toml").predict("I want my money back").score
    restore_adaptations()
    assert abs(Classifier.load("bot.toml").predict("I want my money back").score - unadapted) > 1e-4
    assert Path(".fewshot/bot.toml.adaptation").read_bytes() == Path("sidecar/bot.toml.adaptation").read_bytes()


@pytest.mark.parametrize("command", EXPECTED["options"])
def test_every_option_is_still_there(fewshot, command):
    assert set(EXPECTED["options"][command].split()) <= set(fewshot(f"{command} --help").replace(",", " ").split())


def has_key(value, names):
    if isinstance(value, list):
        return all(has_key(item, names) for item in value)
    return not names or value is None or (names[0] in value and has_key(value[names[0]], names[1:]))


@pytest.mark.parametrize(
    "line",
    [
        "adapt letters.toml logs.txt",
        "discover bot.toml logs.txt",
        "eval bot.toml",
        "check twice.toml",
        "predict bot.toml hi",
    ],
)
def test_every_json_key_is_still_there(fewshot, line):
    Path("twice.toml").write_text('[intents.a]\nexamples = ["hi", "hi"]\n[intents.b]\nexamples = ["bye"]')
    printed = json.loads(fewshot(f"{line} --json", statuses=(0, 1)))
    assert not [key for key in EXPECTED["keys"][line.split()[0]].split() if not has_key(printed, key.split("."))]


def test_the_tutorial(fewshot):
    fewshot("import cafe.csv --into cafe.toml")
    order, stray = fewshot('predict cafe.toml "two lattes to go please" "who won the match"').splitlines()
    assert order.split("\t")[::2] == ["order_drink", "two lattes to go please"]
    assert stray.split("\t")[0] == "(out of domain)"
    fewshot("check cafe.toml")
    fewshot("eval cafe.toml --min-accuracy 0.7")
    assert Classifier.load("cafe.toml").predict("are you open tomorrow").intent == "opening_hours"
    fewshot("export cafe.toml cafebot --format standalone")
    answer = subprocess.check_output([sys.executable, "cafebot/predict.py", "are you open tomorrow"])
    assert json.loads(answer)["intent"] == "opening_hours"


def test_the_commands_of_the_other_pages(fewshot):
    lines = Path("logs.txt").read_text("utf-8").splitlines()
    Path("tickets.csv").write_text("id,subject\n1,where is my parcel\n2,I lost my password\n")
    fewshot("export bot.toml real.csv")
    fewshot("export bot.toml nlu.yml")
    fewshot("import nlu.yml cafe.csv --into merged.toml")
    assert len(Classifier.load("merged.toml").intents) == 11
    assert len(fewshot("predict bot.toml --file logs.txt --json").splitlines()) == len(lines)
    verdicts = fewshot("predict bot.toml --file tickets.csv --column subject").splitlines()
    assert [line.split("\t")[0] for line in verdicts] == ["track_order", "reset_password"]
    fewshot("eval bot.toml --test real.csv --min-accuracy 0.85 --max-far 0.1")
    fewshot("discover bot.toml tickets.csv --column subject")
    restore_adaptations()
    fewshot("adapt bot.toml --undo")
    assert not Path(".fewshot/bot.toml.adaptation").exists()
    assert "intents-en-fast" in fewshot("models list")


def test_the_python_api():
    bot = Classifier.from_examples(
        {"greet": ["hi", "hello", "good morning"], "cancel": ["cancel my order", "stop the order"]}
    )
    one = bot.predict("please cancel the order")
    assert one.intent == one.best == one.ranking[0].intent == "cancel"
    assert one.score >= one.threshold == bot.threshold and not one.notes
    assert one.at(1.0).intent is None and one.to_dict()["intent"] == "cancel"
    assert [one.intent for one in bot.predict_many(["hello there", "tax law"])] == ["greet", None]
