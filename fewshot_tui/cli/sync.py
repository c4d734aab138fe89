"""`fewshot sync`."""

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from fewshot_tui.cli.console import JsonOption, show, show_json

if TYPE_CHECKING:
    from engine.formats.sync.report import SyncReport

MOST_ADDITIONS = 10
"""How many are listed. Every other change is, since it takes something away."""


def sync(
    project: Annotated[Path, typer.Argument(metavar="PROJECT", help="The project's .toml file, made if it is absent.")],
    folder: Annotated[Path, typer.Argument(metavar="RASA_FOLDER", help="The Rasa project's folder.")],
    prefer: Annotated[Literal["project", "rasa"] | None, typer.Option(help="The side that wins conflicts.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and change nothing.")] = False,
    json: JsonOption = False,
) -> None:
    """Carry changes both ways between a project and a Rasa folder.

    Only the lines concerned change. What both sides changed is a conflict, and is left as it is: the status is then 1.
    """
    from engine.formats.sync import plan

    existed = project.exists()
    report = plan.sync(project, folder, prefer, dry_run=dry_run)
    if json:
        show_json({"dry_run": dry_run, **report.to_dict()})
    else:
        if existed:
            _show_changes(report, project, folder)
        else:
            show(f"{project}: {report.sides['project'].summary or 'no examples'}")
        _show_the_rest(report)
        if dry_run:
            show("Dry run: nothing was changed.")
        elif not existed:
            show(f"Created {project}. Open it with: fewshot-tui {project}")
        elif not (report.changed or report.open_conflicts or report.not_synced):
            show(f"Nothing new: {project} and {folder} have the same examples.")
    if report.open_conflicts or report.not_synced:
        raise typer.Exit(1)


def _show_changes(report: "SyncReport", project: Path, folder: Path) -> None:
    from engine.text import some

    places = (project, some(list(map(str, report.files)), 3) or folder)
    for place, side in zip(places, report.sides.values(), strict=True):
        if side.summary:
            show(f"{place}: {side.summary}")
        lines = list(side.lines())
        unlisted = max(0, sum(verb == "added" for verb, _ in lines) - MOST_ADDITIONS)
        for verb, text in islice(lines, len(lines) - unlisted):
            show(f"  {verb:<9} {text}")
        if unlisted:
            show(f"  {'added':<9} {unlisted:,} more; --json lists them")


def _show_the_rest(report: "SyncReport") -> None:
    from engine.formats.sync.report import SIDE_NAMES, by_file, conflict_title

    for conflict, winner in report.conflicts.items():
        outcome = f"Kept as in {SIDE_NAMES[winner]}" if winner else "Conflict"
        show(f"{outcome}: {conflict_title(conflict)}: the project {conflict.project}; Rasa {conflict.rasa}.")
    if report.open_conflicts:
        show("Conflicts are left as they are. Make both sides agree, choose in the app, or add --prefer project|rasa.")
    for text in report.not_synced:
        show(f"Not synced: {text}")
    for text, places in report.reminders:
        show(f"To do: {text}")
        for place in by_file(places):
            show(f"  {place}")
    for note in report.notes:
        show(f"Note: {note}")
