"""`fewshot import` and `fewshot export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from engine.text import counted
from fewshot_tui.cli.console import (
    JsonOption,
    LabelColumnOption,
    ProjectArgument,
    TextColumnOption,
    one_column,
    progress_bar,
    say,
    show,
    show_json,
)

if TYPE_CHECKING:
    from engine.formats.report import Report

_FORMATS = "csv, jsonl, rasa, watson-csv, semantic-router, semantic-router-0 (for 0.x) or standalone."


def import_files(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files, folders or zips.")],
    into: Annotated[Path, typer.Option(metavar="PROJECT", help="The project's .toml file, made if it is absent.")],
    as_tests: Annotated[bool, typer.Option("--as-tests", help="Save the rows as tests, not as examples.")] = False,
    model: Annotated[str | None, typer.Option(metavar="NAME|DIR", help="The project's model.")] = None,
    text_column: TextColumnOption = None,
    label_column: LabelColumnOption = None,
    header: Annotated[bool | None, typer.Option("--header/--no-header", help="Whether a table has a header.")] = None,
    layout: Annotated[
        Literal["list", "columns", "rows", "faq", "descriptions"] | None,
        typer.Option(help="A table's shape. In columns and rows, each column or row is an intent."),
    ] = None,
    split: Annotated[
        str | None,
        typer.Option(metavar="MARK", help="What parts the examples in a cell: such as ';', newline or none."),
    ] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The workbook's sheet to read.")] = None,
    empty_label: Annotated[
        Literal["skip", "out-of-domain", "above"] | None,
        typer.Option(
            help="A row with no label is skipped (the default), is a counter-example, or takes the one above."
        ),
    ] = None,
    out_of_domain: Annotated[
        list[str] | None, typer.Option(metavar="LABEL", help="Another label that means out of domain. Can be repeated.")
    ] = None,
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="For Dialogflow, Lex and CLU, such as de.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="If the file's is misjudged, such as cp1251.")
    ] = None,
    format: Annotated[str | None, typer.Option(metavar="NAME", help="Read as this, whatever the content.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and change nothing.")] = False,
    json: JsonOption = False,
) -> None:
    """Create a project from files, or merge them into one.

    The format is recognised from the content: CSV, TSV, Excel, JSON Lines, Rasa, Watson Assistant, Dialogflow ES and
    CX, LUIS, Azure CLU, Alexa, Amazon Lex, nlp.js, semantic-router, OpenAI and MCP tools, intents.json, fastText, or a
    folder with a text file for each intent. If any file is refused, nothing is imported.
    """
    from engine.classifier.language import with_suited_model
    from engine.formats.importing import import_into
    from engine.formats.options import Options
    from engine.formats.reading import read_content

    column, markers = one_column(text_column), tuple(out_of_domain or ())
    options = Options(
        format, column, label_column, header, sheet, language, encoding, empty_label, markers, layout, split
    )
    existed = into.exists()
    report = import_into(
        into,
        [read_content(file, options) for file in files],
        model,
        as_tests=as_tests,
        dry_run=dry_run,
        suit_model=with_suited_model,
    )
    if json:
        files_read = [file.to_dict() for file in report.files]
        show_json(
            {
                "project": str(into),
                "changed": report.changed,
                "dry_run": dry_run,
                "model": report.project.model,
                "files": files_read,
            }
        )
    else:
        _show_import(report, into, "Updated" if existed else "Created", dry_run)


def _show_import(report: "Report", into: Path, verb: str, dry_run: bool) -> None:
    from engine.formats.report import size_of

    for file in report.files:
        show(f"{file.content.name} ({file.content.format})")
        for heading, text in file.lines():
            show(f"  {heading:<12} {text}")
    if report.note:
        show(report.note)
    sizes = (
        size_of(report.project.rows(), len(report.project.intents)),
        counted(len(report.project.tests), "test") * bool(report.project.tests),
    )
    size = ", ".join(filter(None, sizes))
    if not report.changed:
        show(f"Nothing new: {into} is unchanged.")
    elif dry_run:
        show(f"Dry run: {into} would have {size}.")
    else:
        show(f"{verb} {into}: {size}. Open it with: fewshot-tui {into}")


def export(
    path: ProjectArgument,
    out: Annotated[Path, typer.Argument(metavar="OUT", help="The file to write; a folder for standalone.")],
    format: Annotated[str | None, typer.Option(metavar="NAME", help=_FORMATS)] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace OUT if it exists.")] = False,
) -> None:
    """Write the examples for another program, or a standalone folder.

    The format follows OUT's extension: .csv, .tsv, .jsonl, .yml (Rasa) or .json (semantic-router). What the format
    cannot hold is reported.
    """
    from engine.formats.exporting import classifier_files, prepare, replacement_losses, save
    from engine.project.file import read_project, require_intents

    project = require_intents(read_project(path), path)
    if format == "standalone":
        from engine.api import build
        from engine.errors import InputError
        from engine.standalone.export import export_standalone

        if not force and out.is_dir() and any(out.iterdir()):
            raise InputError(f"{out}: not empty; choose another folder, or replace an earlier export with --force")
        with progress_bar() as progress:
            export_standalone(build(project, path, progress), out, classifier_files(path))
        show(f"Wrote a standalone classifier to {out}")
        return

    from engine.formats.replacing import check_free, would_replace

    prepared = prepare(project, out, format)
    losing = replacement_losses(prepared, out) if would_replace(out) else ""
    check_free(out, (), replace=force, losing=losing)
    if losing:
        say(f"note: replacing {out}. {losing}")
    save(prepared, out, path, replace=force)
    show(f"Wrote {out} ({prepared.writer.title}): {prepared.summary}")
    for loss in prepared.losses:
        say(f"note: {loss}")
