"""One search over the intents, their descriptions, the examples and the saved tests."""

from collections.abc import Sequence
from typing import NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content

from engine.progress import Progress
from engine.project.project import Project, Row
from engine.text import tidy
from fewshot_tui.job import Job
from fewshot_tui.screens.dialogs.dialog import Dialog
from fewshot_tui.screens.dialogs.row_edits import RowEdits
from fewshot_tui.state import Change, State
from fewshot_tui.widgets.field import Field
from fewshot_tui.widgets.text import label_name, plain, spread
from fewshot_tui.widgets.text_list import TextList

ROW_ACTIONS = {"move", "new_intent", "delete", "make_tests", "reword"}


class Found(NamedTuple):
    shown: str
    row: Row
    """An intent is a row with no text."""
    is_test: bool = False


class Query(NamedTuple):
    words: str = ""
    by_meaning: bool = False


def _everything(project: Project) -> list[Found]:
    return [
        *(Found(f"{i.name} · {i.description}" if i.description else i.name, Row("", i.name)) for i in project.intents),
        *(Found(row.text, row) for row in project.rows()),
        *(Found(row.text, row, True) for row in project.tests),
    ]


def _draw(found: Found, width: int) -> Content:
    note = "test for " * found.is_test + label_name(found.row.label) if found.row.text else "intent"
    return spread(found.shown, plain(note, "$muted").truncate(width // 2, ellipsis=True), width)


class _Results(TextList[Found]):
    similar: Sequence[Found] | None = None
    """Stands in for the matches of the letters, in a search by meaning."""

    def __init__(self) -> None:
        super().__init__(_draw, "The project is empty.", text=lambda found: found.shown, lasting_filter=True)
        self.field.placeholder = "Words of an intent, an example or a saved test"

    def matching(self, typed: str) -> Sequence[Found]:
        return super().matching(typed) if self.similar is None or not tidy(typed) else self.similar


class Search(Dialog[Found]):
    DEFAULT_CSS = """
    Search > #box { width: 96; height: 27; }
    Search > #box.-maximized { width: 100%; height: 100%; }
    Search RowList { margin-top: 1; }
    Search RowList > .rows--cursor { background: $cursor-row; }
    """
    BINDINGS = [
        Binding("enter", "accept", "show", priority=True),
        Binding("m", "move", "move"),
        Binding("n", "new_intent", "new intent"),
        Binding("delete,x", "delete", "delete"),
        Binding("t", "make_tests", "test"),
        Binding("e", "reword", "edit"),
        Binding("ctrl+f", "switch", "letters or meaning"),
        Binding("ctrl+z", "undo", show=False),
        Binding("ctrl+y", "redo", show=False),
        Binding("escape", "cancel", "close"),
    ]

    def __init__(self, state: State, last: Query) -> None:
        super().__init__("Search")
        self.last = last
        self._state = state
        self._results = _Results()
        self._job = Job(self, lambda _, done, total: self._retitle(f", reading {done / max(1, total):.0%}"))

    def body(self) -> ComposeResult:
        yield self._results

    def on_mount(self) -> None:
        self._state.changed.subscribe(self, self._follow)
        self._results.field.suggest(self.last.words)
        self._results.action_filter()
        self._follow(Change.PROJECT)

    def _follow(self, change: Change) -> None:
        if Change.PROJECT in change:
            found = _everything(self._state.project)
            if self._results.similar:
                left = set(found)
                self._results.similar = [each for each in self._results.similar if each in left]
            self._results.show(found)
            self._search(None)

    def on_text_list_changed(self) -> None:
        if (words := self._results.field.value) != self.last.words:
            self.last = self.last._replace(words=words)
            self._search(0)

    def _search(self, index: int | None) -> None:
        """Letters are matched by the list itself, and meanings here."""
        results, (words, by_meaning), predictor = self._results, self.last, self._state.predictor
        items = results.items

        def find(progress: Progress) -> list[Found]:
            from engine.classifier.similar import similar_texts

            assert predictor
            return [items[at] for at in similar_texts(predictor.model, [each.shown for each in items], words, progress)]

        def arrived(similar: list[Found] | None) -> None:
            if similar is not results.similar:
                results.similar = similar
                results.show(results.items)
            if index is not None:
                results.rows.show(results.rows.items, index)
            self._retitle()

        self._job.cancel()
        if by_meaning and predictor and tidy(words):
            self._job.start(find, arrived)
        else:
            arrived(None)

    def _retitle(self, remark: str = "") -> None:
        self.query_one("#box").border_title = "Search" + " by meaning" * self.last.by_meaning + remark

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ROW_ACTIONS or not isinstance(self.focused, Field)

    def action_switch(self) -> None:
        wanted = not self.last.by_meaning
        if wanted and self._state.predictor is None:
            self.complain(self._state.fit_error or "The model is still loading.")
            return
        self.last = self.last._replace(by_meaning=wanted)
        self.complain("")
        self._search(0)

    def on_row_list_selected(self) -> None:
        self.action_accept()

    def action_accept(self) -> None:
        if found := self._results.current:
            self.answer(found)

    def _chosen(self) -> RowEdits:
        texts = [found for found in self._results.chosen if found.row.text]
        examples, tests = ([found.row for found in texts if found.is_test == test] for test in (False, True))
        return RowEdits(self._state, self._results, examples, tests)

    def action_move(self) -> None:
        self._chosen().move()

    def action_new_intent(self) -> None:
        self._chosen().move_to_new_intent()

    def action_delete(self) -> None:
        self._chosen().delete()

    def action_make_tests(self) -> None:
        self._chosen().make_tests()

    def action_reword(self) -> None:
        self._chosen().reword()

    def action_undo(self) -> None:
        self._state.undo()

    def action_redo(self) -> None:
        self._state.redo()
