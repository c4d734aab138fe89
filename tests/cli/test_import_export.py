import json
import os
import shutil

import pytest

from engine.models.lookup import find_model
from engine.project.file import read_project
from engine.project.project import Intent, Project, Row
from engine.project.store import ProjectStore
from fewshot_tui.cli import main

BOT = 'format = 1\n\n# Mine\n[intents.greet]\nexamples = [\n  "hi",\n]\n'
TABLE = "text,intent,reply\nhi,greet,yo\nhey,Greet,\nbye,leave,\nbye,leave,\nlost,,\nHI,leave,\npizza,out_of_scope,\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bot.toml").write_text(BOT)
    (tmp_path / "more.csv").write_text(TABLE)
    return tmp_path


def test_an_import_reports_what_it_added_merged_skipped_and_left(folder, capsys):
    assert main(["import", "more.csv", "--into", "bot.toml"]) == 0
    report = " ".join(capsys.readouterr().out.split())
    for part in (
        "Added 1 intent, 3 examples, 1 counter-example",
        'Merged 1 example into "greet"',
        '"Greet" into "greet", the same name in another case: line 3',
        "(no label): line 6",
        "(already in the project): line 2",
        "(repeated in the file): line 5",
        '"HI" is both "greet" and "leave": line 7',
        "Left behind cells of column 'reply' (1)",
    ):
        assert part in report
    project = read_project(folder / "bot.toml")
    assert project.intents == (Intent("greet", ("hi", "hey")), Intent("leave", ("bye", "HI")))
    assert project.out_of_domain == ("pizza",)
    assert "# Mine" in (folder / "bot.toml").read_text()


def test_a_name_that_may_be_a_slip_is_pointed_out(folder, capsys):
    (folder / "slip.csv").write_text("text,label\nhey,greet.\n")
    assert main(["import", "slip.csv", "--into", "bot.toml"]) == 0
    assert '"greet" and "greet."' in capsys.readouterr().out


def test_a_repeated_import_changes_nothing(folder, capsys):
    main(["import", "more.csv", "--into", "new.toml"])
    first = (folder / "new.toml").read_bytes()
    assert main(["import", "more.csv", "--into", "new.toml"]) == 0
    assert (folder / "new.toml").read_bytes() == first
    assert "unchanged" in capsys.readouterr().out


@pytest.mark.parametrize("bad", ['{"text": "a", "label": "x"}\n{', '{"text": "\\ud800", "label": "x"}', "a\0" * 9])
def test_one_bad_file_imports_nothing(folder, capsys, bad):
    (folder / "bad.jsonl").write_text(bad)
    for project in ("bot.toml", "new.toml"):
        assert main(["import", "more.csv", "bad.jsonl", "--into", project]) == 2
        assert capsys.readouterr().err.startswith("error: bad.jsonl")
    assert (folder / "bot.toml").read_text() == BOT
    assert not (folder / "new.toml").exists()


def test_a_dry_run_only_reports(folder, capsys):
    assert main(["import", "more.csv", "--into", "bot.toml", "--dry-run", "--json"]) == 0
    (report,) = json.loads(capsys.readouterr().out)["files"]
    assert report["added"]["intents"] == ["leave"]
    assert {"reason": "no label", "file": "more.csv", "line": 6} in report["skipped"]
    assert (folder / "bot.toml").read_text() == BOT


def test_another_project_can_be_merged_in(folder):
    assert main(["import", "bot.toml", "--into", "new.toml"]) == 0
    assert read_project(folder / "new.toml").intents == (Intent("greet", ("hi",)),)


def test_a_model_folder_is_found_from_the_projects_own_folder(folder, tiny_model):
    shutil.copytree(tiny_model, folder / "model")
    (folder / "sub").mkdir()
    for path in (folder / "bot.toml", folder / "sub/new.toml"):
        assert main(["import", "more.csv", "--into", str(path), "--model", "model"]) == 0
        assert find_model(read_project(path).model, path).folder == (folder / "model").resolve()
    assert main(["import", "more.csv", "--into", "other.toml", "--model", "absent"]) == 2


def test_control_codes_in_a_file_do_not_reach_the_terminal(folder, capsys):
    (folder / "codes.csv").write_text("text,label,\x1b[2J\n\x1b[0m,a,x\n\x1b[0m,b,x\n")
    assert main(["import", "codes.csv", "--into", "bot.toml"]) == 0
    assert "\x1b" not in capsys.readouterr().out


def test_export_replaces_a_file_only_when_forced_and_never_the_project(folder, capsys):
    assert main(["export", "bot.toml", "more.csv"]) == 2
    assert "--force" in capsys.readouterr().err
    assert (folder / "more.csv").read_text() == TABLE
    assert main(["export", "bot.toml", "more.csv", "--force"]) == 0
    assert (folder / "more.csv").read_bytes() == b"text,label\r\nhi,greet\r\n"
    assert main(["export", "bot.toml", "bot.toml", "--format", "csv", "--force"]) == 2
    assert (folder / "bot.toml").read_text() == BOT


@pytest.mark.parametrize("arguments", [["out.docx"], ["out.csv", "--format", "word"], ["absent/out.csv"]])
def test_a_bad_export_is_one_line(capsys, arguments):
    assert main(["export", "bot.toml", *arguments]) == 2
    assert capsys.readouterr().err.count("\n") == 1


@pytest.mark.parametrize("name", ["other.toml", "other.bak"])
def test_export_never_replaces_another_project_even_a_broken_one(folder, capsys, name):
    (folder / name).write_bytes(broken := BOT.encode() + b'"caf\xe9')
    assert main(["export", "bot.toml", name, "--format", "csv", "--force"]) == 2
    assert "never replaced" in capsys.readouterr().err
    assert (folder / name).read_bytes() == broken


def test_export_names_what_the_replaced_file_loses(folder, capsys):
    (folder / "nlu.yml").write_text("# Ours\nnlu:\n- intent: greet\n  examples: |\n    - [hi](word)\n    - yo\n")
    for force, status in (([], 2), (["--force"], 0)):
        assert main(["export", "bot.toml", "nlu.yml", *force]) == status
        assert "entity annotations (1), examples that the project lacks (1), comments (1)" in capsys.readouterr().err
    assert main(["export", "bot.toml", "nlu.yml", "--force"]) == 0
    assert not capsys.readouterr().err


@pytest.mark.parametrize("arguments", [["out", "--format", "standalone"], ["out.csv"]])
def test_a_project_with_no_intents_is_not_exported(folder, arguments):
    (folder / "bot.toml").write_text("")
    assert main(["export", "bot.toml", *arguments]) == 2
    assert not (folder / arguments[0]).exists()


@pytest.mark.skipif(os.name == "nt", reason="needs file modes")
def test_what_comes_from_a_private_file_is_private(folder):
    (folder / "more.csv").chmod(0o600)
    main(["import", "more.csv", "--into", "new.toml"])
    main(["export", "new.toml", "out.jsonl"])
    assert [(folder / name).stat().st_mode & 0o077 for name in ("new.toml", "out.jsonl")] == [0, 0]


def test_rows_can_be_imported_as_tests(folder, capsys):
    (folder / "tests.csv").write_text("text,label\nhey,Greet\nhi,greet\npizza,None\nbye,leave\nHEY,out_of_scope\n")
    assert main(["import", "tests.csv", "--into", "bot.toml", "--as-tests"]) == 0
    report = " ".join(capsys.readouterr().out.split())
    for part in ("2 tests, 1 out-of-domain test", "no intent of the project): line 5", "stays a test", "flatter"):
        assert part in report
    project = read_project(folder / "bot.toml")
    assert project.tests == (("hey", "greet"), ("hi", "greet"), ("pizza", None))
    assert (project.intents, project.out_of_domain) == ((Intent("greet", ("hi",)),), ())
    assert main(["import", "tests.csv", "--into", "bot.toml", "--as-tests"]) == 0
    assert "unchanged" in capsys.readouterr().out


def test_tests_need_a_project_that_has_their_intents(folder, capsys):
    (folder / "tests.csv").write_text("text,label\nbye,leave\n")
    for project, cause in (("bot.toml", "none of its labels"), ("new.toml", "no such project")):
        assert main(["import", "tests.csv", "--into", project, "--as-tests"]) == 2
        assert cause in capsys.readouterr().err


def test_a_merge_carries_the_settings_of_intents_and_changes_none(folder):
    theirs = Intent("greet", ("hey",), threshold=0.9, broad=True), Intent("faq/cost", retrieval=True)
    ProjectStore.create(folder / "theirs.toml", Project(theirs, tests=(Row("yo", "greet"),)))
    ProjectStore.create(folder / "ours.toml", Project((Intent("greet", ("hi",), threshold=0.6),)))
    main(["import", "theirs.toml", "--into", "ours.toml"])
    main(["import", "theirs.toml", "--into", "ours.toml", "--as-tests"])
    project = read_project(folder / "ours.toml")
    assert project.intents == (Intent("greet", ("hi", "hey"), threshold=0.6, broad=True), theirs[1])
    assert project.tests == (("yo", "greet"),)


def test_a_new_project_in_another_language_gets_the_multilingual_model(folder, capsys):
    (folder / "es.csv").write_text("text,label\n¿dónde está mi pedido?,a\nquiero cancelar mi pedido,b\n", "utf-8")
    main(["import", "es.csv", "--into", "new.toml"])
    assert read_project(folder / "new.toml").model in capsys.readouterr().out
    main(["import", "es.csv", "--into", "own.toml", "--model", "intents-en"])
    assert [read_project(folder / name).model for name in ("new.toml", "own.toml")] == ["intents-multi", "intents-en"]


@pytest.mark.parametrize("command", ["import more.csv --into bot.toml", "eval bot.toml --test more.csv"])
def test_a_second_text_column_is_refused_and_not_dropped(command, capsys):
    assert main([*command.split(), "--text-column", "text", "--text-column", "reply"]) == 2
    assert "names one column" in capsys.readouterr().err
