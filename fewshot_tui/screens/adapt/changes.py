"""Before and after, side by side."""

from collections.abc import Sequence
from typing import NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget

from engine.corpus.adapt.comparison import VERDICT_NAMES, Changed, Comparison, IntentChange, describe
from engine.project.bulk import teach_rows
from engine.project.project import Row
from engine.text import counted
from fewshot_tui.screens.dialogs.pick import Picked, PickIntent
from fewshot_tui.widgets.bars import thin_bar
from fewshot_tui.widgets.panel import Panel, View
from fewshot_tui.widgets.rows import RowList
from fewshot_tui.widgets.text import cell, label_name, mark, plain, quoted
from fewshot_tui.widgets.text_list import TextList

NAME_WIDTH, COUNT_WIDTH, F1_WIDTH = 18, 14, 13


def _pair(before: str, after: str, style: str = "bold") -> Content:
    return Content.assemble((f"{before} → ", "$muted"), (after, "$muted" if before == after else style))


def _trend(before: float, after: float) -> str:
    return "bold $success" if after > before else "bold $error"


def _right(content: Content, width: int) -> Content:
    return content.pad_left(max(0, width - content.cell_length))


class _Heading(Widget):
    """The totals, two to a line unless all fit in one, and the names of the columns below."""

    DEFAULT_CSS = "_Heading { height: auto; padding: 0 2 0 1; text-wrap: nowrap; }"
    totals: Sequence[tuple[str, Content]] = ()
    tests = False

    def _lines(self, width: int) -> list[Content]:
        lines = [Content("   ").join(f"{name} " + pair for name, pair in self.totals)]
        if lines[0].cell_length > width:
            cells = [cell(f"{name} " + pair, width // 2) for name, pair in self.totals]
            lines = [Content().join(cells[at : at + 2]) for at in range(0, len(cells), 2)]
        right = "lines".rjust(COUNT_WIDTH) + "test F1".rjust(F1_WIDTH) * self.tests
        return [*lines, (cell("intent", width - len(right)) + right).stylize("$muted")]

    def get_content_height(self, container: object, viewport: object, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Content:
        return Content("\n").join(self._lines(self.size.width))


class _Change(NamedTuple):
    changed: Changed
    test: Row | None = None


class ChangedPanel(Panel):
    """On a small screen it folds to its title until it has the focus."""

    TITLE = "the changed verdicts"
    BINDINGS = [
        Binding("w", "wrong", "wrong: teach…", tooltip="Teach the right verdict, where a changed one is wrong"),
        Binding("enter", "probe", "probe"),
    ]

    def __init__(self) -> None:
        self.changes: TextList[_Change] = TextList(
            _draw_change,
            "No verdict changed.",
            text=lambda item: item.changed.text,
            key=lambda item: (item.changed.text, item.test),
        )
        super().__init__(self.changes, id="changed")

    def on_click(self) -> None:
        if not self.has_focus_within:
            self.changes.focus_rows()

    async def on_row_list_selected(self) -> None:
        await self.action_probe()

    async def action_probe(self) -> None:
        if item := self.changes.current:
            await self.main.show_probe(item.changed.text)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self.changes.current)

    def action_wrong(self) -> None:
        """What the verdict was before leads the list, since that is most often the right one."""
        if not (chosen := self.changes.chosen) or not self.has_focus_within:  # as from the palette
            if self.changes.rows in self.screen.focus_chain:
                self.changes.focus_rows()
            self.notify("Choose a line among the changed verdicts of the Adapt page, and press w")
            return
        texts, (before, after) = [item.changed.text for item in chosen], chosen[0].changed.decision
        expected = [chosen[0].test.label] if chosen[0].test else []
        first = [*expected, *(before.options or [before.intent]), *after.options, None]
        what = quoted(texts[0], 200) if len(texts) == 1 else counted(len(texts), "line")

        def teach(picked: Picked | None) -> None:
            if picked:
                rows = [Row(text, picked.label) for text in texts]
                self.state.edit(
                    f"teach {quoted(texts[0]) if len(texts) == 1 else what}",
                    lambda project: teach_rows(picked.within(project), rows),
                    lambda: self.app.notify(f"Added {counted(len(rows), 'example')} to {label_name(picked.label)}"),
                )
                self.changes.unmark()

        self.app.push_screen(PickIntent("What is right?", self.state.project, what, first=first, allow_new=True), teach)


class BeforeAndAfter(View):
    SCOPED_CSS = False
    DEFAULT_CSS = """
    BeforeAndAfter { layout: horizontal; }
    BeforeAndAfter #shares RowList { scrollbar-gutter: stable; }
    BeforeAndAfter #changed { width: 6fr; }
    BeforeAndAfter #shares { width: 5fr; }
    .-narrow BeforeAndAfter { layout: vertical; }
    .-narrow BeforeAndAfter #changed, .-narrow BeforeAndAfter #shares { width: 1fr; }
    .-narrow.-short BeforeAndAfter #changed { height: 1; border: none; border-top: solid $faint; }
    .-narrow.-short BeforeAndAfter #changed:focus-within { dock: top; height: 100%; border: round $primary; }
    """

    def __init__(self) -> None:
        super().__init__()
        self._heading = _Heading()
        self.intents: RowList[IntentChange] = RowList(self._draw_intent, quiet=True, key=lambda row: row.intent)
        self._changed = ChangedPanel()
        self._largest = 1

    def compose(self) -> ComposeResult:
        yield Panel(self._heading, self.intents, title="Before → after", id="shares")
        yield self._changed

    def clear(self) -> None:
        """Otherwise the cursors would follow their rows into the next comparison, and scroll its top away."""
        self.intents.show(())
        self._changed.changes.show(())

    def show(self, comparison: Comparison) -> None:
        totals = [
            (VERDICT_NAMES[verdict], _pair(*(f"{share:.0%}" for share in shares)))
            for verdict, shares in comparison.verdicts.items()
        ]
        if comparison.tests:
            before, after = (f"{count:,}/{comparison.tests:,}" for count in comparison.passed)
            totals.append(("Tests", _pair(before, after, _trend(*comparison.passed))))
        self._heading.totals = totals
        self._heading.tests = bool(comparison.tests)
        self._heading.refresh(layout=True)
        self._largest = max((change.lines.after for change in comparison.intents if change.intent), default=0) or 1
        self.intents.show(comparison.intents)
        tests = [_Change(change, Row(change.text, label)) for change, label in comparison.changed_tests]
        self._changed.changes.show(tests + [_Change(change) for change in comparison.changed])
        self._changed.retitle(f"{counted(len(self._changed.changes.items), 'verdict')} changed")

    def _draw_intent(self, change: IntentChange, width: int) -> Content:
        right = _right(_pair(*(f"{count:,}" for count in change.lines)), COUNT_WIDTH)
        if self._heading.tests:
            f1 = change.f1
            right += _right(_pair(f"{f1.before:.2f}", f"{f1.after:.2f}", _trend(*f1)) if f1 else Content(), F1_WIDTH)
        room = width - right.cell_length
        name = min(28, max(min(room, NAME_WIDTH), room * 3 // 5))
        gauge = thin_bar(change.lines.after / self._largest, room - name) if change.intent else cell("", room - name)
        return Content.assemble(cell(change.intent or "(below threshold)", name - 1), " ", gauge, right)


def _draw_change(item: _Change, width: int) -> Content:
    decisions, half = item.changed.decision, min(28, width * 2 // 9)
    before, after = (cell(describe(decision), half) for decision in decisions)
    style = "$primary" if decisions.after.verdict == "answer" else "$warning"
    verdicts = Content.assemble(" ", before.stylize("$muted"), (" → ", "$muted"), after.stylize(style))
    kind = mark(decisions.after.intent == item.test.label) + " test: " if item.test else Content()
    return cell(kind + plain(item.changed.text), width - verdicts.cell_length) + verdicts
