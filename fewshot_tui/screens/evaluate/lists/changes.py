"""The project beside an earlier version of itself: the last commit, or the project as it was opened."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static

from engine.api import build
from engine.errors import InputError
from engine.evaluation.assessment import Request
from engine.evaluation.figures import figures_side_by_side, percent
from engine.evaluation.versions.compare import compare
from engine.evaluation.versions.comparison import Comparison
from engine.evaluation.versions.version import Version, last_commit
from engine.progress import Progress
from engine.project.project import Row
from engine.text import counted
from fewshot_tui.job import Job
from fewshot_tui.screens.evaluate.lists.cases import got
from fewshot_tui.screens.evaluate.lists.listing import VISIT, Listing
from fewshot_tui.widgets.text import cell, label_name, plain, spread

HEADLINE = "Answered right", "Answered wrong"
STYLES = {"broken": "$error", "fixed": "$success"}


class Line(NamedTuple):
    kind: str
    subject: str
    change: str
    detail: str
    row: Row | None = None
    """Where Enter goes: to the example or its intent, or to the probe for a text that `is_test`."""
    is_test: bool = False


def _lines(comparison: Comparison) -> Iterator[Line]:
    old_rule, new_rule = comparison.old_rule, comparison.new_rule
    for kind, rows in ("broken", comparison.broken), ("fixed", comparison.fixed):
        for old, new in rows:
            wanted = f"should get {new.label}" if new.label else "should be rejected"
            detail = f"“{new.text}” {wanted}. Its top score went from {old.score:.2f} to {new.score:.2f}."
            yield Line(
                kind,
                new.text,
                f"{got(old, old_rule)} → {got(new, new_rule)}",
                detail,
                new.row,
                comparison.new.source != "estimate",
            )
    for label, tally in comparison.by_intent.items():
        if tally.fixed or tally.broken:
            change = f"{tally.old_right:,} → {tally.new_right:,} right, of {tally.rows:,}"
            detail = f"{tally.fixed:,} fixed and {tally.broken:,} broken."
            detail += " The loss is a real one." * (label in comparison.intent_losses)
            yield Line("intent", label_name(label), change, detail, Row("", label))
    sides = (comparison.old.outcomes, old_rule), (comparison.new.outcomes, new_rule)
    for name, before, now, meaning in figures_side_by_side(*sides) if comparison.edits else ():
        yield Line("figure", name, f"{percent(before)} → {percent(now)}", f"{name}: {meaning}.")
    for edit in comparison.edits:
        yield Line("edit", f"{edit.kind}: {edit.detail or edit.place}", edit.place, edit.detail, Row("", edit.intent))


class ChangeList(Listing[Line]):
    """It measures both versions on the tab's source, and only while it is on show."""

    TITLE = "Changes"
    BINDINGS = [
        Binding(
            "c", "switch", "other version", tooltip="Compare with the last commit, or the project as it was opened"
        ),
        VISIT,
    ]

    def __init__(self, reveal: Callable[[Listing[Line]], object]) -> None:
        super().__init__(reveal)
        self.request = Request()
        self._as_opened = False
        self._asked: object = None
        self._lines: list[Line] = []
        self._empty = ""
        self._heading = Static(classes="heading")
        self._job, self._finding_commit = Job(self), Job(self)

    def compose(self) -> ComposeResult:
        yield self._heading
        yield from super().compose()

    def badge(self) -> Content:
        return Content()

    def entries(self) -> tuple[Sequence[Line], str]:
        if not self.display:
            self._job.cancel()
            self._asked = None
        elif self._asked != (asked := (self.state.project, self.request, self._as_opened, self.state.fit_error)):
            self._asked = asked
            self._compare()
        return self._lines, self._empty

    def _compare(self) -> None:
        path, request, as_opened = self.state.path, self.request, self._as_opened
        new, opened = Version("now", self.state.project, path), self.watcher.opened

        def work(progress: Progress) -> tuple[Comparison, list[Line]]:
            old = Version("the project as it was opened", opened, path)
            with suppress(InputError):
                old = old if as_opened else last_commit(path)
            comparison = compare(old, new, build, progress, request.file, folds=request.estimate)
            return comparison, list(_lines(comparison))

        self._heading.update(plain("Comparing…", "$primary") + Content("\n"))
        self._job.start(work, self._arrived, self._failed)

    def _arrived(self, result: tuple[Comparison, list[Line]]) -> None:
        comparison, self._lines = result
        style = {"better": "$success", "worse": "$error"}.get(comparison.conclusion, "")
        against = plain(f"Against {comparison.old_name}: {counted(len(comparison.edits), 'edit')}", "bold")
        figures = [line for line in self._lines if line.subject in HEADLINE and line.kind == "figure"]
        edits = against + plain("".join(f" · {line.subject} {line.change}" for line in figures), "$muted")
        self._heading.update(Content("\n").join([edits, plain(comparison.summary, style)]))
        self._empty = "Nothing has been edited since."
        self.update(self.evaluation)

    def _failed(self, message: str) -> None:
        self._lines, self._empty = [], message
        self._heading.update(plain("The versions could not be compared.", "$error"))
        self.update(self.evaluation)

    def key(self, item: Line) -> Hashable:
        return item.kind, item.subject

    def text(self, item: Line) -> str:
        return f"{item.kind} {item.subject} {item.change}"

    def draw(self, item: Line, width: int) -> Content:
        change = plain(item.change, "$muted").truncate(width // 2, ellipsis=True)
        return cell(item.kind, 8, STYLES.get(item.kind, "$muted")) + spread(item.subject, change, width - 8)

    def describe(self, item: Line) -> Content:
        return plain(item.detail)

    async def visit(self, item: Line) -> None:
        if item.row:
            await (self.main.show_probe(item.row.text) if item.is_test else self.main.show_example(item.row))

    def action_switch(self) -> None:
        def switch(_: Version) -> None:
            self._as_opened = not self._as_opened
            self.update(self.evaluation)

        if self.is_seen():
            path, refuse = self.state.path, partial(self.notify, title="There is no commit to compare with")
            self._finding_commit.start(lambda _: last_commit(path), switch, refuse)
