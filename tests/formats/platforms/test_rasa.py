import json
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import InputError
from engine.formats.exporting import prepare
from engine.formats.merging import merge
from engine.formats.platforms.rasa import markup as rasa_markup
from engine.formats.reading import read_content, read_source
from engine.formats.sources.source import Source
from engine.project.project import Intent, Project


def imported(data):
    return merge(Project(), [read_source(Source("nlu.yml", lambda: data))]).project


def test_a_folder_s_json_and_markdown_are_read_beside_its_yaml(tmp_path):
    files = {
        "data/nlu.yml": "nlu:\n- intent: a\n  examples: |\n    - one\n",
        "data/nlu.json": json.dumps({"rasa_nlu_data": {"common_examples": [{"text": "two", "intent": "faq/b"}]}}),
        "data/more.md": "## intent:c\n- [three](n)\n",
        "data/stories.md": "## a story\n* c\n  - utter_c\n",
        "data/old/nlu.json": '{"utterances": []}',
        "tests/nlu.md": "## intent:c\n- four\n",
        "README.md": "Like this:\n```\n## intent:d\n- five\n```\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    content = read_content(tmp_path)
    assert {(text, label) for text, label, _ in content.entries} == {("one", "a"), ("two", "faq/b"), ("three", "c")}
    assert ["old/nlu.json" in content.notes[0], "tests/nlu.md" in content.notes[1]] == [True, True]
    assert [intent.name for intent in merge(Project(), [content]).project.intents if intent.retrieval] == ["faq/b"]


@pytest.mark.parametrize("item", ["order #123 is late", "text: order [it](x) #123 is late"])
def test_an_example_that_yaml_cuts_at_a_hash_is_refused_with_its_line(item):
    with pytest.raises(InputError, match=r"line 4: .*#"):
        imported(f"nlu:\n- intent: a\n  examples:\n    - {item}\n".encode())


def test_escapes_are_read_as_rasa_reads_them():
    file = "nlu:\n- intent: a\n  examples: |\n    - caf\\u00e9 \\ud83d\\ude00\n"
    assert imported(file.encode()).intents[0].examples == ("café 😀",)
    assert imported(f"# é\n{file}".encode()).intents[0].examples == ("caf\\u00e9 \\ud83d\\ude00",)


def test_an_export_with_a_backslash_is_not_ascii_so_rasa_resolves_no_escapes():
    project = Project((Intent("a", ("C:\\Users\\bob", "\\u0041")),))
    data = prepare(project, Path("nlu.yml")).data
    assert not data.isascii() and imported(data) == project


@given(st.text("[](){}a ", max_size=12))
def test_markup_reads_as_its_text_and_has_no_entities(text):
    markup = rasa_markup.as_markup(text)
    assert rasa_markup.plain_text(markup) == text and not rasa_markup.annotations(markup)
    reworded = rasa_markup.reworded("[Sam](name)", f"{text} Sam {text}")
    assert rasa_markup.plain_text(reworded) == f"{text} Sam {text}"
    assert rasa_markup.annotations(reworded) == [("Sam", "[Sam](name)")]


def test_only_a_retrieval_intent_keeps_its_slash_and_every_name_comes_back():
    names = ["billing/refund", "billing/invoice", "billing_refund", "a/b/c"]
    project = Project((*(Intent(name, (name,)) for name in names), Intent("faq/cost", ("x",), retrieval=True)))
    export = prepare(project, Path("nlu.yml"))
    written = [block["intent"] for block in yaml.safe_load(export.data)["nlu"]]
    assert written == ["billing_refund_2", "billing_invoice", "billing_refund", "a_b_c", "faq/cost"]
    assert imported(export.data) == project
    assert any('"billing/invoice" as "billing_invoice"' in loss for loss in export.losses)


def test_a_semantic_router_export_has_a_threshold(base_project):
    assert 0 < json.loads(prepare(base_project, Path("routes.json")).data)["confidence_threshold"] < 1
