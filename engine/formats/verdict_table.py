"""A table in, and the same table out with each row's verdict."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Sized
from pathlib import Path
from typing import Protocol

from engine.errors import InputError
from engine.files import Sources
from engine.formats import limits
from engine.formats.replacing import output_file
from engine.formats.sources.source import Source
from engine.formats.tables import delimited, jsonl, writing
from engine.formats.tables.columns import listed
from engine.formats.tables.table import Item, Table, plain_table
from engine.formats.texts import corpus_table, messages_of
from engine.progress import SILENT, Progress
from engine.text import counted, some

COLUMNS = ("intent", "score", "verdict")
WRITERS = {
    **dict.fromkeys(delimited.SUFFIXES, writing.write_csv),
    ".xlsx": writing.write_xlsx,
    **dict.fromkeys(jsonl.SUFFIXES, writing.write_jsonl),
}
_SAID = {"answer": "answered", "ask": "asked", "reject": "rejected"}


class Outcome(Protocol):
    @property
    def intent(self) -> str | None: ...
    @property
    def score(self) -> float: ...
    @property
    def verdict(self) -> str: ...
    @property
    def requests(self) -> Sized: ...


Predict = Callable[[list[str]], Sequence[Outcome]]


def check_suffix(out: Path) -> None:
    if out.suffix.lower() not in WRITERS:
        raise InputError(f"{out}: the extension names no table; use .csv, .tsv, .xlsx or .jsonl")


def _is_blank(item: Item) -> bool:
    return not (item.text or (item.cells if isinstance(item.cells, dict) else any(map(str.strip, item.cells))))


def write_verdicts(
    source: Source,
    table: Table,
    out: Path,
    predict: Predict,
    sources: Sources,
    *,
    replace: bool = False,
    lists_requests: str = "`predict --json`",
) -> str:
    """Returns what was written, in words. `sources` are the input and the project."""
    check_suffix(out)
    counts, suffix = Counter[str](), out.suffix.lower()
    several: list[str] = []

    def extend(table: Table) -> Iterator[tuple[Item, Sequence[writing.Value]]]:
        row = len(table.titles) + any(table.names or ())
        for batch in table.batches:
            for item, outcome in zip(batch, predict([item.text for item in batch]), strict=True):
                # In the output, as a spreadsheet counts: a mail in a CSV file is one row of many lines.
                row = item.line if table.sheet is not None and suffix == ".xlsx" else row + 1
                if _is_blank(item):
                    yield item, ()
                else:
                    counts[verdict := outcome.verdict] += 1
                    if len(outcome.requests) > 1:
                        several.append(str(counts.total() if suffix in jsonl.SUFFIXES else row))
                    yield item, (outcome.intent, round(outcome.score, 4), verdict)

    with output_file(out, sources, replace=replace) as file:
        try:
            WRITERS[suffix](source, table, COLUMNS, extend, file, suffix)
        except RecursionError:
            raise source.error(0, f"nested deeper than the limit of {limits.NESTING} levels") from None
    said = f"{counted(counts.total(), 'row')}: " + ", ".join(f"{counts[key]:,} {verb}" for key, verb in _SAID.items())
    if len(table.text_columns) > 1 and source.options.text_column is None:
        said += f". The columns {listed(table.text_columns)} were read as one text"
    if several:
        said += f". More than one request is in row{'s' * (len(several) > 1)} {some(several, 10)}"
        said += f"; {lists_requests} lists each"
    return said


def write_corpus_verdicts(
    given: Path | Sequence[str],
    out: Path,
    predict: Predict,
    project: Path,
    progress: Progress = SILENT,
    *,
    column: str | None = None,
    replace: bool = False,
) -> str:
    """A table keeps its columns; any other corpus gives one row for each message."""
    source, table = corpus_table(given, column)
    items = [item for batch in table.batches for item in batch]
    table = table.of(items)
    if table.plain:
        table = plain_table([texts := messages_of(source, table).texts])
    done, total = 0, len(texts if table.plain else items)

    def with_progress(batch: list[str]) -> Sequence[Outcome]:
        nonlocal done
        progress.step("Predicting", done, total)
        done += len(batch)
        return predict(batch)

    sources = (given if isinstance(given, Path) else None, project)
    return write_verdicts(source, table, out, with_progress, sources, replace=replace, lists_requests="the probe")
