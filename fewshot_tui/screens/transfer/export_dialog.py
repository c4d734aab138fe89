"""Exporting the open project: choose a format and a name, and see beforehand what the format cannot hold."""

import os
from pathlib import Path
from typing import NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from engine.formats.exporting import STANDALONE, WRITERS, classifier_files, prepare, replacement_losses, save
from engine.formats.replacing import would_replace
from engine.paths import real_path, typed_path
from engine.progress import Progress
from engine.project.file import require_intents
from fewshot_tui.job import Job
from fewshot_tui.screens.dialogs.ask import Confirm
from fewshot_tui.screens.dialogs.dialog import Dialog
from fewshot_tui.state import State
from fewshot_tui.widgets.field import Field
from fewshot_tui.widgets.rows import RowList
from fewshot_tui.widgets.text import plain, spread


class _Format(NamedTuple):
    name: str
    title: str
    suffixes: tuple[str, ...]


_FORMATS = [
    *(_Format(name, writer.title, tuple(writer.by_suffix)) for name, writer in WRITERS.items()),
    _Format(STANDALONE, "Standalone classifier", ()),
]


def _draw(format: _Format, width: int) -> Content:
    return spread(format.title, plain(" ".join(format.suffixes) or "a folder", "$muted"), width)


class ExportDialog(Dialog[None]):
    AUTO_FOCUS = "Field"
    DEFAULT_CSS = f"""
    ExportDialog RowList {{ height: {len(_FORMATS)}; margin: 1 0; }}
    ExportDialog RowList > .rows--cursor {{ background: $cursor-row; text-style: bold; }}
    ExportDialog VerticalScroll {{ height: 7; }}
    """
    BINDINGS = [
        Binding("enter", "accept", "export", priority=True),
        Binding("down", "move(1)", "format", key_display="↑↓", priority=True),
        Binding("up", "move(-1)", show=False),
    ]

    def __init__(self, state: State) -> None:
        super().__init__("Export")
        self._state = state
        # Descriptions alone make a classifier, but no file of examples.
        self._first = _FORMATS[0 if any(state.project.rows()) else -1]
        self._field = Field(state.path.stem + "".join(self._first.suffixes[:1]), "The file to write")
        self._formats: RowList[_Format] = RowList(_draw)
        self._formats.can_focus = False
        self._outlook = Static()
        self._checking, self._writing = Job(self), Job(self)

    def body(self) -> ComposeResult:
        yield self._field
        yield self._formats
        yield VerticalScroll(self._outlook, can_focus=False)

    @property
    def _format(self) -> _Format:
        return _FORMATS[self._formats.index]

    @property
    def _out(self) -> Path:
        out = typed_path(self._field.value)
        return (
            out.with_suffix(self._format.suffixes[0]) if out.name and not out.suffix and self._format.suffixes else out
        )

    def on_mount(self) -> None:
        self._formats.show(_FORMATS, _FORMATS.index(self._first))
        self._field.suggest(self._field.value)

    def action_move(self, step: int) -> None:
        self._formats.action_move(step)

    def on_row_list_highlighted(self) -> None:
        stem, suffix = os.path.splitext(self._field.value)  # noqa: PTH122 (the name may be empty)
        if suffix.lower() not in self._format.suffixes:
            known = any(suffix.lower() in format.suffixes for format in _FORMATS)
            put = self._field.suggest if self._field.selected_text else self._field.put
            put((stem if known else stem + suffix) + next(iter(self._format.suffixes), ""))
        self._check()

    def on_input_changed(self) -> None:
        self._follow_extension()
        self._check()

    def _follow_extension(self) -> None:
        fitting = [index for index, format in enumerate(_FORMATS) if self._out.suffix.lower() in format.suffixes]
        if fitting and self._formats.index not in fitting:
            self._formats.show(_FORMATS, fitting[0])

    def _check(self) -> None:
        project, out, format = self._state.project, self._out, self._format.name

        def outlook(_: Progress) -> Content:
            if format == STANDALONE:
                return plain("The model, the classifier and the code to run them without fewshot-tui.")
            export = prepare(project, out, format)
            losses = (Content.assemble(("! ", "$warning"), plain(loss)) for loss in export.losses)
            return Content("\n").join([plain(f"Writes {export.summary}."), *losses])

        self.complain("")
        self._checking.start(outlook, self._outlook.update, self.complain)

    def action_accept(self) -> None:
        # After the keys that are still on their way to the field.
        self._field.call_later(self._accept)

    def _accept(self) -> None:
        self._follow_extension()
        if not self._field.value.strip():
            self.complain("name the file to write")
        elif not self._writing.running:
            project, out, format = self._state.project, self._out, self._format.name

            def losing(_: Progress) -> str | None:
                """None if nothing is there."""
                if format == STANDALONE:
                    return "" if os.path.lexists(out) else None
                return replacement_losses(prepare(project, out, format), out) if would_replace(out) else None

            self._writing.start(losing, lambda losses: self._confirm(out, format, losses), self.complain)

    def _confirm(self, out: Path, format: str, losses: str | None) -> None:
        if losses is None:
            self._write(out, format, replace=False)
        else:
            sentences = filter(None, (f"{out} already exists.", losses, "Replacing it cannot be undone."))
            question = Confirm("Replace it?", " ".join(sentences))
            self.app.push_screen(question, lambda agreed: self._write(out, format, replace=True) if agreed else None)

    def _write(self, out: Path, format: str, *, replace: bool) -> None:
        project, path = self._state.project, self._state.path

        def write(progress: Progress) -> tuple[str, ...]:
            if format == STANDALONE:
                from engine.api import build
                from engine.standalone.export import export_standalone

                export_standalone(build(require_intents(project, path), path, progress), out, classifier_files(path))
                return ()
            save(export := prepare(project, out, format), out, path, replace=replace)
            return export.losses

        def written(losses: tuple[str, ...]) -> None:
            self.notify(
                "\n".join((f"Wrote {real_path(out)}", *losses)), severity="warning" if losses else "information"
            )
            self.answer(None)

        self._writing.start(write, written, self.complain)
