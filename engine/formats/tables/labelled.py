"""Rows of cells, from a CSV file or a sheet, to intents and examples."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from engine.formats.content import NO_TEXT, Content
from engine.formats.options import Options
from engine.formats.sources.source import Place, Source
from engine.formats.tables.columns import listed
from engine.formats.tables.formulas import unguarded
from engine.formats.tables.layout import Layout, Line, is_header
from engine.formats.tables.packed import seems_packed, unpacked
from engine.formats.tables.shapes import find_shape
from engine.formats.tables.table import joined, laid_out
from engine.text import some

_FAQ_NAME_LENGTH = 80
_SHAPE_NOTES = {
    "columns": "Each column is an intent, named in its first row.",
    "rows": "Each row is an intent, with its examples side by side.",
    "faq": "Read as a FAQ: each question is an intent, and questions with the same answer are one.",
    "descriptions": "Each row is an intent with a description, and no examples.",
}


class Descriptions:
    """A column of descriptions. It is about the intents only if the rows of each one agree."""

    def __init__(self) -> None:
        self._found: dict[str, str] = {}
        self._count, self._agree = 0, True

    def add(self, label: str, description: str) -> None:
        if description:
            self._count += 1
            self._agree &= self._found.setdefault(label, description) == description

    def give_to(self, content: Content, kind: str) -> None:
        if not self._agree:
            content.left_behind[kind] += self._count
            return
        for label, description in self._found.items():
            content.declare(label, description)


def _body(source: Source, layout: Layout, lines: Iterable[Line], content: Content) -> Iterator[tuple[Line, Place]]:
    header = layout.header
    used = [*layout.texts, *([] if layout.label is None else [layout.label])]
    names = [header.cell(index) for index in used] if header else None
    for line in lines:
        if line is header or not any(map(str.strip, line.cells)):
            continue
        place = Place(source.name, line.number)
        if line.number < layout.first:
            content.skip("title above the table", place)
        elif line.raw.strip() == "```":
            content.skip("the end of a Markdown block", place)
        elif names and line.cell(used[0]) == names[0] and [line.cell(index) for index in used] == names:
            content.skip("repeated header", place)
        else:
            yield (Line(line.number, list(map(unguarded, line.cells))) if "'" in line.raw else line), place


def _read_columns(layout: Layout, body: Iterable[tuple[Line, Place]], content: Content) -> None:
    assert layout.header
    names = {index: unguarded(layout.header.cell(index)) for index in layout.texts}
    for name in names.values():
        content.declare(name)
    for line, place in body:
        for index, name in names.items():
            for text in unpacked(line.cell(index), layout.split):
                content.add(text, name, place)


def _read_rows(layout: Layout, body: Iterable[tuple[Line, Place]], content: Content, options: Options) -> None:
    empty = options.empty_label
    above, others, descriptions = "", Counter[int](), Descriptions()
    faq_names: dict[str, str] = {}
    taken: set[str] = set()
    doubtful: list[str] = []
    for line, place in body:
        texts = [text for index in layout.texts for text in unpacked(line.cell(index), layout.split)]
        if layout.subject is not None and (subject := line.cell(layout.subject)):
            texts = [joined([subject, text]) for text in texts] or [subject]
        label = "" if layout.label is None else line.cell(layout.label)
        if layout.shape == "faq" and texts and not label:
            answer = layout.answer is not None and line.cell(layout.answer)
            if (label := faq_names.get(key := answer or texts[0], "")) == "":
                short = textwrap.shorten(texts[0], _FAQ_NAME_LENGTH, placeholder="…")
                label = faq_names[key] = texts[0] if short in taken or short == "…" else short
                taken.add(label)
        above = label or above
        name = label or (None if empty == "out-of-domain" else above if empty == "above" else "")
        description = "" if layout.description is None else line.cell(layout.description)
        if name:
            descriptions.add(name, description)
        for text in texts:
            content.add(text, name, place)
        if not texts and not (name and description):
            content.skip(NO_TEXT, place)
        if layout.split is options.split is None and any(map(seems_packed, texts)):
            doubtful.append(str(line.number))
        if len(line.cells) > 2:
            others.update(index for index, cell in enumerate(line.cells) if cell.strip())
    descriptions.give_to(content, "descriptions that differ within an intent")
    for index in sorted(others.keys() - {*layout.texts, layout.label, layout.description, layout.subject}):
        name = listed([layout.header.cell(index)]) if layout.header else ""
        content.left_behind[f"cells of column {name or index + 1}"] += others[index]
    if doubtful:
        content.notes.append(f"Line {some(doubtful, 1)} may hold several examples in one cell; --split parts them.")


def joining_note(names: Sequence[str]) -> str:
    return f"The columns {listed(names)} are read as one text. For one alone, name it as the --text-column."


def _notes(layout: Layout, options: Options) -> Iterator[str]:
    if layout.shape != "list":
        yield _SHAPE_NOTES[layout.shape] + " If that is wrong, name the --layout." * (options.layout is None)
    elif layout.label is not None:
        header, text = layout.header, layout.texts[0]
        if header is None:
            yield f"No header: column {text + 1} is the text, column {layout.label + 1} the label."
        elif not is_header(header.cells, options):
            names = listed([header.cell(text), header.cell(layout.label)])
            yield f"Line {header.number} is the header: {names} are the text and the label."
    if layout.header and layout.subject is not None:
        yield joining_note([layout.header.cell(index) for index in (layout.subject, *layout.texts)])
    if layout.split and options.split is None:
        mark = "line break" if layout.split == "\n" else f"'{layout.split}'"
        yield f"Each {mark} in a cell starts another example. To keep cells whole, give --split none."


def read_table(source: Source, lines: Iterable[Line], content: Content, separator: str | None) -> None:
    options = source.options
    if (table := laid_out(source, lines, separator, lambda sample: find_shape(sample, options))) is None:
        return
    layout, lines = table
    content.notes.extend(_notes(layout, options))
    body = _body(source, layout, lines, content)
    if layout.shape == "columns":
        _read_columns(layout, body, content)
    else:
        _read_rows(layout, body, content, options)
