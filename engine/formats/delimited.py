"""CSV and TSV (RFC 4180, and what spreadsheets make of it). Watson's CSV is the case with no header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from engine.formats.columns import LABEL, TEXT
from engine.formats.content import OUT_OF_SCOPE, Content, Reader
from engine.formats.layout import Line
from engine.formats.source import Source
from engine.formats.table import read_table, table_texts
from engine.project.project import Project

_SEPARATORS = "\t;,|"
_EXCEL_HINT = re.compile(r'"?sep=([^"])"?')


def is_formula(cell: str) -> bool:
    """Whether a spreadsheet would run the cell, but for any apostrophes in front."""
    return cell.lstrip("'").startswith(("=", "+", "-", "@"))


def _rows(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True, strict=strict)


def _separator(lines: list[str]) -> str | None:
    """The one that gives a header, or else splits the most rows alike. None for a single column.

    `csv.Sniffer` fails on titles and on prose, where commas and apostrophes abound.
    """
    sample = list(islice(filter(str.strip, lines), 300))

    def fit(separator: str) -> tuple[bool, float]:
        rows = [next(_rows([line[:10_000].replace("\r", " ")], separator)) for line in sample]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        header = any(TEXT.usual(row) and LABEL.usual(row) for row in rows[:30])
        alike = max(widths.values(), default=0)
        return header, alike / len(sample) if 2 * widths.total() > len(sample) - 2 * (alike > 1) else 0

    fits = {separator: fit(separator) for separator in _SEPARATORS} if sample else {}
    return max((separator for separator in fits if any(fits[separator])), key=fits.__getitem__, default=None)


def _quoted(source: Source, lines: list[str], separator: str) -> list[Line]:
    padding = re.compile(rf'" +(?={re.escape(separator)}|$)')
    clean = ((padding.sub('"', line) if '" ' in line else line).replace("\r", " ") for line in lines)
    rows, table, number = _rows(clean, separator, strict=True), [], 1
    try:
        for cells in rows:
            table.append(Line(number, cells))
            number = rows.line_num + 1  # type: ignore[attr-defined]
    except csv.Error as error:
        if "limit" in str(error):
            problem = f"a cell is longer than the limit of {csv.field_size_limit():,} characters; is a quote left open?"
        else:
            problem = 'a quote is left open or stands alone; inside a quoted cell, write a quote as ""'
        raise source.error(number, problem) from None
    return table


def _table(source: Source, lines: list[str], separator: str) -> list[Line]:
    # Spreadsheets quote the cells of a TSV file; scripts do not, and then a quote is part of the text.
    literal = re.compile(r'(?:^|\t) *"(?:[^"\t]|"")*+(?:\t[^"]*$|" *[^\s"])')
    if separator == "\t" and '"' in source.text and any(map(literal.search, lines)):
        table = [Line(number, line.split("\t")) for number, line in enumerate(lines, 1)]
    else:
        table = _quoted(source, lines, separator)
    if re.search(r"'[=+\-@]", source.text):
        for line in table:
            line.cells[:] = [cell[1:] if cell[:1] == "'" and is_formula(cell) else cell for cell in line.cells]
    return table


def _split(source: Source) -> list[Line] | None:
    lines = source.lines
    if lines and (hint := _EXCEL_HINT.fullmatch(lines[0].strip(" "))):
        return _table(source, ["", *lines[1:]], hint[1])[1:]
    return _table(source, lines, separator) if (separator := _separator(lines)) else None


def _read(source: Source, content: Content) -> None:
    if (table := _split(source)) is None:
        raise source.error(0, "no labels found: each line needs a text and its intent, parted by a comma or a tab")
    read_table(source, table, content)


def texts(source: Source) -> list[str]:
    if (table := _split(source)) is None:
        # One column: a comma is part of the text, and quotes count only around a whole cell.
        whole = [line for line in source.lines if line.startswith('"')]
        quoted = all(line.count('"') % 2 or line.rstrip().endswith('"') for line in whole)
        table = (
            _table(source, source.lines, "\x1f") if quoted else [Line(n, [s]) for n, s in enumerate(source.lines, 1)]
        )
    return table_texts(source, table)


def _write(rows: Iterable[tuple[str, str | None]], separator: str) -> str:
    output = io.StringIO()
    bare, quoting = (
        csv.writer(output, delimiter=separator),
        csv.writer(output, delimiter=separator, quoting=csv.QUOTE_ALL),
    )
    for text, label in rows:
        cells = ["'" + cell if is_formula(cell) else cell for cell in (text, label or OUT_OF_SCOPE)]
        # A spreadsheet that splits at another separator would find a formula in `a;=1+1`.
        (quoting if re.search("[;,|]", "".join(cells)) else bare).writerow(cells)
    return output.getvalue()


def write_watson(project: Project) -> str:
    return _write(project.rows(), ",")


def write(project: Project, separator: str = ",") -> str:
    text = _write([("text", "label"), *project.rows()], separator)
    return text if text.isascii() else "\ufeff" + text  # Without the mark, Excel reads UTF-8 as Windows-1252.


READER = Reader("CSV", lambda source: not source.is_bundle and not isinstance(source.document, dict | list), _read)
