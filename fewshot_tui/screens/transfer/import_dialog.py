"""Importing into the open project: pick a file, see what it would add, and agree."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from textual.app import App, ComposeResult
from textual.binding import Binding

from engine.errors import InputError
from engine.formats.merging import merge
from engine.formats.reading import read_content
from engine.formats.report import FileReport
from engine.formats.sources.source import Source
from engine.formats.sync.plan import remember_import
from engine.paths import real_path, typed_text
from engine.progress import Progress
from engine.project.project import Project
from fewshot_tui.job import Job
from fewshot_tui.screens.dialogs.dialog import Dialog
from fewshot_tui.screens.dialogs.pick import Choice
from fewshot_tui.screens.dialogs.pick_file import PickFile, working_folder
from fewshot_tui.screens.transfer.option_fields import OptionFields
from fewshot_tui.screens.transfer.preview import Preview
from fewshot_tui.state import State

T = TypeVar("T")
_LINES_SHOWN = 30
_WHOLE_FOLDER = "(this whole folder)"


class PickSource(PickFile):
    """Offers each folder itself too, since a Rasa project or a Dialogflow agent is one."""

    def __init__(self, title: str = "Import") -> None:
        prompt = (
            "A spreadsheet, JSON Lines, a list of tools, or a bot from Rasa, Watson, Dialogflow, Azure, Alexa, Lex and "
            "others. You see a preview first."
        )
        super().__init__(title, working_folder(), prompt)

    def matching(self, typed: str) -> list[Choice[Path]]:
        choices, typed = super().matching(typed), typed_text(typed)
        if choices and (not typed or typed.endswith(os.sep)):
            folder = self._folder / typed
            choices.insert(
                0 if typed else len(choices), Choice(_WHOLE_FOLDER, folder, "a bot, or a file for each intent")
            )
        return choices

    def chosen(self, value: Path) -> None:
        if self.rows.current and self.rows.current.name == _WHOLE_FOLDER:
            self.answer(value)
        else:
            super().chosen(value)


class PreviewDialog(Dialog[T]):
    """Reads the file off the UI thread, and again whenever a field changes."""

    AUTO_FOCUS = ""
    DEFAULT_CSS = """
    PreviewDialog > #box { width: 100; height: 30; }
    PreviewDialog OptionFields { display: none; margin-top: 1; }
    """
    BINDINGS = [
        Binding("enter", "accept", "import", priority=True),
        Binding("ctrl+o", "options", "options"),
        Binding("down", "scroll(1)", "scroll", key_display="↑↓", priority=True),
        Binding("up", "scroll(-1)", show=False),
        Binding("pagedown", "scroll(10)", show=False),
        Binding("pageup", "scroll(-10)", show=False),
    ]

    def __init__(self, source: Path) -> None:
        super().__init__(f"Import {real_path(source).name}")
        self.job = Job(self)
        self._source = source
        self._preview, self._fields = Preview(), OptionFields()
        self._report: FileReport | None = None
        self._agreed = self._as_tests = False
        self._top_lines: list[str] = []

    def target(self) -> Callable[[], Project]:
        """What gives the project to merge into. The result is called in a thread."""
        raise NotImplementedError

    def take(self, report: FileReport) -> None:
        raise NotImplementedError

    def body(self) -> ComposeResult:
        yield self._preview
        yield self._fields

    def on_mount(self) -> None:
        self._read()

    def on_input_changed(self) -> None:
        self._read()

    def _read(self) -> None:
        self._report = None
        try:
            options, target, as_tests = self._fields.options(), self.target(), self._as_tests
        except InputError as error:
            self.job.cancel()
            self._refused(str(error))
            return

        def read(_: Progress) -> FileReport:
            try:
                return merge(target(), [read_content(self._source, options)], as_tests=as_tests).files[0]
            except InputError:
                with suppress(InputError):
                    self._top_lines = Source(str(self._source), self._source, options).lines[:_LINES_SHOWN]
                raise

        self.job.start(read, self._show, self._refused)

    def _show(self, report: FileReport) -> None:
        self._report = report
        self._preview.show(report)
        self.complain("")
        if self._agreed:
            self._accept()

    def _refused(self, message: str) -> None:
        self._agreed = False
        self._preview.show_lines(self._top_lines)
        self.complain(message.removeprefix(f"{self._source.parent}{os.sep}"))
        if "--" in message and not self._fields.display:
            self._fields.display = True
            self._fields.focus_named_in(message)

    def action_options(self) -> None:
        self._fields.display = not self._fields.display
        if self._fields.display:
            self._fields.focus_named_in("")

    def action_scroll(self, lines: int) -> None:
        self._preview.scroll_relative(y=lines, animate=False)

    def action_accept(self) -> None:
        # After the keys that are still on their way to a field, and the change that they report.
        (self.focused or self).call_later(self.call_after_refresh, self._accept)

    def _accept(self) -> None:
        self._agreed = self._report is None and self.job.running
        if report := self._report:
            self._report = None
            self.take(report)


class ImportDialog(PreviewDialog[FileReport]):
    BINDINGS = [
        Binding("ctrl+t", "as_tests(True)", "as tests", priority=True),
        Binding("ctrl+t", "as_tests(False)", "as examples", priority=True),
    ]

    def __init__(self, source: Path, state: State, *, as_tests: bool = False) -> None:
        super().__init__(source)
        self._state, self._as_tests = state, as_tests

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "as_tests" or parameters != (self._as_tests,)

    def action_as_tests(self, as_tests: bool) -> None:
        self._as_tests = as_tests
        self.refresh_bindings()
        self._read()

    def target(self) -> Callable[[], Project]:
        return lambda: self._state.project

    def take(self, report: FileReport) -> None:
        self.answer(report)


def announce(app: App[Any], report: FileReport) -> None:
    done = f"Imported {report.summary}. Ctrl+Z undoes it."
    app.notify(done if report.changes_project else "The project already has all of it.")


def start_import(app: App[Any], state: State, *, as_tests: bool = False) -> None:
    def saved(report: FileReport) -> None:
        project = state.project
        Job(app).start(lambda _: remember_import(state.path, project, report.content), lambda _: announce(app, report))

    def agreed(report: FileReport | None) -> None:
        if report:
            state.edit(
                f"import {Path(report.content.name).name}",
                lambda project: merge(project, [report.content], as_tests=report.as_tests).project,
                lambda: saved(report),
            )

    def picked(path: Path | None) -> None:
        if path:
            app.push_screen(ImportDialog(path, state, as_tests=as_tests), agreed)

    app.push_screen(PickSource("Import tests" if as_tests else "Import"), picked)
