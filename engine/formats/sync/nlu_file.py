"""One of Rasa's YAML files, with the lines on which its intents and examples stand. Lines count from 0."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from engine.errors import InputError
from engine.formats.content import Content, is_marker
from engine.formats.platforms.rasa import nlu as rasa
from engine.formats.platforms.rasa.markup import plain_text, unescaped
from engine.formats.sources.source import Place, Source
from engine.project.project import Row
from engine.text import tidy

LINE = re.compile(r".*?(?:\r\n|[\n\r\x85\u2028\u2029])")
"""As YAML counts them."""
_LISTED = re.compile(r"(\s*-\s*)(.*\S)", re.S)


class Span(NamedTuple):
    """Some lines, and what they hold before and after the value in them."""

    first: int
    last: int
    head: str
    tail: str


@dataclass(frozen=True)
class Example:
    markup: str
    span: Span
    in_quotes: bool
    """Whether a new text must be written as a YAML string. Under `|` it stands bare."""
    is_item: bool
    """An item of a YAML list, and not a line of `examples: |`."""
    has_extras: bool = False
    """Metadata or a comment, which only an item can have."""


@dataclass
class Block:
    label: str | None
    name: Span
    """All the lines of the block are `first` to `last`."""
    first: int
    last: int
    comments: list[int]
    own_name_line: int | None
    examples: list[Example] = field(default_factory=list)
    size: int = 0
    """Also counts examples that are written in a way that cannot be edited by line."""


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _label(name: str) -> str | None:
    return None if is_marker(name) else name


class NluFile:
    def __init__(self, path: Path, data: bytes) -> None:
        self.path, self.data = path, data
        try:
            self.written = data.decode()
        except UnicodeDecodeError as error:
            place = Place(str(path), data.count(b"\n", 0, error.start) + 1)
            raise InputError(f"{place}: not UTF-8, which Rasa requires; save the file as UTF-8") from None
        self.newline = "\r\n" if self.written.partition("\n")[0].endswith("\r") else "\n"
        self.written += self.newline * (not self.written.endswith("\n"))
        self.text = unescaped(self.written).removeprefix("\ufeff")
        self.lines: list[str] = LINE.findall(self.text)

        source = Source(str(path), self.written.encode)
        self.content = Content(source.name, "Rasa")
        document = rasa.read_file(source, self.content)
        blocks = [block for block in document.get("nlu") or () if isinstance(block, dict)]
        self.rest = document | {"nlu": [block for block in blocks if "intent" not in block]}
        """All that a sync must leave as it is."""
        self.rows = [(Row(text, _label(label or "")), place) for text, label, place in self.content.entries]
        self.blocks: list[Block] = []
        self.examples: dict[Row, list[tuple[Block, Example]]] = {}
        if blocks:
            self._locate([block for block in blocks if "intent" in block])

    def _locate(self, intents: list[dict[str, Any]]) -> None:
        items = _fields(yaml.compose(self.text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))).get("nlu")
        if items is None or items.flow_style:
            return
        nodes = [node for node in items.value if "intent" in _fields(node)]
        for node, intent in zip(nodes, intents, strict=False):
            fields = _fields(node)
            first, last = self._dash_line(node), self._last_line(node)
            comments = [line for line in range(first, last + 1) if self.lines[line].lstrip().startswith("#")]
            own_name = _fields(fields.get("metadata")).get(rasa.OWN_NAME)
            name = self._span(scalar := fields["intent"], scalar.start_mark.line, self._last_line(scalar))[1]
            block = Block(
                _label(tidy(rasa.intent_name(intent))),
                name,
                first,
                last,
                comments,
                own_name and own_name.start_mark.line,
            )
            self.blocks.append(block)
            listed = intent.get("examples") or ()
            block.size = len(re.findall(r"^\s*-", listed, re.M)) if isinstance(listed, str) else len(listed)
            for example in self._examples(fields.get("examples")) if not node.flow_style else ():
                block.examples.append(example)
                row = Row(tidy(plain_text(example.markup)), block.label)
                self.examples.setdefault(row, []).append((block, example))

    def _examples(self, node: Any) -> list[Example]:
        if isinstance(node, yaml.SequenceNode) and not node.flow_style:
            return [self._item(item) for item in node.value if "text" in _fields(item) or isinstance(item.value, str)]
        if not (isinstance(node, yaml.ScalarNode) and node.style == "|"):
            return []
        return [
            Example(match[2], Span(line, line, match[1], self.lines[line][match.end() :]), False, False)
            for line in range(node.start_mark.line + 1, self._last_line(node) + 1)
            if (match := _LISTED.match(self.lines[line]))
        ]

    def _item(self, item: Any) -> Example:
        text = _fields(item).get("text", item)
        in_quotes, span = self._span(text, self._dash_line(item), self._last_line(item))
        has_extras = len(_fields(item)) > 1 or "#" in span.head + span.tail
        return Example(" ".join(text.value.split("\n")).strip(), span, in_quotes, True, has_extras)

    def _span(self, scalar: Any, first: int, last: int) -> tuple[bool, Span]:
        start, end = scalar.start_mark, scalar.end_mark
        top, left, bottom, right = start.line, start.column, end.line, end.column
        if (bare := scalar.style in ("|", ">")) and (bottom := self._last_line(scalar)) > top:
            top = next(line for line in range(top + 1, bottom + 1) if self.lines[line].strip())
            left, right = indent_of(self.lines[top]), len(self.lines[bottom].rstrip())
        head = "".join(self.lines[first:top]) + self.lines[top][:left]
        tail = self.lines[bottom][right:] + "".join(self.lines[bottom + 1 : last + 1])
        return not bare, Span(first, last, head, tail)

    def _dash_line(self, item: Any) -> int:
        lines = range(item.start_mark.line, -1, -1)
        return next((line for line in lines if self.lines[line].lstrip().startswith("-")), 0)

    def _last_line(self, node: Any) -> int:
        """The parser's own end of a list or a mapping lies past the comments that follow it."""
        while isinstance(node, yaml.CollectionNode) and not node.flow_style:
            node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
        line: int = node.end_mark.line - (node.end_mark.column == 0)
        while not self.lines[line].strip():
            line -= 1
        return line


def _fields(node: Any) -> dict[str, Any]:
    return {key.value: value for key, value in node.value} if isinstance(node, yaml.MappingNode) else {}
