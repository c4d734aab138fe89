"""Excel workbooks."""

import datetime
import io
import re
import warnings
from collections import Counter
from dataclasses import replace
from typing import Any

from engine.errors import InputError
from engine.formats import limits
from engine.formats.content import Content, Reader
from engine.formats.sources.source import Source
from engine.formats.tables.columns import TEXT, listed
from engine.formats.tables.labelled import read_table
from engine.formats.tables.layout import TITLE_ROWS, Line, is_header
from engine.formats.tables.table import Table, unlabelled_table

_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]{0,200}?\br=["']([A-Za-z]{1,7})(\d{1,10})["'][^<>]{0,200}(?<!/)>""")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[\s/>]")
_SHARED_CELL = re.compile(rb"""\bt=["']s["'][^<>]{0,200}>\s*<(?:\w+:)?v>\s*(\d{1,10})""")
_ANY_CELL = re.compile(rb"[<:]c[\s/>]")
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})""")
_FORMULA_RESULT = re.compile(rb"</(?:\w+:)?f>\s*<(?:\w+:)?v>[^<]")
_ZEROS_FORMAT = re.compile(rb'formatCode="00+"')


def recognises(source: Source) -> bool:
    return source.folder is None and "xl/workbook.xml" in source.members


def _spanned_cells(source: Source) -> int:
    """The library holds every cell of a sheet's rectangle, so one stray value far away would exhaust the memory."""
    count = 0
    for path, member in source.members.items():
        if path.endswith(".xml") and (cells := _FILLED_CELL.findall(member.data)):
            last = max({column.upper() for column, _ in cells}, key=lambda column: (len(column), column))
            columns = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(last)))
            count += columns * max(int(row) for _, row in cells)
    return count


def stored_cells(source: Source) -> int:
    """What openpyxl holds in memory: also the cells that have only a format, or that are merged."""
    from openpyxl.worksheet.cell_range import CellRange

    sheets = [member.data for path, member in source.members.items() if path.endswith(".xml")]
    try:
        merged = [CellRange(cells.decode()).size for data in sheets for cells in _MERGED.findall(data)]
    except ValueError as error:
        raise _damaged(source, error) from None
    return sum(1 for data in sheets for _ in _ANY_CELL.finditer(data)) + sum(
        size["rows"] * size["columns"] for size in merged
    )


def _shared_text_size(source: Source) -> int:
    """A text that many cells share is stored once, but the library copies it for each of them."""
    parts = {path.lower(): member for path, member in source.members.items() if path.lower().endswith(".xml")}
    stored = b"".join(member.data for path, member in parts.items() if path.endswith("sharedstrings.xml"))
    sizes = [len(text) for text in _SHARED_TEXT.split(stored)[1:]]
    uses = Counter(int(index) for member in parts.values() for index in _SHARED_CELL.findall(member.data))
    return sum(sizes[index] * count for index, count in uses.items() if index < len(sizes))


def _too_much_text(source: Source) -> InputError:
    limit = f"{limits.SHEET_CHARACTERS:,} characters"
    return source.error(0, f"its cells hold more than the limit of {limit}; delete any long text that is filled down")


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"
    return value.isoformat(" ") if isinstance(value, datetime.datetime) else str(value)


def _lines(source: Source, sheet: Any) -> list[Line]:
    rows = [[_shown(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]
    room = limits.SHEET_CHARACTERS
    # A label merged over its examples is stored in the top cell alone.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right and top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
                if (room := room - len(row[left]) - 1) < 0:
                    raise _too_much_text(source)
    return [Line(number, cells) for number, cells in enumerate(rows, 1)]


def _pad_with_zeros(source: Source, name: str, lines: list[Line]) -> None:
    """The number 7 in the format `000` is the id 007. Only the slower library tells a cell's format."""
    if (styles := source.members.get("xl/styles.xml")) and _ZEROS_FORMAT.search(styles.data):
        for line, row in zip(lines, open_workbook(source, read_only=True)[name].iter_rows(), strict=False):
            for index, cell in enumerate(row[: len(line.cells)]):
                if isinstance(cell.value, int) and not cell.number_format.strip("0"):
                    line.cells[index] = line.cells[index].zfill(len(cell.number_format))


def open_workbook(source: Source, *, read_only: bool) -> Any:
    """The library writes a formula without its result, which only a spreadsheet can work out again.

    So results take the place of formulas, unless the file has none, as when a script made it.
    """
    import openpyxl

    results = any(
        _FORMULA_RESULT.search(member.data) for path, member in source.members.items() if path.endswith(".xml")
    )
    try:
        with warnings.catch_warnings(action="ignore"):  # Of Excel's extensions, which the library passes over.
            return openpyxl.load_workbook(io.BytesIO(source.data), read_only=read_only, data_only=results)
    except (KeyError, OSError, SyntaxError, TypeError, ValueError) as error:
        raise _damaged(source, error) from None


def _damaged(source: Source, error: Exception) -> InputError:
    return source.error(0, f"the workbook is damaged ({error}); save it again, or as CSV")


def _sheets(source: Source, *, labelled: bool) -> tuple[str, dict[str, list[Line]]]:
    """The name of the sheet to read, and every sheet with something on it."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    if _spanned_cells(source) > limits.CELLS:
        raise source.error(0, f"its sheets span more than the limit of {limits.CELLS:,} cells; clear stray cells")
    if _shared_text_size(source) > limits.SHEET_CHARACTERS:
        raise _too_much_text(source)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.data))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        loaded = (book.get_sheet_by_name(name, load_merged_cells=True) for name in names)
        sheets = {sheet.name: lines for sheet in loaded if (lines := _lines(source, sheet))}
    except (CalamineError, OSError) as error:
        raise _damaged(source, error) from None
    if not sheets:
        raise source.error(0, "the workbook is empty")
    options = source.options

    def has_header(lines: list[Line]) -> bool:
        rows = [line.cells for line in lines[:TITLE_ROWS]]
        return any(is_header(row, options) if labelled else TEXT.matches(row, options.text_column) for row in rows)

    if options.sheet is not None:
        found = [name for name in sheets if name.strip().casefold() == options.sheet.strip().casefold()]
    else:
        found = [name for name in sheets if has_header(sheets[name])]
        found = found or [name for name in sheets if len(sheets) == 1 or any(row.filled > 1 for row in sheets[name])]
    if len(found) != 1:
        remedy = "save one as CSV or, to import or predict, choose one with --sheet"
        raise source.error(0, f"the sheets are {listed(list(sheets))}; {remedy}")
    _pad_with_zeros(source, found[0], sheets[found[0]])
    return found[0], sheets


def _read(source: Source, content: Content) -> None:
    chosen, sheets = _sheets(source, labelled=True)
    read_table(source, sheets.pop(chosen), content, None)
    for name, lines in sheets.items():
        content.left_behind[f"rows of sheet '{name}'"] += sum(1 for line in lines if line.filled)


def table(source: Source) -> Table:
    chosen, sheets = _sheets(source, labelled=False)
    found = unlabelled_table(source, sheets[chosen], None)
    names = found.names or []
    beside = max(line.extent for line in sheets[chosen]) - len(names)  # Notes to the right of the table.
    return replace(found, names=names + [""] * beside, sheet=chosen)


READER = Reader("Excel", recognises, _read)
