"""The rows of a CSV file or a sheet, checked against their layout; and any table as texts beside their rows."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, dropwhile, islice
from typing import Any, NamedTuple, TypeVar

from engine.formats import limits
from engine.formats.sources.source import Source
from engine.formats.tables.columns import ColumnError
from engine.formats.tables.formulas import unguarded
from engine.formats.tables.layout import SAMPLE_ROWS, Layout, Line, find_layout

T = TypeVar("T")
BATCH_ROWS = 2_048


class Item(NamedTuple):
    text: str
    line: int
    cells: list[str] | dict[str, Any]
    """The whole row, or the whole record."""


@dataclass(frozen=True)
class Table:
    """Texts without labels. Blank rows are kept."""

    batches: Iterator[list[Item]]
    names: list[str] | None
    """Of the columns; each is empty in a table with no header. None for records, which name their own."""
    titles: Sequence[Line] = ()
    header_line: int = 0
    separator: str | None = None
    sheet: str | None = None
    plain: bool = False
    """Whether the file is only lines of text."""
    text_columns: Sequence[str] = ()
    """The names of those that are read. Records tell theirs only once the first batch is taken."""

    def of(self, items: list[Item]) -> "Table":
        return replace(self, batches=batched(items))


def batched(rows: Iterable[T]) -> Iterator[list[T]]:
    rows = iter(rows)
    return iter(lambda: list(islice(rows, BATCH_ROWS)), [])


def joined(cells: Iterable[str]) -> str:
    return "\n".join(filter(None, cells))


def plain_table(batches: Iterable[Sequence[str]]) -> Table:
    texts = chain.from_iterable(map(batched, batches))
    return Table(([Item(text, 0, [text]) for text in batch] for batch in texts), ["text"], plain=True)


def laid_out(
    source: Source, lines: Iterable[Line], separator: str | None, find: Callable[[list[Line]], Layout]
) -> tuple[Layout, Iterator[Line]] | None:
    """None for an empty table. Only its top is held in memory. With no separator, nothing can have split a cell."""
    rest = dropwhile(lambda line: not line.filled, lines)
    if not (top := list(islice(rest, SAMPLE_ROWS))):
        return None
    sample = [line for line in top if line.filled]
    if any(line.extent > limits.COLUMNS for line in sample):
        raise source.error(0, f"more than the limit of {limits.COLUMNS:,} columns; delete those that are not needed")
    try:
        layout = find(sample)
    except ColumnError as error:
        raise error.placed(source, 0) from None
    lines = chain(top, rest)
    if separator is not None:
        lines = _fitting(source, lines, layout, _Shift(sample, layout, separator))
    return layout, iter(lines)


class _Shift:
    """Finds a row whose text holds the separator without quotes, where an empty last column hides the extra cell."""

    def __init__(self, sample: list[Line], layout: Layout, separator: str) -> None:
        body = [line for line in sample if line.number >= layout.first]
        top = layout.header or (body or sample)[0]
        self.text, self.label, self.separator = next(iter(layout.texts), 0), layout.label, separator
        self.applies = layout.shape == "list" and layout.width > (self.text if self.label is None else self.label) + 1
        self.length = max(len(top.cells), min((len(line.cells) for line in body), default=0))
        self.padded = separator + " " in top.raw
        regular = [line for line in body if self.applies and not self._signs(line)]
        self.labels = Counter(line.cell(self.label) for line in regular if self.label is not None)

    def _signs(self, line: Line) -> int:
        """The row is longer than the others; a space follows the separator after its text, as in prose."""
        pair = line.cells[self.text : self.text + 2]
        in_prose = not self.padded and len(pair) == 2 and pair[1] != "" and f"{self.separator} ".join(pair) in line.raw
        return (len(line.cells) > self.length) + in_prose

    def found_in(self, line: Line) -> bool:
        if not self.applies or not (signs := self._signs(line)):
            return False
        if self.label is None or self.label < self.text:
            return signs == 2
        known = [bool(cell) and cell.strip() in self.labels for cell in line.cells[self.label :]]
        return not any(known[:1]) and (signs == 2 or any(known))


def _fitting(source: Source, lines: Iterable[Line], layout: Layout, shift: _Shift) -> Iterator[Line]:
    """Refuses cells past the last column: most often they are the rest of a text that holds the separator."""
    width, remedy = layout.width, "put quotes around a text that holds the separator"
    for line in lines:
        if line.number >= layout.first:
            if len(line.cells) > width and any(map(str.strip, line.cells[width:])):
                problem = f"more cells than the table's {width} columns; {remedy}, or give every column a name"
                raise source.error(line.number, problem)
            if shift.found_in(line):
                raise source.error(line.number, f"the text seems to run on into the next column; {remedy}")
        yield line


def unlabelled_table(source: Source, lines: Iterable[Line], separator: str | None) -> Table:
    found = laid_out(source, lines, separator, lambda sample: find_layout(sample, source.options, labelled=False))
    if found is None:
        return plain_table(())
    layout, lines = found
    header, titles, body = layout.header, [], iter(lines)
    for line in body:
        if line.number >= layout.first:
            body = chain([line], body)
            break
        if line is not header:
            titles.append(line)
    read = layout.texts if layout.subject is None else (layout.subject, *layout.texts)
    items = (Item(joined([unguarded(line.cell(index)) for index in read]), line.number, line.cells) for line in body)
    names = [header.cell(index) if header else "" for index in range(layout.width)]
    header_line, text_columns = header.number if header else 0, [names[index] for index in read]
    return Table(batched(items), names, titles, header_line, separator, text_columns=text_columns)
