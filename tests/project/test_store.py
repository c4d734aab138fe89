import errno
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from engine.errors import InputError
from engine.project import edits, lock
from engine.project.file import read_project
from engine.project.project import Intent, Project, Row
from engine.project.store import ProjectStore

TEXT = """\
format = 1

[intents.greet]  # small talk
examples = [
  "hi",  # the usual
  "hello",
]

[intents.cancel]
examples = ["stop the order"]
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "bots").mkdir()
    path = tmp_path / "bots" / "bot.toml"
    path.write_text(TEXT)
    return path


def add(store, text, label="greet"):
    store.apply(f"add {text}", lambda project: edits.add_examples(project, label, [text]))


def greetings(path):
    return read_project(path).intents[0].examples


def test_an_edit_is_on_disk_at_once_and_leaves_nothing_beside_the_project(path):
    store = ProjectStore.open(path)
    add(store, "hey")
    assert read_project(path) == store.project
    assert greetings(path) == ("hi", "hello", "hey")
    assert list(path.parent.iterdir()) == [path]


def test_undo_restores_the_very_text_and_redo_the_edit(path):
    store = ProjectStore.open(path)
    store.apply("delete greet", lambda project: edits.delete_intent(project, "greet"))
    deleted = path.read_text()
    assert (store.undo(), path.read_text(), store.undo()) == ("delete greet", TEXT, None)
    assert (store.redo(), path.read_text(), store.redo()) == ("delete greet", deleted, None)


def test_a_new_edit_ends_redo_and_an_empty_one_is_not_recorded(path):
    store = ProjectStore.open(path)
    add(store, "hey")
    store.undo()
    add(store, "yo")
    store.apply("nothing", lambda project: project)
    assert (store.redo(), store.undo()) == (None, "add yo")


def test_a_change_on_disk_is_reloaded_and_survives_an_edit_and_its_undo(path):
    store = ProjectStore.open(path)
    assert not store.refresh()
    path.write_text(TEXT.replace('"hello"', '"howdy"'))
    add(store, "hey")
    assert greetings(path) == ("hi", "howdy", "hey")
    path.write_text("# mine\n" + path.read_text().replace('"hey",', '"hey", "yo"'))
    assert store.refresh()
    store.undo()
    assert greetings(path) == ("hi", "howdy", "yo")
    store.redo()
    assert greetings(path) == ("hi", "howdy", "hey", "yo")
    assert path.read_text().startswith("# mine")


def test_undo_spares_a_comment_added_since(path):
    store = ProjectStore.open(path)
    add(store, "hey")
    path.write_text(path.read_text() + "# mine\n")
    store.undo()
    assert path.read_text() == TEXT + "# mine\n"


def test_undo_refuses_to_remove_an_intent_that_another_has_filled_and_moves_on(path):
    mine, theirs = ProjectStore.open(path), ProjectStore.open(path)
    add(mine, "hey")
    mine.apply("add bye", lambda project: edits.add_intent(project, "bye"))
    add(theirs, "see you", "bye")
    with pytest.raises(InputError, match="add bye: not undone"):
        mine.undo()
    assert mine.undo() == "add hey"
    assert read_project(path).intents[-1] == Intent("bye", ("see you",))


def test_an_editor_that_saves_during_an_edit_is_not_overwritten(path):
    pending = [TEXT.replace('"hello"', '"howdy"')]

    def slow_edit(project):
        if pending:
            path.write_text(pending.pop())
        return edits.add_examples(project, "greet", ["hey"])

    ProjectStore.open(path).apply("add", slow_edit)
    assert greetings(path) == ("hi", "howdy", "hey")


@pytest.mark.parametrize(
    ("broken", "message"), [(TEXT + "[oops", "not valid TOML"), ("", "empty"), ("format = 2\nnew = 1", "newer")]
)
def test_a_broken_file_is_left_as_it_is_until_it_is_mended(path, broken, message):
    store = ProjectStore.open(path)
    add(store, "hey")
    good, project = path.read_text(), store.project
    path.write_text(broken)
    for action in (store.refresh, store.refresh, store.undo, lambda: add(store, "yo")):
        with pytest.raises(InputError, match=message):
            action()
    assert (path.read_text(), store.project) == (broken, project)
    path.write_text(good)
    assert store.undo() == "add hey"


def test_a_deleted_file_is_written_again_by_the_next_edit(path):
    store = ProjectStore.open(path)
    path.unlink()
    with pytest.raises(InputError, match="no such project"):
        store.refresh()
    add(store, "hey")
    assert greetings(path) == ("hi", "hello", "hey")


def test_a_read_only_file_is_not_replaced(path):
    path.chmod(0o444)
    store = ProjectStore.open(path)
    with pytest.raises(InputError, match="read-only"):
        add(store, "hey")
    assert (path.read_text(), store.project, store.undo()) == (TEXT, read_project(path), None)


def test_a_full_disk_loses_nothing(path, monkeypatch):
    def full(handle):
        raise OSError(errno.ENOSPC, "No space left on device")

    store = ProjectStore.open(path)
    add(store, "hey")
    saved = path.read_text()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        for action in (lambda: add(store, "yo"), store.undo):
            with pytest.raises(InputError, match="disk is full"):
                action()
    assert (path.read_text(), list(path.parent.iterdir())) == (saved, [path])
    assert store.undo() == "add hey"


def test_links_and_permissions_survive_a_save(path):
    path.chmod(0o600)
    link = path.parent.parent / "link.toml"
    link.symlink_to(path)
    add(ProjectStore.open(link), "hey")
    assert link.is_symlink() and path.stat().st_mode & 0o777 == 0o600
    assert greetings(path)[-1] == "hey"


def test_create_writes_a_project_but_never_over_a_file(path):
    project = Project((Intent("yes", ("null", "1.10"), "007"),), ("NA",), (Row("x", "yes"),), "m", 1.0, "prototype")
    assert read_project(ProjectStore.create(path.with_name("new.toml"), project).path) == project
    with pytest.raises(InputError, match="already exists"):
        ProjectStore.create(path, project)
    with pytest.raises(InputError, match="folder does not exist"):
        ProjectStore.create(path.parent / "missing" / "bot.toml", project)
    assert path.read_text() == TEXT


@pytest.mark.parametrize("folders_lock", [True, False])
def test_two_stores_on_one_file_lose_no_edit(path, tmp_path, monkeypatch, folders_lock):
    if not folders_lock:
        monkeypatch.setattr(lock, "_lock_folder", lambda folder, held: False)
        monkeypatch.setattr(lock.tempfile, "tempdir", str(tmp_path))
    start = threading.Barrier(2)

    def write(name):
        store = ProjectStore.open(path)
        start.wait()
        for number in range(25):
            add(store, f"{name} {number}")

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write, "ab"))
    assert len(set(greetings(path))) == 52


@pytest.mark.skipif(sys.platform == "win32", reason="Windows locks a file instead")
def test_a_lock_that_is_never_released_gives_a_message(path, monkeypatch):
    with lock.locked(path):
        monkeypatch.setattr(lock, "PATIENCE_SECONDS", 0.01)
        with pytest.raises(InputError, match="another program is saving"):
            add(ProjectStore.open(path), "hey")


@pytest.mark.parametrize("in_place", [True, False])
def test_an_editor_that_saves_while_the_draft_is_being_written_is_not_overwritten(path, monkeypatch, in_place):
    pending = [TEXT.replace('"hello"', '"howdy"')]

    def slow_disk(handle):
        if pending:
            saved = path if in_place else path.with_name("swap")
            saved.write_text(pending.pop())
            saved.replace(path)

    monkeypatch.setattr(os, "fsync", slow_disk)
    add(ProjectStore.open(path), "hey")
    assert greetings(path) == ("hi", "howdy", "hey")


def test_a_private_project_that_was_deleted_comes_back_private(path):
    path.chmod(0o600)
    store = ProjectStore.open(path)
    path.unlink()
    add(store, "hey")
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("kind", ["adaptation", "dismissed", "sync"])
def test_only_a_project_that_finds_an_earlier_one_s_files_gets_an_id(tmp_path, kind):
    (tmp_path / ".fewshot").mkdir()
    (tmp_path / ".fewshot" / f"old.toml.{kind}").touch()
    created = {name: ProjectStore.create(tmp_path / name, Project()).path for name in ("old.toml", "new.toml")}
    assert read_project(created["old.toml"]).id and read_project(created["new.toml"]) == Project()


SETTINGS = [
    lambda project: edits.set_policy(project, "never_ask"),
    lambda project: edits.set_ask_band(project, 0.2, 1.5),
    lambda project: edits.set_intent_threshold(project, "greet", 0.0),
    lambda project: edits.set_broad(project, "greet", True),
    lambda project: edits.set_test_file(project, "held  out.csv"),
    lambda project: replace(project, id="abc"),
]


@pytest.mark.parametrize("edit", SETTINGS)
def test_a_setting_is_saved_and_undone_around_another_s_edit(path, edit):
    store = ProjectStore.open(path)
    before = store.project
    store.apply("set", edit)
    assert read_project(path) == edit(before) != before
    add(ProjectStore.open(path), "hey")
    store.undo()
    assert path.read_text() == TEXT.replace('"hello",\n', '"hello",\n  "hey",\n')
