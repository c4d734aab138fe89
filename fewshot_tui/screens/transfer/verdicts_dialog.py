"""Saving a corpus with its verdicts, as a table."""

from collections.abc import Sequence
from pathlib import Path

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from engine.errors import InputError
from engine.formats.replacing import would_replace
from engine.formats.verdict_table import WRITERS, check_suffix, write_corpus_verdicts
from engine.paths import real_path, typed_path
from engine.progress import Progress
from fewshot_tui.job import Job, explain
from fewshot_tui.screens.dialogs.ask import Confirm
from fewshot_tui.screens.dialogs.dialog import Dialog
from fewshot_tui.state import State
from fewshot_tui.widgets.bars import ProgressLine
from fewshot_tui.widgets.field import Field

_PROMPT = (
    "Each message with its intent, score and verdict. A table keeps its columns. Name a .csv, .xlsx or .jsonl file."
)


class VerdictsDialog(Dialog[None]):
    """`given` is the corpus's file, or its lines."""

    AUTO_FOCUS = "Field"
    DEFAULT_CSS = "VerdictsDialog ProgressLine { margin-top: 1; display: none; }"
    BINDINGS = [Binding("enter", "accept", "save", priority=True)]

    def __init__(self, state: State, given: Path | Sequence[str], column: str | None = None) -> None:
        super().__init__("Save verdicts")
        self._state, self._given, self._column = state, given, column
        named = given if isinstance(given, Path) else state.path
        self._suffix = named.suffix.lower() if named.suffix.lower() in WRITERS else ".csv"
        self._field = Field(f"{named.stem}-verdicts{self._suffix}", "The file to write")
        self._progress = ProgressLine()
        self._job = Job(self, self._report)

    def body(self) -> ComposeResult:
        yield Static(_PROMPT, classes="prompt")
        yield self._field
        yield self._progress

    def on_mount(self) -> None:
        self._field.suggest(self._field.value)

    def on_input_changed(self) -> None:
        self.complain("")

    def _report(self, stage: str, done: int, total: int) -> None:
        self._progress.display = True
        self._progress.report(stage, done, total)

    def action_accept(self) -> None:
        # After the keys that are still on their way to the field.
        self._field.call_later(self._accept)

    def _accept(self) -> None:
        if self._job.running:
            return
        try:
            if not (out := typed_path(self._field.value)).name:
                raise InputError("name the file to write")
            check_suffix(out := out if out.suffix else out.with_suffix(self._suffix))
            exists = would_replace(out, [self._given] if isinstance(self._given, Path) else [])
        except (InputError, OSError) as error:
            self.complain(explain(error))
            return
        if exists:
            question = Confirm("Replace it?", f"{out} already exists. Replacing it cannot be undone.")
            self.app.push_screen(question, lambda agreed: self._write(out, replace=True) if agreed else None)
        else:
            self._write(out, replace=False)

    def _write(self, out: Path, *, replace: bool) -> None:
        project, path = self._state.project, self._state.path

        def write(progress: Progress) -> str:
            from engine.api import build

            predict = build(project, path, progress).predict_many
            return write_corpus_verdicts(
                self._given, out, predict, path, progress, column=self._column, replace=replace
            )

        def written(summary: str) -> None:
            self.notify(f"Wrote {real_path(out)}\n{summary}")
            self.answer(None)

        def failed(message: str) -> None:
            self._progress.display = False
            self.complain(message)

        self._job.start(write, written, failed)
