"""What commands share: results go to stdout, messages and progress to stderr, and users' text stays text."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from engine.errors import InputError
from engine.progress import SILENT, Progress
from engine.text import printable

ProjectArgument = Annotated[Path, typer.Argument(metavar="PROJECT", help="The project's .toml file.")]
TextColumnOption = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN", help="The file's texts: a column's name, or its number from 1.")
]
LabelColumnOption = Annotated[str | None, typer.Option(metavar="COLUMN", help="The file's intents, likewise.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"fewshot-tui {version('fewshot-tui')}")
        raise typer.Exit


VersionOption = Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")]
HELP_OPTIONS = {"help_option_names": ["-h", "--help"]}

to_json = json.JSONEncoder(allow_nan=False, check_circular=False).encode
"""In ASCII, which is safe in any terminal and any locale."""


def one_column(given: Sequence[str] | None) -> str | None:
    """`predict --column` can be repeated, so people try it here, where the last would silently win."""
    if given and len(given) > 1:
        raise InputError("--text-column names one column; without it, a subject and a body are read together")
    return given[0] if given else None


def open_closed_streams() -> None:
    """Python has None for a stream that the shell closed, as with `>&-`. Treat it as the null device."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open(mode, encoding="utf-8"))  # noqa: SIM115


def say(message: str) -> None:
    """One line on stderr."""
    print(printable(message), file=sys.stderr)


def show(line: str = "") -> None:
    """One line of results on stdout."""
    print(printable(line))


def show_json(value: object) -> None:
    """One line of JSON on stdout."""
    print(to_json(value))


def show_table(header: Sequence[str], rows: Iterable[Sequence[str]], *, right: Iterable[int] = ()) -> None:
    """Aligned columns on stdout. `right` holds the positions of the columns of numbers."""
    from rich.cells import cell_len

    lines, right = [[printable(cell) for cell in row] for row in (header, *rows)], set(right)
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        cells = (
            gap + cell if at in right else cell + gap for at, (cell, gap) in enumerate(zip(line, gaps, strict=True))
        )
        print("  ".join(cells).rstrip())


@contextmanager
def progress_bar(*, hidden: bool = False) -> Iterator[Progress]:
    """A bar on stderr if that is a terminal and the work takes a while. A total of 0 means that it is not known."""
    if hidden or not sys.stderr.isatty():
        yield SILENT
        return
    from fewshot_tui.cli.bar import Bar

    bar = Bar()
    try:
        yield Progress(bar.report)
    finally:
        bar.close()
