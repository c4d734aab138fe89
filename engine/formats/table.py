"""Rows of cells, from a CSV file or a sheet, to examples or to texts."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, dropwhile, islice

from engine.formats.columns import TEXT, ColumnError, listed
from engine.formats.content import Content
from engine.formats.layout import SAMPLE_ROWS, Layout, Line, find_layout, is_header
from engine.formats.source import Place, Source

CORPUS_TEXT = replace(TEXT, option="--column")


def _layout(source: Source, lines: list[Line], labelled: bool) -> Layout:
    try:
        return find_layout(lines, source.options, TEXT if labelled else CORPUS_TEXT, labelled)
    except ColumnError as error:
        raise source.error(0, str(error)) from None


def _fitting(source: Source, lines: Iterable[Line], layout: Layout) -> Iterator[Line]:
    """Refuses cells past the last column: most often they are the rest of a text that holds the separator."""
    width = layout.width
    while layout.header and width > max(layout.text, layout.label or 0) + 1 and not layout.header.cell(width - 1):
        width -= 1
    for line in lines:
        if len(line.cells) > width and line.number >= layout.first and any(map(str.strip, line.cells[width:])):
            remedy = "put quotes around a text that holds the separator, or give every column a name"
            raise source.error(line.number, f"more cells than the table's {width} columns; {remedy}")
        yield line


def read_table(source: Source, lines: list[Line], content: Content) -> None:
    if not any(line.filled for line in lines):
        return
    layout = _layout(source, lines, labelled=True)
    header, empty = layout.header, source.options.empty_label
    assert layout.label is not None
    names = (header.cell(layout.text), header.cell(layout.label)) if header else None
    above = ""
    for line in _fitting(source, lines, layout):
        text, label, place = line.cell(layout.text), line.cell(layout.label), Place(source.name, line.number)
        if line is header or not (text or label or line.filled):
            continue
        if line.number < layout.first:
            content.skip("title above the table", place)
        elif (text, label) == names:
            content.skip("repeated header", place)
        elif not label and empty == "out-of-domain":
            content.add(text, None, place)
        else:
            above = label or above
            content.add(text, above if empty == "above" else label, place)
    if header is None:
        content.notes.append(f"No header: column {layout.text + 1} is the text, column {layout.label + 1} the label.")
    elif not is_header(header.cells, source.options):
        content.notes.append(f"Line {header.number} is the header: {listed(names or ())} are the text and the label.")
    for index in range(layout.width):
        if index not in (layout.text, layout.label):
            name = f"'{header.cell(index)}'" if header and header.cell(index) else index + 1
            count = sum(1 for line in lines if line.number >= layout.first and line.cell(index))
            content.left_behind[f"cells of column {name}"] += count


def table_texts(source: Source, lines: Iterator[Line]) -> Iterator[str]:
    """One text a row, blank rows too. Only the top of the table is held in memory."""
    top = list(islice(lines := dropwhile(lambda line: not line.filled, lines), SAMPLE_ROWS))
    if top:
        layout = _layout(source, top, labelled=False)
        rows = _fitting(source, chain(top, lines), layout)
        yield from (line.cell(layout.text) for line in rows if line.number >= layout.first)
