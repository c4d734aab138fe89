"""The Markdown of Rasa 1: a list of examples under each `## intent:name`."""

import re

from engine.formats.content import Content, Reader
from engine.formats.platforms.rasa.markup import BLOCKS, annotations, plain_text, retrieval_group
from engine.formats.sources.source import Place, Source

_HEADING = re.compile(r"^ {0,3}## *(intent|synonym|regex|lookup):(.+)", re.M)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)


def declare_intent(content: Content, name: str, description: object = None) -> None:
    content.declare(name, description, retrieval=retrieval_group(name.strip()) is not None)


def add_example(content: Content, markup: str, label: str, place: Place) -> None:
    content.left_behind["entity annotations"] += len(annotations(markup))
    content.add(plain_text(markup), label, place)


def _read(source: Source, content: Content) -> None:
    label = None
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), "\n".join(source.lines))
    for number, line in enumerate(text.split("\n"), 1):
        if heading := _HEADING.match(line):
            label = heading[2] if heading[1] == "intent" else None
            content.leave({heading[1]: True}, BLOCKS)
            declare_intent(content, label or "")
        elif label and line.lstrip().startswith(("-", "*", "+")):
            add_example(content, line.lstrip()[1:], label, Place(source.name, number))
        elif label and line.strip():
            content.skip("not a list item", Place(source.name, number))


READER = Reader("Rasa Markdown", lambda source: bool(_HEADING.search(source.text)), _read)
