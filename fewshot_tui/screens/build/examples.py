"""The examples of the chosen intent."""

from collections.abc import Callable
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding

from engine.project import edits
from engine.project.project import Row
from engine.text import counted, tidy
from fewshot_tui.screens.dialogs.ask import AskEdit
from fewshot_tui.screens.dialogs.pick import Picked, PickIntent
from fewshot_tui.widgets.field import Field
from fewshot_tui.widgets.link import Link
from fewshot_tui.widgets.panel import Panel
from fewshot_tui.widgets.rows import RowList
from fewshot_tui.widgets.text import cell, label_name, plain, quoted

NO_EXAMPLES = "No examples yet. Type below what a user might say, or paste many lines at once. Three to twenty do well."
NO_COUNTER_EXAMPLES = "Texts that must be rejected. None is needed: add one when the probe accepts what it should not."
NO_INTENTS = "The examples of the chosen intent are listed here."


class AddField(Field):
    BINDINGS = [Binding("enter", "submit", "add the example")]

    async def action_submit(self) -> None:
        if tidy(self.value):
            self.post_message(self.Submitted(self, self.value))
        self.clear()


class ExamplesPanel(Panel):
    TITLE = "Examples"
    BINDINGS = [
        Binding("a,n", "add", "add", tooltip="Add examples: type one, or paste many lines"),
        Binding("e", "edit", "edit", tooltip="Edit the example"),
        Binding("m", "move", "move", tooltip="Move the example to another intent"),
        Binding("p", "probe", "probe", tooltip="Probe the example"),
        Binding("delete,x", "delete", "delete", tooltip="Delete the example"),
        Binding("up", "to_list", show=False),
    ]

    def __init__(self, describe: Callable[[], None]) -> None:
        super().__init__()
        self.label: str | None = None
        self._description = Link("", describe, id="description")
        self._rows: RowList[str] = RowList(cell)
        self._field = AddField(many=True, id="add")

    def compose(self) -> ComposeResult:
        yield self._description
        yield self._rows
        yield self._field

    def show(self, label: str | None, text: str | None = None) -> None:
        """List the label's examples as they are now, with the cursor on `text`."""
        project = self.state.project
        intent = next((intent for intent in project.intents if intent.name == label), None)
        examples = intent.examples if intent else project.out_of_domain
        index = examples.index(text) if text in examples else None if label == self.label else 0
        self.label = intent.name if intent else None
        self.retitle(label_name(self.label) if project.intents or examples else self.TITLE)
        self._description.display = intent is not None
        self._description.update(plain((intent and intent.description) or "+ describe it"), layout=False)
        self._rows.empty = NO_EXAMPLES if intent else NO_COUNTER_EXAMPLES if project.intents else NO_INTENTS
        self._rows.show(examples, index)
        self._field.placeholder = "+ add an example" if intent else "+ add a counter-example"

    def focus_list(self) -> None:
        self.screen.set_focus(self._rows)

    def action_to_list(self) -> None:
        self.focus_list()

    def action_add(self) -> None:
        self.screen.set_focus(self._field)

    def on_input_submitted(self, event: Field.Submitted) -> None:
        self._add([event.value], f"add {quoted(event.value)}")

    def on_field_pasted(self, event: Field.Pasted) -> None:
        self._add(event.lines, f"paste {counted(len(event.lines), 'example')}")

    def on_paste(self, event: events.Paste) -> None:
        """A paste onto the list goes to the field."""
        self.action_add()
        self._field.paste(event.text)

    def _add(self, texts: list[str], description: str) -> None:
        label, before = self.label, len(self._rows.items)

        def added() -> None:
            if label == self.label:
                self.show(label)
                self._rows.show(self._rows.items, len(self._rows.items) - 1)
                if len(texts) > 1:
                    new = len(self._rows.items) - before
                    known = f"; {len(texts) - new:,} already there" if new < len(texts) else ""
                    self.notify(f"Added {counted(new, 'example')}{known}")

        def give_back() -> None:
            if len(texts) == 1 and not self._field.value:
                self._field.put(texts[0])
                self._field.select_all()

        self.state.edit(description, lambda project: edits.add_examples(project, label, texts), added, give_back)

    def _selected(self) -> Row | None:
        if self._rows.current is None:
            self.notify("There is no example here yet.")
            return None
        return Row(self._rows.current, self.label)

    def on_row_list_selected(self) -> None:
        self.action_edit()

    def action_edit(self) -> None:
        if row := self._selected():
            self.app.push_screen(
                AskEdit(
                    self.state,
                    f"edit {quoted(row.text)}",
                    lambda project, text: edits.edit_example(project, row, text),
                    title="Edit the example",
                    value=row.text,
                )
            )

    def action_move(self) -> None:
        if not (row := self._selected()):
            return

        def picked(target: Picked | None) -> None:
            if target:
                self.state.edit(
                    f"move {quoted(row.text)} to {label_name(target.label)}",
                    lambda project: edits.move_example(target.within(project), row, target.label),
                )

        project = self.state.project
        dialog = PickIntent("Move the example to", project, quoted(row.text, 200), without=[row.label], allow_new=True)
        self.app.push_screen(dialog, picked)

    async def action_probe(self) -> None:
        if row := self._selected():
            await self.main.show_probe(row.text)

    def action_delete(self) -> None:
        if row := self._selected():
            deleted = partial(self.notify, f"Deleted {quoted(row.text)}. Ctrl+Z undoes it.")
            self.state.edit(f"delete {quoted(row.text)}", partial(edits.delete_example, row=row), deleted)
