"""Seeded edits on both sides, against a model of what each sync must leave. FEWSHOT_SYNCS=500 is the long version."""

import os
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest
import yaml

from engine import files
from engine.errors import InputError
from engine.formats.platforms.rasa.markup import annotations, plain_text
from engine.project import bulk, edits
from engine.project.project import Row

SEEDS = range(int(os.environ.get("FEWSHOT_SYNCS", "6")))
ODD_ENDS = ["", ": yes", " #1", " é", ' "q"', " C:\\Users", " - a"]


class Editors:
    """Two people who never touch the same example or intent between two syncs. `rows` is what they mean."""

    def __init__(self, bot, seed):
        self.bot, self.chance, self.nlu = bot, random.Random(seed), next(bot.folder.rglob("nlu.yml"))
        self.rows, self.index = set(bot.project.rows()), ("", {})

    def fresh(self):
        return "".join(self.chance.choices("abcdefghijklmnopqrstuvwxyz", k=12))

    def edit(self, times):
        self.touched, self.closed, self.used = set(), set(), set()
        for _ in range(times):
            self.step(self.chance.choice(["project", "rasa"]))

    def step(self, side):
        chance, bot = self.chance, self.bot
        blocks = set(re.findall(r"^- intent: (\w+).*\n  examples: \|", bot.text(self.nlu), re.M))
        labels = sorted(({label for _, label in self.rows} - {None} if side == "project" else blocks) - self.closed)
        labels = [label for label in labels if label != "out_of_scope"]
        texts = Counter(text.casefold() for text, _ in self.rows)
        rows = sorted(row for row in self.rows if row.label in labels and row.text not in self.touched)
        if side == "rasa":
            rows = [row for row in rows if self.lines_of(row)]
        if not (rows := [row for row in rows if texts[row.text.casefold()] == 1]):
            return
        row, label = chance.choice(rows), chance.choice(labels)
        kind = chance.choice(["add", "add", "delete", "move", "move", "reword", "rename", "new"])
        if kind == "rename":
            if row.label not in self.used and "/" not in row.label:
                self.rename(side, row.label, self.fresh())
            return
        if sum(other.label == row.label and other.text not in self.touched for other in self.rows) < 2:
            kind = "add"  # so that no intent is emptied
        if kind == "new" and side == "project":
            bot.edit(edits.add_intent, label := self.fresh())
            self.closed.add(label)
        added = Row(self.fresh() + chance.choice(ODD_ENDS[: 7 if side == "project" else 5]), label)
        old, new = {
            "delete": (row, None),
            "move": (row, Row(row.text, label)),
            "reword": (row, Row(f"{row.text} {self.fresh()[:3]}", row.label)),
        }.get(kind, (None, added))
        if old != new:
            (self.in_project if side == "project" else self.in_rasa)(old, new)
            self.rows = self.rows - {old} | {new} - {None}
            self.touched |= {each.text for each in (old, new) if each}
            self.used |= {label, row.label}

    def rename(self, side, old, new):
        if side == "project":
            self.bot.edit(edits.rename_intent, old, new)
        else:
            for path in self.bot.folder.rglob("*.yml"):
                if self.bot.text(path).count("nlu:"):
                    path.write_bytes(re.sub(rf"intent: {old}\b", f"intent: {new}", self.bot.text(path)).encode())
        self.rows = {Row(text, new if label == old else label) for text, label in self.rows}
        self.closed |= {old, new}

    def in_project(self, old, new):
        if not old:
            self.bot.edit(edits.add_examples, new.label, [new.text])
        elif not new:
            self.bot.edit(bulk.delete_examples, [old])
        elif old.text == new.text:
            self.bot.edit(bulk.move_examples, [old], new.label)
        else:
            self.bot.edit(edits.edit_example, old, new.text)

    def lines_of(self, row):
        if self.index[0] != self.bot.text(self.nlu):
            found, label = {}, None
            for number, line in enumerate(self.bot.text(self.nlu).split("\n")):
                if line.startswith("- "):
                    label = line.split()[2] if line.startswith("- intent") else None
                elif label and line.startswith("    - "):
                    found.setdefault(Row(" ".join(plain_text(line[6:]).split()), label), []).append(number)
            self.index = self.bot.text(self.nlu), found
        return self.index[1].get(row, [])

    def in_rasa(self, old, new):
        lines, numbers = self.bot.text(self.nlu).split("\n"), self.lines_of(old) if old else []
        taken = [lines[number] for number in numbers] if old else [f"    - {new.text}"]
        if old and new and old.label == new.label:
            for number in numbers:
                lines[number] = lines[number].rstrip() + new.text.removeprefix(old.text)
        else:
            lines = [line for number, line in enumerate(lines) if number not in numbers]
            if new:
                at = next(n for n, line in enumerate(lines) if line.split()[:3] == ["-", "intent:", new.label]) + 2
                lines[at:at] = taken
        self.nlu.write_bytes("\n".join(lines).encode())


def entities(bot):
    """The annotations of each text."""
    found = {}
    for path in bot.folder.rglob("*.yml"):
        for block in yaml.safe_load(bot.text(path)).get("nlu", ()):
            examples = block["examples"] if "intent" in block else []
            for markup in (
                re.findall("- (.*)", examples) if isinstance(examples, str) else (e["text"] for e in examples)
            ):
                found.setdefault(" ".join(plain_text(markup).split()), set()).update(annotations(markup))
    return found


def the_rest(bot):
    texts = {path: bot.text(path) for path in bot.folder.rglob("*.yml")}
    documents = {path: yaml.safe_load(text) for path, text in texts.items()}
    for document in documents.values():
        document["nlu"] = [block for block in document.get("nlu", ()) if "intent" not in block]
    comments = {line.strip() for text in texts.values() for line in re.findall(r"^ *# (?!Keep this).*", text, re.M)}
    return documents, comments


def check_syncs(bot, seed, rounds):
    bot.sync()
    editors, rest = Editors(bot, seed), the_rest(bot)
    for _ in range(rounds):
        editors.edit(8)
        before = entities(bot)
        assert not bot.sync().conflicts
        assert set(bot.project.rows()) == bot.rasa_rows == editors.rows
        for text, marks in entities(bot).items():
            assert marks == before.get(text, before.get(text[:-4], set())), text
        settled = bot.files()
        assert not bot.sync().changed and bot.files() == settled
    assert the_rest(bot) == rest


@pytest.mark.parametrize("seed", SEEDS)
def test_both_sides_end_with_both_sides_edits(make_bot, tmp_path, seed):
    check_syncs(make_bot(tmp_path), seed, 3)


@pytest.mark.parametrize("seed", SEEDS[::6])
def test_the_same_on_rasa_s_financial_demo(make_bot, tmp_path, shared, seed):
    shutil.copytree(shared / "formats/rasa/financial-demo", tmp_path / "rasa", copy_function=shutil.copyfile)
    check_syncs(make_bot(tmp_path, {}), seed, 2)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_sync_that_stops_at_any_write_loses_nothing_and_the_next_completes_it(make_bot, tmp_path, monkeypatch, seed):
    (bot := make_bot(tmp_path / "start")).sync()
    editors = Editors(bot, seed)
    editors.edit(10)
    rename, had = files._rename, entities(bot)
    whole = make_bot(shutil.copytree(bot.home, tmp_path / "whole"), {})
    whole.sync()
    for stop in count():
        copy, writes = make_bot(shutil.copytree(bot.home, tmp_path / str(stop)), {}), count()

        def failing(*arguments, stop=stop, writes=writes):
            if next(writes) == stop:
                raise OSError(28, "No space left on device")
            rename(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(files, "_rename", failing)
            try:
                copy.sync()
                break
            except InputError:
                pass
        now = entities(copy)
        assert all(now.get(text) == marks for text, marks in entities(whole).items() if text in had)
        assert not copy.sync().conflicts
        assert set(copy.project.rows()) == copy.rasa_rows == editors.rows and entities(copy) == entities(whole)
    assert stop > 1


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the runs are forked")
def test_a_killed_sync_leaves_each_example_in_rasa_and_the_next_gives_the_same_files(make_bot, tmp_path):
    (bot := make_bot(tmp_path / "bot")).sync()
    bot.edit(bulk.move_examples, [Row("hey Sam", "greet")], "faq/cost")
    bot.edit(bulk.move_examples, [Row("this is awful", "complain")], "pay")
    bot.replace("settle the invoice", "settle my invoice")
    kills, script = int(os.environ.get("FEWSHOT_KILLS", "12")), Path(__file__).parents[2] / "faults/killing.py"
    command = [sys.executable, script, bot.home, str(kills), "sync", "bot.toml", "rasa"]
    subprocess.run(command, check=True, capture_output=True)
    whole = make_bot(tmp_path / "bot-whole", {})
    for number in range(kills):
        copy = make_bot(tmp_path / f"bot-{number}", {})
        assert entities(copy) == entities(whole)
        assert not copy.sync().conflicts
        assert copy.files() == whole.files()


def any_edit(chance, project):
    """From so few words that the two sides often meet."""
    row = chance.choice(list(project.rows()))
    text, name = " ".join(chance.choices(["pay", "my", "visa"], k=2)), chance.choice(["pay", "greet", "a", "b"])
    label = chance.choice([None, *(intent.name for intent in project.intents)])
    return chance.choice(
        [
            lambda: edits.add_examples(project, label, [chance.choice([text, row.text])]),
            lambda: edits.add_examples(edits.add_intent(project, name), name, [text]),
            lambda: bulk.delete_examples(project, [row]),
            lambda: bulk.move_examples(project, [row], label),
            lambda: edits.edit_example(project, row, chance.choice([text, f"{row.text} now"])),
            lambda: edits.rename_intent(project, row.label, name),
            lambda: edits.merge_intents(project, row.label, label),
            lambda: edits.delete_intent(project, row.label),
        ]
    )()


@pytest.mark.parametrize("seed", SEEDS)
def test_whatever_both_sides_do_no_new_example_is_lost_and_a_choice_settles_it(make_bot, tmp_path, seed):
    """Rasa's side is edited through a second project."""
    chance, bot, other = random.Random(seed), make_bot(tmp_path), make_bot(tmp_path)
    other.path = tmp_path / "other.toml"
    for each in (bot, other):
        each.sync()
    for _ in range(4):
        known = {text for text, _ in {*bot.project.rows(), *bot.rasa_rows}}
        for each in chance.choices([bot, other], k=5):
            with suppress(InputError, TypeError, AttributeError, IndexError):  # an edit that makes no sense
                each.edit(lambda project: any_edit(chance, project))
        other.sync("project")
        if min(len(bot.rasa_rows), len(list(bot.project.rows()))) < 3:
            break  # A side that is nearly emptied is refused.
        fresh = {text for text, _ in {*bot.project.rows(), *bot.rasa_rows}} - known
        conflicts = bot.sync().open_conflicts
        assert bot.agrees != bool(conflicts)
        assert fresh <= {text for text, _ in {*bot.project.rows(), *bot.rasa_rows}}
        again = bot.sync()
        assert not again.changed and bool(again.open_conflicts) == bool(conflicts)
        if chance.random() < 0.6:
            bot.sync(chance.choice(["project", "rasa"]))
            assert bot.agrees and not bot.sync().conflicts
        other.sync("rasa")
