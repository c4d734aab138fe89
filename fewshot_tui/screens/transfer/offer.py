"""The offer to make a project of a file that is not one, as on `fewshot-tui nlu.yml`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from textual.app import App, ComposeResult
from textual.containers import Horizontal
from textual.widgets import Static

from engine.formats.merging import merge
from engine.formats.report import FileReport, model_note
from engine.formats.sync.plan import remember_import
from engine.paths import real_path
from engine.progress import Progress
from engine.project.file import read_project
from engine.project.project import Project
from engine.project.store import ProjectStore
from fewshot_tui.screens.dialogs.ask import typed_project
from fewshot_tui.screens.transfer.import_dialog import PickSource, PreviewDialog, announce
from fewshot_tui.widgets.field import Field


class ImportOffer(PreviewDialog[ProjectStore]):
    AUTO_FOCUS = "#project"
    DEFAULT_CSS = """
    ImportOffer #into { height: 1; margin-bottom: 1; }
    ImportOffer #into > Static { width: 13; text-style: bold; }
    ImportOffer #project { width: 1fr; padding: 0; }
    ImportOffer #into > #state { width: 32; padding-left: 1; color: $muted; text-style: none; }
    """

    def __init__(self, source: Path) -> None:
        super().__init__(source)
        self._name_field = Field(f"{real_path(source).stem}.toml", id="project")

    def on_mount(self) -> None:
        self._name_field.suggest(self._name_field.value)

    def body(self) -> ComposeResult:
        with Horizontal(id="into"):
            yield Static("Into")
            yield self._name_field
            yield Static(id="state")
        yield from super().body()

    def target(self) -> Callable[[], Project]:
        path = typed_project(self._name_field.value)
        exists = os.path.exists(path)  # noqa: PTH110 (pathlib raises on a name that is too long)
        self.query_one("#state", Static).update("exists, and will be added to" if exists else "a new project file")
        return lambda: read_project(path) if exists else Project()

    def take(self, report: FileReport) -> None:
        path = typed_project(self._name_field.value)

        def save(_: Progress) -> tuple[ProjectStore, str]:
            from engine.classifier.language import with_suited_model

            def edit(project: Project) -> Project:
                return with_suited_model(project, merge(project, [report.content]).project)

            store = ProjectStore.open(path) if path.exists() else ProjectStore.create(path, Project(), [self._source])
            before = store.project
            store.apply(f"import {Path(report.content.name).name}", edit)
            remember_import(path, store.project, report.content)
            return store, model_note(before, store.project)

        def saved(result: tuple[ProjectStore, str]) -> None:
            store, note = result
            announce(self.app, report)
            if note:
                self.notify(note)
            self.answer(store)

        def failed(message: str) -> None:
            self._report = report
            self.complain(message)

        self.job.start(save, saved, failed)


def offer_import(app: App[Any], source: Path | None, then: Callable[[ProjectStore], object]) -> None:
    """With no source, the user picks one first."""

    def made(store: ProjectStore | None) -> None:
        if store:
            then(store)

    if source is None:
        app.push_screen(PickSource(), lambda path: offer_import(app, path, then) if path else None)
    else:
        app.push_screen(ImportOffer(source), made)
