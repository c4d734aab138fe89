"""The `fewshot-tui` command."""

import gc
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from engine.errors import InputError
from engine.project.project import DEFAULT_MODEL, Project
from engine.project.store import ProjectStore
from fewshot_tui.cli.console import HELP_OPTIONS, VersionOption, open_closed_streams, say


def open_or_create(path: Path) -> ProjectStore | None:
    """None for a file or folder of another kind, which the app offers to import."""
    if os.path.lexists(path):
        try:
            return ProjectStore.open(path)
        except InputError:
            if path.suffix.lower() == ".toml":
                raise
            return None
    if path.suffix.lower() != ".toml":
        if (meant := Path(f"{path}.toml")).is_file():
            raise InputError(f"{path}: no such project; did you mean {meant}?")
        raise InputError(f"{path}: no such project; to start a new one, give a name that ends in .toml")
    return ProjectStore.create(path, Project())


def _load_model(name: str, project: Path | None) -> None:
    """Runs beside the import of Textual. The app meets any failure again, and shows it."""
    with suppress(Exception):
        from engine.models.lookup import find_model

        find_model(name, project).encode(["hello"])


def tune_process() -> None:
    """Call it before numpy and Textual are imported."""
    # OpenBLAS's threads spin while they wait for one another. Beside the app's own, they make a fit slower, not faster.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Textual holds each repaint until its next frame, which at the usual 60 a second is a third of a key's delay.
    os.environ.setdefault("TEXTUAL_FPS", "200")
    # A key's answer needs the interpreter many times, and must not wait 5 ms for it each time behind a fit.
    sys.setswitchinterval(0.0001)
    # By default the collector runs hundreds of times during the imports alone, and its full passes stall the typing.
    gc.set_threshold(50_000)


def launch(
    project: Annotated[
        Path | None, typer.Argument(metavar="[PROJECT]", help="A .toml file, created if absent; or a file to import.")
    ] = None,
    version: VersionOption = False,
) -> None:
    """Build a few-shot intent classifier. With no project, choose the demo, a new project or one in this folder.

    For the command line, see fewshot --help.
    """
    try:
        if not sys.stdin.isatty():
            raise InputError("the app needs a terminal; in a script or a pipe, use the fewshot command")
        store = open_or_create(project) if project else None
    except (InputError, OSError) as error:
        say(f"error: {error}")
        raise typer.Exit(2) from None
    tune_process()
    model = (store.project.model, store.path) if store else (DEFAULT_MODEL, None)
    threading.Thread(target=_load_model, args=model).start()

    from fewshot_tui.app import FewshotApp

    app = FewshotApp(store, None if store else project)
    app.run()
    raise typer.Exit(1 if app.return_code is None else app.return_code)  # None is a crash of the terminal's driver


def main() -> None:
    open_closed_streams()
    command = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    command.command(context_settings=HELP_OPTIONS)(launch)
    command(prog_name="fewshot-tui")
