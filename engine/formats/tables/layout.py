"""Where a table's rows start, and which columns to read: from its header if it has one, else from its cells."""

import re
from collections import Counter
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from engine.formats.options import Options, Shape
from engine.formats.tables.columns import CORPUS_TEXT, LABEL, TEXT, ColumnError, Role, listed, subject_of

TITLE_ROWS = 30
SAMPLE_ROWS = 5_000
_NAME = re.compile(r"[\w()#/-]+( [\w()#/-]+){0,3}:?")


class Line(NamedTuple):
    number: int
    cells: list[str]
    raw: str = ""
    """In a CSV file, the row's first line as it was written."""

    def cell(self, index: int) -> str:
        return self.cells[index].strip() if index < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())

    @property
    def extent(self) -> int:
        return max((number for number, cell in enumerate(self.cells, 1) if cell.strip()), default=0)


@dataclass(frozen=True)
class Layout:
    header: Line | None
    first: int
    """The number of the first line after any title and header."""
    texts: tuple[int, ...]
    label: int | None
    width: int
    shape: Shape = "list"
    description: int | None = None
    answer: int | None = None
    split: str | None = None
    """What parts the examples within a cell."""
    subject: int | None = None
    """The column that is read in front of the text, unless the user has named the text's own."""


def find_layout(sample: list[Line], options: Options, *, labelled: bool = True) -> Layout:
    """For a table with one text in each row. `sample` has its first rows that are not empty."""
    text_role = TEXT if labelled else CORPUS_TEXT
    header = None if options.header is False else _header(sample, options, labelled)
    top = header or first_full(sample)
    body = [line for line in sample if line.number >= top.number + (header is not None)]
    extents = Counter(line.extent for line in body if line.filled > 1)
    width = max(extents, key=extents.__getitem__, default=top.extent)
    if header:  # A last column may go unnamed if most rows fill it.
        width = max(header.extent, min(width, len(header.cells)))
    names = [top.cell(index) for index in range(width)]

    def pick(role: Role, chosen: str | None) -> int | None:
        return role.find(names, chosen) if header or chosen else None

    text = pick(text_role, options.text_column)
    label = pick(LABEL, options.label_column) if labelled else None
    if text is None or (labelled and label is None):
        free = [i for i in range(width) if i not in (text, label) and any(line.cell(i) for line in body)]
        if len(free) > (needed := (text is None) + (labelled and label is None)):
            free = [i for i in free if not is_counter([line.cell(i) for line in body])]
        if len(free) == needed == 1:
            text, label = (free[0], label) if text is None else (text, free[0])
        elif text is label is None and len(free) == 2 and (pair := _text_and_label(body, *free, labelled=labelled)):
            text, label = pair
            if header is None and options.header is None:
                _refuse_doubtful_header(body, text, label)
        elif labelled and text is label is None:
            raise ColumnError(
                f"cannot tell the text from the label among {listed(names)}; "
                "give --text-column and --label-column a name, or a number from 1, or name another --layout"
            )
        else:
            raise (text_role if text is None else LABEL).missing(names)
    if text == label:
        raise ColumnError("the text and the label are the same column; give both --text-column and --label-column")
    joined = [index for name in options.joined_columns if (index := pick(text_role, name)) is not None]
    subject = subject_of(names, text, label) if header and options.text_column is None else None
    return Layout(header, top.number + (header is not None), (text, *joined), label, width, subject=subject)


def first_full(sample: list[Line]) -> Line:
    """The first line that is no title: a title fills one cell, where the rows below fill more."""
    if 2 * sum(line.filled > 1 for line in sample) < len(sample) - 3:
        return sample[0]
    return next((line for line in sample if line.filled > 1), sample[0])


def recurs(line: Line, sample: list[Line]) -> bool:
    """Whether one of its cells comes again in the same column, other than in a copy of the whole line."""
    cells = [(index, line.cell(index)) for index in range(len(line.cells)) if line.cell(index)]
    matches = (sum(other.cell(index) == cell for index, cell in cells) for other in sample)
    return any(0 < count < len(cells) for count in matches)


def _header(sample: list[Line], options: Options, labelled: bool) -> Line | None:
    """A usual name can also be an example or an intent ("question"), but then the line holds a label that recurs."""
    first, top = first_full(sample), sample[:TITLE_ROWS]
    for line in top:
        if is_header(line.cells, options) and (line.number <= first.number or not recurs(line, sample)):
            return line
    for role, chosen in ((TEXT, options.text_column), (LABEL, options.label_column)):
        if chosen and not chosen.isdecimal():
            return next((line for line in top if role.matches(line.cells, chosen)), first)
    for line in [first] if labelled else [line for line in top[:5] if line.filled >= first.filled]:
        if (TEXT.usual(line.cells) or LABEL.usual(line.cells)) and not recurs(line, sample):
            return line
    return first if options.header else None


def is_header(cells: list[str], options: Options) -> bool:
    return bool(TEXT.matches(cells, options.text_column) and LABEL.matches(cells, options.label_column))


def is_counter(cells: list[str]) -> bool:
    return all(cell.isdecimal() for cell in cells) and len(set(cells)) == len(cells)


def _text_and_label(body: list[Line], left: int, right: int, *, labelled: bool) -> tuple[int, int] | None:
    """Labels recur and have few words; texts do neither. None when the cells do not settle it."""
    rows = [line for line in body if line.cell(left) and line.cell(right)]
    if not rows:
        return None
    distinct = {column: len({line.cell(column) for line in rows}) for column in (left, right)}
    words = {column: fmean(len(line.cell(column).split()) for line in rows) for column in (left, right)}
    joined = {column: any("_" in line.cell(column) for line in rows) for column in (left, right)}
    orders = ((left, right), (right, left))
    if not labelled:  # Nothing says that there are labels: these may be sentences with a comma.
        sure = ((text, label) for text, label in orders if 2 * distinct[label] <= distinct[text] and words[text] > 1)
        return next(sure, None)
    for text, label in orders:
        fewer = distinct[label] < distinct[text]
        if (fewer and words[label] <= words[text]) or 2 * distinct[label] <= distinct[text]:
            return text, label
    for text, label in orders:
        if words[label] == 1 and (words[text] > 1 or (joined[label] and not joined[text])):
            return text, label
    return None


def _refuse_doubtful_header(body: list[Line], text: int, label: int) -> None:
    """A short first line, alone with its label where the other labels recur, may well be names that we do not know."""
    first, counts = body[0], Counter(line.cell(label) for line in body if line.cell(label))
    rare = 4 * (sum(count == 1 for count in counts.values()) - 1) < len(counts) - 1
    name_like = rare and _NAME.fullmatch(first.cell(text))
    if counts[first.cell(label)] == 1 and (name_like or LABEL.usual(re.split(r"[\W_]", first.cell(label)))):
        raise ColumnError(
            f"line {first.number} ({listed(first.cells)}) could be a header or an example; "
            "name --text-column and --label-column, or say --header or --no-header"
        )
