"""Syncing the open project with a Rasa folder: see what would change on each side, settle conflicts, and agree."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static

from engine.errors import InputError
from engine.formats.sync.changes import Side
from engine.formats.sync.common_state import synced_folders
from engine.formats.sync.folder import RasaFolder, has_domain
from engine.formats.sync.merge import Conflict
from engine.formats.sync.plan import SyncPlan, plan_sync
from engine.formats.sync.report import SIDE_NAMES, SyncReport, by_file, conflict_title
from engine.paths import real_path, typed_path
from engine.progress import Progress
from engine.text import counted
from fewshot_tui.job import Job
from fewshot_tui.screens.dialogs.dialog import Dialog
from fewshot_tui.screens.dialogs.pick import Choice
from fewshot_tui.screens.dialogs.pick_file import PickFile, working_folder
from fewshot_tui.state import State
from fewshot_tui.widgets.rows import RowList
from fewshot_tui.widgets.text import plain

_THIS_FOLDER = "(this folder)"


def _is_rasa(folder: Path) -> bool:
    return has_domain(folder) or os.path.lexists(folder / "config.yml")


class PickRasaFolder(PickFile):
    def __init__(self) -> None:
        prompt = "The Rasa project's folder, which has domain.yml and data/. You see a preview first."
        super().__init__("Sync with Rasa", working_folder(), prompt)

    def matching(self, typed: str) -> list[Choice[Path]]:
        found = [choice for choice in super().matching(typed) if choice.name.endswith(os.sep)]
        choices = [choice._replace(note="a Rasa project") if _is_rasa(choice.value) else choice for choice in found]
        if choices and (not typed or typed.endswith(os.sep)):
            folder = self._folder / typed_path(typed)
            choices.insert(0 if typed or _is_rasa(folder) else len(choices), Choice(_THIS_FOLDER, folder))
        return choices

    def chosen(self, value: Path) -> None:
        if _is_rasa(value) or (self.rows.current and self.rows.current.name == _THIS_FOLDER):
            self.answer(value)
        else:
            super().chosen(value)


class _Line(NamedTuple):
    mark: str
    text: str
    style: str = ""
    conflict: Conflict | None = None


def _draw(line: _Line, width: int) -> Content:
    return Content.assemble(plain(line.mark, line.style), plain(line.text, "" if line.mark else line.style))


def _lines(report: SyncReport) -> Iterator[_Line]:
    if report.conflicts:
        yield _Line("", f"{counted(len(report.conflicts), 'conflict')}: keep one side, or leave both", "bold")
    for conflict, winner in report.conflicts.items():
        mark, style = (f"✔ {winner.capitalize()}", "$success") if winner else ("? open", "$warning")
        yield _Line(f"  {mark:<10}", conflict_title(conflict), style, conflict)
    yield from (_Line("Not synced: ", text, "$warning") for text in report.not_synced)
    if not (report.changed or report.conflicts or report.not_synced):
        yield _Line("", "Nothing new: both sides have the same examples.")
    yield from (_Line("Note: ", note, "$muted") for note in report.notes)
    yield from _reminders(report)
    for side, changes in report.sides.items():
        if changes.summary:
            yield _Line("", f"In {SIDE_NAMES[side]}: {changes.summary}", "bold")
        for verb, text in changes.lines():
            yield _Line(f"  {verb:<10}", text, "$error" if verb == "deleted" else "$primary")


def _reminders(report: SyncReport) -> Iterator[_Line]:
    for text, places in report.reminders:
        yield _Line("To do: ", text, "$warning")
        yield from (_Line("  ", place) for place in by_file(places))


class SyncDialog(Dialog[None]):
    AUTO_FOCUS = "RowList"
    DEFAULT_CSS = """
    SyncDialog > #box { width: 100; height: 30; }
    SyncDialog #detail { height: 4; border-top: solid $panel; }
    """
    BINDINGS = [
        Binding("enter", "accept", "sync", priority=True),
        Binding("enter", "close", "close", priority=True),
        Binding("escape", "cancel", "cancel"),
        Binding("escape", "close", show=False),
        Binding("p", "keep('project')", "keep project's"),
        Binding("r", "keep('rasa')", "keep Rasa's"),
        Binding("f", "folder", "other folder"),
    ]

    def __init__(self, state: State, folder: Path) -> None:
        near = folder.is_relative_to(here := real_path(working_folder())) and folder != here
        self._state, self._folder = state, folder.relative_to(here) if near else folder
        super().__init__(f"Preview of the sync with {self._folder}")
        self._rows: RowList[_Line] = RowList(_draw, "Comparing…", key=lambda line: line.conflict or line)
        self._detail = Static(id="detail")
        self._choices: dict[Conflict, Side | None] = {}
        self._plan: SyncPlan | None = None
        self._job = Job(self)
        self._writing = self._done = False

    def body(self) -> ComposeResult:
        yield self._rows
        yield self._detail

    def on_mount(self) -> None:
        self._compare()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "keep":
            return bool(self._rows.current and self._rows.current.conflict) and not self._writing
        if action in ("accept", "folder", "cancel"):
            return not (self._done or self._writing)
        return self._done if action == "close" else not self._writing

    def _compare(self) -> None:
        path, project, choices = self._state.path, self._state.project, dict(self._choices)
        self._plan = None

        def work(_: Progress) -> tuple[SyncPlan, list[_Line]]:
            plan = plan_sync(path, project, RasaFolder(self._folder), choices.get)
            return plan, list(_lines(plan.report))

        def show(result: tuple[SyncPlan, list[_Line]]) -> None:
            self._plan, lines = result
            self._show(lines, None if self._rows.items else int(bool(self._plan.report.conflicts)))

        def failed(message: str) -> None:
            self._rows.empty = "Mend what is named below, and press Enter to compare again."
            self._show([], 0)
            self.complain(message)

        self._job.start(work, show, failed)

    def _show(self, lines: list[_Line], index: int | None) -> None:
        self._rows.show(lines, index)
        self.on_row_list_highlighted()

    def on_row_list_highlighted(self) -> None:
        """The line in full if the list cuts it, or both sides of its conflict."""
        line, detail = self._rows.current, []
        if line and line.conflict:
            detail = [f"The project {line.conflict.project}.", f"Rasa {line.conflict.rasa}."]
        elif line and _draw(line, 0).cell_length > self._rows.size.width - 4:
            detail = [line.text]
        self._detail.update(Content("\n").join(map(plain, detail)))
        self.refresh_bindings()

    def action_keep(self, side: Side) -> None:
        """The same key again opens the conflict again."""
        if (line := self._rows.current) and line.conflict:
            self._choices[line.conflict] = None if self._choices.get(line.conflict) == side else side
            self._compare()

    def action_folder(self) -> None:
        self.answer(None)
        _pick_folder(self.app, self._state)

    def action_close(self) -> None:
        self.answer(None)

    def action_cancel(self) -> None:
        if not self._writing:
            self.answer(None)

    def action_accept(self) -> None:
        """Only what is on screen is written."""
        self.complain("")
        if (plan := self._plan) is None:
            if not self._job.running:
                self._compare()
            return

        def begun(_: None) -> None:
            self._state.edit("sync with Rasa", plan.edit, saved, lambda: self._stopped("The project was not changed."))

        def saved() -> None:
            self._job.start(lambda _: plan.finish(), lambda _: self._finished(plan.report), self._stopped)

        self._writing = True
        self._job.start(lambda _: plan.begin(), begun, self._stopped)

    def _stopped(self, message: str) -> None:
        self._writing = False
        self.complain(message)
        self._compare()

    def _finished(self, report: SyncReport) -> None:
        self._writing, self._done = False, True
        said = [f"In {SIDE_NAMES[side]}: {each.summary}." for side, each in report.sides.items() if each.summary]
        if left := len(report.open_conflicts):
            said.append(f"{counted(left, 'conflict')} left open.")
        self.notify("\n".join(said) or "Nothing new.", title="Synced", severity="warning" if left else "information")
        if report.reminders:  # The next sync will not know of them.
            self.query_one("#box").border_title = plain(f"Synced with {self._folder}")
            self._show([_Line("", "Synced. Rasa's other files are yours to change:", "bold"), *_reminders(report)], 0)
        else:
            self.answer(None)


def _pick_folder(app: App[Any], state: State) -> None:
    def picked(folder: Path | None) -> None:
        if folder:
            app.push_screen(SyncDialog(state, folder))

    app.push_screen(PickRasaFolder(), picked)


def start_sync(app: App[Any], state: State) -> None:
    """With the folder of the last sync, if there was one."""
    state.flush()
    try:
        folders = [folder for folder in synced_folders(state.path, state.project.id) if folder.is_dir()]
    except (InputError, OSError):  # The preview meets the same error, and shows it.
        folders = []
    if folders:
        app.push_screen(SyncDialog(state, folders[-1]))
    else:
        _pick_folder(app, state)
