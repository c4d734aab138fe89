import csv
import datetime
import io
import json
import os
import re
import tracemalloc
import zipfile
from types import SimpleNamespace

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl.styles import Font

from engine.errors import InputError
from engine.formats.tables import delimited
from engine.formats.tables import table as table_module
from engine.formats.texts import open_table
from engine.formats.verdict_table import write_corpus_verdicts, write_verdicts

HI = SimpleNamespace(intent="=greet", score=0.912345, verdict="answer", requests=("=greet",))
OTHER = SimpleNamespace(intent=None, score=0.1, verdict="reject", requests=())


def predict(texts):
    return [HI if "hi" in text else OTHER for text in texts]


@pytest.fixture
def convert(saved, tmp_path):
    def run(content, name, suffix, columns=()):
        path, out = saved(content, name), tmp_path / f"out{suffix}"
        with open_table(path, columns) as (source, table):
            write_verdicts(source, table, out, predict, [path], replace=True)
        return out

    return run


def cells(path):
    return [list(row) for row in openpyxl.load_workbook(path).active.iter_rows(values_only=True)]


def test_csv_keeps_its_title_separator_ids_and_blank_rows(convert):
    out = convert('Tickets\nid;text;sum;Intent\n007;"hi\nthere";-5;x\n\n008;=1+1\n', "in.csv", ".csv")
    assert out.read_text().split("\n") == [
        "Tickets",
        "id;text;sum;Intent;predicted_intent;score;verdict",
        '007;"hi',
        "there\";-5;x;'=greet;0.9123;answer",
        "",
        "008;'=1+1;;;;0.1;reject",
        "",
    ]


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(*[st.text('a0é,;"\n\t', max_size=6).map("x{}".format)] * 2), min_size=1, max_size=4))
def test_every_cell_of_a_valid_csv_file_comes_back(convert, rows):
    rows = [["id", "text", "note"], *([str(number), *row] for number, row in enumerate(rows))]
    csv.writer(text := io.StringIO()).writerows(rows)
    with convert(text.getvalue(), "in.csv", ".csv").open(newline="", encoding="utf-8") as file:
        assert [row[:3] for row in csv.reader(file)] == rows


def test_what_excel_saved_goes_back_with_a_byte_order_mark(convert):
    for encoding, mark in (("utf-8", b"tex"), *((name, b"\xef\xbb\xbf") for name in ("utf-8-sig", "utf-16", "cp1252"))):
        assert convert("text\nthe café is shut\n".encode(encoding), "in.csv", ".csv").read_bytes()[:3] == mark


def test_json_lines_keep_each_value_as_it_was(convert):
    record = '{"id": 12345678901234567890, "price": 1.10, "tags": [null, {"a": true}], "q": "hi é", "score": "007"'
    added = ', "intent": "=greet", "predicted_score": 0.9123, "verdict": "answer"}\n'
    assert convert(record + "}\n\n", "in.jsonl", ".jsonl", ["q"]).read_text("utf-8") == record + added


def test_one_format_becomes_another(convert):
    out = convert('{"text": "hi"}\n{"n": [1], "text": "no"}\n', "in.jsonl", ".tsv")
    assert out.read_text().splitlines()[::2] == ["text\tn\tintent\tscore\tverdict", "no\t[1]\t\t0.1\treject"]
    assert json.loads(convert("id,text\n007,no\n", "in.csv", ".jsonl").read_text())["id"] == "007"
    assert convert("no, thanks\n", "in.txt", ".csv").read_text().splitlines()[1] == '"no, thanks",,0.1,reject'


def test_no_cell_of_a_new_workbook_is_a_formula(convert):
    out = convert("id,text\n007,=hi()\x1b\n", "in.csv", ".xlsx")
    assert cells(out)[1] == ["007", "=hi()\\x1b", "=greet", 0.9123, "answer"]
    assert [cell.data_type for cell in openpyxl.load_workbook(out).active[2]] == ["s", "s", "s", "n", "s"]


def test_a_workbook_keeps_its_types_formats_and_other_sheets(convert):
    book, day = openpyxl.Workbook(), datetime.datetime(2026, 3, 14)
    for row in (["Tickets"], ["id", "day", "message"], [7, day, "=hi"], [], ["008", None, "no"]):
        book.active.append(row)
    book.active["A3"].number_format, book.active["C3"].data_type, book.active["C2"].font = "000", "s", Font(bold=True)
    book.create_sheet("Notes").append(["kept", "too"])
    book.save(data := io.BytesIO())
    out = convert(data.getvalue(), "in.xlsx", ".xlsx")
    assert cells(out)[1:] == [
        ["id", "day", "message", "intent", "score", "verdict"],
        [7, day, "=hi", "=greet", 0.9123, "answer"],
        [None] * 6,
        ["008", None, "no", None, 0.1, "reject"],
    ]
    book = openpyxl.load_workbook(out)
    assert (book.sheetnames, book.active["A3"].number_format, book.active["F2"].font.b) == (
        ["Sheet", "Notes"],
        "000",
        True,
    )
    assert not [cell for row in book.active for cell in row if cell.data_type == "f"]
    assert convert(data.getvalue(), "in.xlsx", ".csv").read_text("utf-8").splitlines()[2].startswith("007,2026-03-14")


def test_a_formula_gives_its_result_or_stays_if_it_has_none(convert):
    book = openpyxl.Workbook()
    for row in (["text", "sum"], ["hi", "=1+1"]):
        book.active.append(row)
    book.save(fresh := io.BytesIO())
    with zipfile.ZipFile(fresh) as old, zipfile.ZipFile(computed := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"</f><v ?/>|</f><v></v>", b"</f><v>2</v>", old.read(name)))
    assert [cells(convert(data.getvalue(), "in.xlsx", ".xlsx"))[1][1] for data in (fresh, computed)] == ["=1+1", 2]


@pytest.mark.parametrize(
    ("content", "suffix", "message"),
    [
        ("id,text\n" + "1,hi\n" * 6_000 + '2,"open\n', ".csv", "line 6002: a quote"),
        ("text\n" + "x" * 40_000, ".xlsx", "row 2 does not fit"),
    ],
    ids=["late fault", "long cell"],
)
def test_a_failure_leaves_the_old_file(convert, tmp_path, content, suffix, message):
    (tmp_path / f"out{suffix}").write_text("old")
    with pytest.raises(InputError, match=message):
        convert(content, "in.csv", suffix)
    assert [path.read_text() for path in tmp_path.iterdir() if path.name != "in.csv"] == ["old"]


@pytest.mark.parametrize(
    ("name", "top", "line"), [("in.csv", "text,id\n", "no,X\n"), ("in.jsonl", "", '{"text": "X"}\n')]
)
def test_a_table_is_streamed(saved, tmp_path, monkeypatch, name, top, line):
    for module in (delimited, table_module):
        monkeypatch.setattr(module, "SAMPLE_ROWS", 20)
    monkeypatch.setattr(table_module, "BATCH_ROWS", 20)
    path = saved(top + line.replace("X", "x" * 2_000) * 2_000, name)
    tracemalloc.start()
    with open_table(path) as (source, table):
        write_verdicts(source, table, tmp_path / f"out{path.suffix}", predict, [path])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 3


def test_a_pasted_log_gives_a_private_row_for_each_message(saved, tmp_path):
    out, project = tmp_path / "out.csv", saved("", "bot.toml")
    summary = write_corpus_verdicts(["User: hi", "Bot: Hello", "User: no"], out, predict, project)
    assert summary == "2 rows: 1 answered, 0 asked, 1 rejected"
    assert [line.split(",")[0] for line in out.read_text().splitlines()] == ["text", "hi", "no"]
    assert os.name == "nt" or not out.stat().st_mode & 0o077


def test_the_summary_names_the_joined_columns_and_the_rows_with_several_requests(saved, tmp_path):
    both = SimpleNamespace(intent="a", score=1.0, verdict="answer", requests=("a", "b"))
    path = saved("id,Subject,Body\n1,Hi,one\n2,Two things,a and b\n", "mail.csv")
    with open_table(path) as (source, table):
        summary = write_verdicts(source, table, tmp_path / "out.csv", lambda _: [HI, both], [path])
    assert "'Subject', 'Body' were read as one text. More than one request is in row 3;" in summary


@pytest.mark.parametrize(
    ("name", "content", "out", "row"),
    [
        ("mail.csv", 'id,body\n1,"hi\n\nAnna"\n2,both\n', "out.csv", 3),
        ("mail.csv", 'id,body\n1,"hi\n\nAnna"\n2,both\n', "out.xlsx", 3),
        ("mail.csv", 'id,body\n1,"hi\n\nAnna"\n,\n2,both\n', "out.jsonl", 2),
        ("mail.txt", "hi\nboth\n", "out.csv", 3),
        ("mail.jsonl", '{"text": "hi"}\n{"text": "both"}\n', "out.csv", 3),
    ],
)
def test_a_row_with_several_requests_has_its_number_in_the_output(saved, tmp_path, name, content, out, row):
    both = SimpleNamespace(intent="a", score=1.0, verdict="answer", requests=("a", "b"))
    summary = write_corpus_verdicts(
        saved(content, name),
        tmp_path / out,
        lambda texts: [both if text == "both" else HI for text in texts],
        saved("", "bot.toml"),
    )
    assert summary.endswith(f"is in row {row}; the probe lists each")
