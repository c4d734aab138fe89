"""Mails and reviews, whose text starts in another column."""

import json

import pytest

from engine.formats.texts import read_texts, stream_batches

MAILS = [("Invoice", "I paid twice", "billing"), ("Cancel it", "", "cancel"), ("", "send the bill", "billing")]
JOINED = ["Invoice\nI paid twice", "Cancel it", "send the bill"]


def table(suffix, *names):
    if suffix == ".jsonl":
        return "".join(json.dumps(dict(zip(names, mail, strict=False))) + "\n" for mail in MAILS)
    return "".join(",".join(row[: len(names)]) + "\n" for row in (names, *MAILS))


@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
class TestEachKindOfTable:
    @pytest.mark.parametrize("names", [("Subject", "Body"), ("title", "review", "category")])
    def test_the_subject_is_read_before_the_body(self, saved, suffix, names):
        path = saved(table(suffix, *names), f"mail{suffix}")
        assert read_texts(path) == next(stream_batches(path)) == JOINED

    def test_examples_are_read_as_predictions_are_and_the_report_says_so(self, read, suffix):
        content = read(table(suffix, "Subject", "Body", "Category"), f"mail{suffix}")
        assert [entry.text for entry in content.entries] == [text.replace("\n", " ") for text in JOINED]
        assert "'Subject', 'Body' are read as one text" in content.notes[0] and not content.left_behind

    def test_a_column_that_is_named_or_called_text_is_read_alone(self, saved, suffix):
        bodies = ["I paid twice", "send the bill"]
        assert read_texts(saved(table(suffix, "Subject", "Body"), f"mail{suffix}"), "Body") == bodies
        assert read_texts(saved(table(suffix, "subject", "text"), f"mail{suffix}")) == bodies

    def test_a_subject_that_is_the_label_stays_out_of_the_text(self, rows, suffix):
        found = rows(table(suffix, "subject", "message"), f"mail{suffix}", label_column="subject")
        assert found == [("I paid twice", "Invoice")]


def test_a_later_record_may_lack_its_subject(saved):
    path = saved('{"subject": "Hi", "body": "there"}\n{"body": "alone"}\n{"subject": [], "body": "x"}\n', "in.jsonl")
    assert next(stream_batches(path)) == ["Hi\nthere", "alone", "x"]
