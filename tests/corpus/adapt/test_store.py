import shutil
import stat
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engine.api import build
from engine.corpus.adapt import file_format as storage
from engine.corpus.adapt import store
from engine.corpus.adapt.location import adaptation_file, rebuilt_file
from engine.errors import InputError
from engine.models.card import ModelCard
from engine.project import edits
from engine.project.project import Intent, Project
from engine.project.store import ProjectStore

FORMAT_1 = Path(__file__).with_name("fixtures") / "format-1.adaptation"


def scores(world, predictor):
    return predictor.score(predictor.read(world.lines))


@pytest.fixture
def other_model(tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "other")
    replace(ModelCard.read(folder), name="other", fingerprint="other", prompt="say ").write(folder)
    return str(folder)


def test_a_kept_adaptation_scores_exactly_as_it_did_before_it_was_saved(world, adaptation, path):
    store.keep(path, adaptation)
    expected = scores(world, adaptation.apply(world.project, world.predictor))
    np.testing.assert_allclose(scores(world, build(world.project, path)), expected, atol=1e-6)


def test_undo_restores_the_scores_and_leaves_no_line_behind(world, adaptation, path, other_model):
    file = store.keep(path, adaptation)
    build(replace(world.project, model=other_model), path)
    file.with_name(f".{file.name}.0a1b2c3d.tmp").write_bytes(b"left by a kill")
    assert store.undo(path)
    assert not file.parent.exists()
    np.testing.assert_array_equal(scores(world, build(world.project, path)), scores(world, world.predictor))
    assert not store.undo(path)


def test_two_projects_in_a_folder_keep_their_own(adaptation, path):
    other = path.with_name("other.toml")
    store.keep(path, adaptation), store.keep(other, adaptation)
    store.undo(path)
    assert sorted(file.name for file in adaptation_file(other).parent.iterdir()) == [
        ".gitignore",
        "other.toml.adaptation",
    ]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_leaves_it_out_unless_forced(adaptation, path):
    def git(*arguments):
        return subprocess.run(["git", *arguments], cwd=path.parent, check=True, capture_output=True, text=True).stdout

    file = store.keep(path, adaptation)
    git("init"), git("add", "--all")
    assert "adaptation" not in git("ls-files")
    git("add", "--force", str(file))
    assert "adaptation" in git("ls-files")


def test_a_failed_save_leaves_the_earlier_one(adaptation, path, monkeypatch):
    before = store.keep(path, adaptation).read_bytes()

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(InputError, match="No space left"):
        store.keep(path, replace(adaptation, smoothing=0.1))
    assert adaptation_file(path).read_bytes() == before


def test_it_is_rebuilt_once_for_another_model_and_the_original_stays(world, adaptation, path, other_model, monkeypatch):
    original = store.keep(path, adaptation).read_bytes()
    project = replace(world.project, model=other_model)
    rebuilt = build(project, path)
    assert world.slang_accuracy(rebuilt) >= 0.9
    assert not np.allclose(rebuilt.adapted.lines, adaptation.lines.vectors)
    assert adaptation_file(path).read_bytes() == original
    monkeypatch.setattr(store, "_rebuild", None)
    np.testing.assert_allclose(scores(world, build(project, path)), scores(world, rebuilt), atol=1e-6)


def test_a_damaged_rebuild_is_made_again(world, adaptation, path, other_model):
    store.keep(path, adaptation)
    rebuilt_file(path).write_bytes(b"junk")
    assert build(replace(world.project, model=other_model), path).adapted


def test_a_rebuild_works_in_a_folder_that_cannot_be_written(world, adaptation, path, other_model, monkeypatch):
    def refuse(*_):
        raise PermissionError

    store.keep(path, adaptation)
    monkeypatch.setattr(store, "write_sidecar", refuse)
    assert build(replace(world.project, model=other_model), path).adapted


def test_predicting_loads_no_torch_even_to_rebuild(adaptation, path, other_model, tiny_model):
    store.keep(path, adaptation)
    path.write_text(path.read_text().replace(str(tiny_model), other_model))
    code = "import sys, fewshot_tui as f; assert f.Classifier.load(sys.argv[1]).predictor.adapted; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code, path], check=True, capture_output=True, text=True).stdout
    assert not {"torch", "sklearn", "scipy"} & set(loaded.split())


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 800) | st.integers(0, 10**6), st.integers(1, 255), st.booleans())
def test_a_damaged_file_is_refused_with_the_remedy_or_else_reads_the_same(tmp_path, place, flip, cut):
    data, file = bytearray(FORMAT_1.read_bytes()), tmp_path / "damaged"
    place %= len(data)
    data[place] ^= flip
    file.write_bytes(data[:place] if cut else data)
    try:
        read = storage.read_adaptation(file, "undo it")
    except InputError as error:
        assert str(error) == f"{file}: this adaptation is damaged; undo it"
    else:
        assert storage.to_bytes(read) == storage.to_bytes(storage.read_adaptation(FORMAT_1, ""))


def test_a_newer_format_asks_for_an_upgrade(world, adaptation, path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(storage, "FORMAT", storage.FORMAT + 1)
        store.keep(path, adaptation)
    with pytest.raises(InputError, match="newer fewshot-tui"):
        build(world.project, path)


def test_format_1_still_opens(world, path):
    """The fixture is what the first release wrote for this world. Never write it again."""
    adaptation_file(path).parent.mkdir()
    shutil.copy(FORMAT_1, adaptation_file(path))
    predictor = build(world.project, path)
    assert predictor.adapted.mapping is not None
    assert predictor.threshold == 0.55
    assert world.slang_accuracy(predictor) > world.slang_accuracy(world.predictor) + 0.15


def test_a_new_domain_in_format_2_still_opens(world, path):
    """The fixture is what that format's release wrote for this world. Never write it again."""
    adaptation_file(path).parent.mkdir()
    shutil.copy(FORMAT_1.with_name("format-2.adaptation"), adaptation_file(path))
    predictor = build(world.project, path)
    assert predictor.adapted.boundary and predictor.adapted.mapping and predictor.adapted.pseudo_labels
    assert world.slang_accuracy(predictor) > world.slang_accuracy(world.predictor) + 0.15


def another_bot(world):
    intents = Intent("cancel", ("no more of this", "end it")), Intent("jobs", ("job vacancy", "hiring wage"))
    return Project(intents, model=world.project.model)


def store_format_1(path):
    adaptation_file(path).parent.mkdir()
    shutil.copy(FORMAT_1, adaptation_file(path))


@pytest.mark.parametrize("format_1", [False, True])
def test_another_project_under_the_same_name_does_not_inherit_it(world, adaptation, path, format_1):
    store_format_1(path) if format_1 else store.keep(path, adaptation)
    assert not build(another_bot(world), path).adapted  # as if copied over the file
    path.unlink()
    assert not build(ProjectStore.create(path, world.project).project, path).adapted
    assert build(world.project, path).adapted  # as if restored from git


def test_a_project_that_was_created_beside_an_old_adaptation_can_have_its_own(world, adaptation, path):
    store.keep(path, adaptation)
    path.unlink()
    world = replace(world, project=ProjectStore.create(path, world.project).project)
    store.keep(path, world.adapt().adaptation)
    assert build(replace(another_bot(world), id=world.project.id), path).adapted


@pytest.mark.parametrize("format_1", [False, True])
def test_it_follows_its_project_until_no_text_is_left_of_the_first_version(world, adaptation, path, format_1):
    store_format_1(path) if format_1 else store.keep(path, adaptation)
    project = world.project
    for old in world.project.intents:
        new = Intent(f"{old.name}_2", tuple(f"{text} please" for text in old.examples))
        project = edits.delete_intent(replace(project, intents=(*project.intents, new)), old.name)
        assert build(project, path).adapted
    assert not build(another_bot(world), path).adapted


@pytest.mark.skipif(sys.platform == "win32", reason="needs file modes")
@pytest.mark.parametrize("private", ["project", "logs", "paste", None])
def test_it_is_no_more_readable_than_its_sources(world, adaptation, path, logs, other_model, private):
    for name, file in (("project", path), ("logs", logs)):
        file.chmod(0o600 if name == private else 0o644)
    store.keep(path, adaptation, None if private == "paste" else logs)
    build(replace(world.project, model=other_model), path)
    for file in (adaptation_file(path), rebuilt_file(path)):
        assert bool(file.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH)) == (private is None)
