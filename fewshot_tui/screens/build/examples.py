"""The examples of the chosen intent."""

from collections.abc import Callable
from dataclasses import dataclass

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.message import Message

from engine.project import edits
from engine.project.project import Row
from engine.text import counted, tidy
from fewshot_tui.screens.dialogs.pick import Picked, PickIntent
from fewshot_tui.screens.dialogs.row_edits import RowEdits
from fewshot_tui.widgets.field import Field
from fewshot_tui.widgets.link import Link
from fewshot_tui.widgets.panel import Panel
from fewshot_tui.widgets.text import cell, key_hints, label_name, plain, quoted
from fewshot_tui.widgets.text_list import TextList

NO_EXAMPLES = "No examples yet. Type below what a user might say, or paste many lines at once. Three to twenty do well."
ONLY_DESCRIBED = "This intent goes by its name and description. Examples are optional, and a few make it more accurate."
GONE = "This intent is no longer in the project. Choose another; or type on, and Enter asks where the example goes."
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
    DEFAULT_CSS = "ExamplesPanel { link-style: none; link-color: $muted; }"
    BINDINGS = [
        Binding("a,n", "add", "add", tooltip="Add examples: type one, or paste many lines"),
        Binding("e", "edit", "edit", tooltip="Edit the example"),
        Binding("m", "move", "move", tooltip="Move the example to another intent"),
        Binding("enter", "edit", show=False),
        Binding("t", "make_tests", show=False, tooltip="Turn the example into a saved test"),
        Binding("p", "probe", "probe", tooltip="Probe the example"),
        Binding("delete,x", "delete", "delete", tooltip="Delete the example"),
        Binding("up", "to_list", show=False),
    ]

    @dataclass
    class Filed(Message):
        """What was typed for an intent that is gone went to this one."""

        label: str | None

    def __init__(self, describe: Callable[[], None]) -> None:
        super().__init__()
        self.label: str | None = None
        self._gone = False
        self._description = Link("", describe, id="description")
        self._rows: TextList[str] = TextList(cell)
        self._field = AddField(many=True, id="add")

    def compose(self) -> ComposeResult:
        yield self._description
        yield self._rows
        yield self._field

    @property
    def in_use(self) -> bool:
        """Whether a key, or what has been typed, is meant for the intent on show."""
        return self.has_focus_within or bool(self._field.value)

    def show(self, label: str | None, text: str | None = None) -> None:
        """List the label's examples as they are now, with the cursor on `text`. The intent may be gone."""
        project = self.state.project
        intent = next((intent for intent in project.intents if intent.name == label), None)
        self._gone = label is not None and intent is None
        examples = intent.examples if intent else () if self._gone else project.out_of_domain
        index = examples.index(text) if text in examples else None if label == self.label else 0
        if label != self.label or text:
            self._rows.reset()
        self.label = label
        self.border_title = plain(label_name(label) if label or project.intents or examples else self.TITLE)
        self._description.display = intent is not None
        self._description.set_class(not examples, "-whole")
        self._description.update(plain((intent and intent.description) or "+ describe it"), layout=not examples)
        if intent:
            self._rows.empty = ONLY_DESCRIBED if intent.description else NO_EXAMPLES
        else:
            self._rows.empty = GONE if self._gone else NO_COUNTER_EXAMPLES if project.intents else NO_INTENTS
        self._rows.show(examples, index)
        self._field.placeholder = "+ add an example" if label else "+ add a counter-example"

    def focus_list(self) -> None:
        self._rows.focus_rows()

    def on_descendant_focus(self) -> None:
        hints = ("ctrl+l", "filter"), ("z", "full screen")
        self.border_subtitle = key_hints(*hints) if self._rows.rows.has_focus else None

    def on_descendant_blur(self) -> None:
        self.on_descendant_focus()

    def action_to_list(self) -> None:
        self.focus_list()

    def action_add(self) -> None:
        self.screen.set_focus(self._field)

    def on_input_submitted(self, event: Field.Submitted) -> None:
        if event.input is self._field:
            self._add([event.value], f"add {quoted(event.value)}")

    def on_field_pasted(self, event: Field.Pasted) -> None:
        self._add(event.lines, f"paste {counted(len(event.lines), 'example')}")

    def on_paste(self, event: events.Paste) -> None:
        """A paste onto the list goes to the field."""
        self.action_add()
        self._field.paste(event.text)

    def _add(self, texts: list[str], description: str) -> None:
        label, before = self.label, len(self._rows.items)

        def picked(target: Picked | None) -> None:
            if target is None:
                give_back()
                return
            self.state.edit(
                description,
                lambda project: edits.add_examples(target.within(project), target.label, texts),
                lambda: self.post_message(self.Filed(target.label)),
                give_back,
            )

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

        if self._gone:
            prompt = f"{label} is no longer in the project."
            self.app.push_screen(PickIntent("Add it to", self.state.project, prompt, allow_new=True), picked)
        else:
            self.state.edit(description, lambda project: edits.add_examples(project, label, texts), added, give_back)

    def _chosen(self) -> RowEdits:
        self.show(self.label)  # A key typed ahead can come before the news of the last save.
        return RowEdits(self.state, self._rows, [Row(text, self.label) for text in self._rows.chosen])

    def on_row_list_selected(self) -> None:
        self.action_edit()

    def action_edit(self) -> None:
        self._chosen().reword()

    def action_move(self) -> None:
        self._chosen().move()

    def action_make_tests(self) -> None:
        self._chosen().make_tests()

    def action_delete(self) -> None:
        self._chosen().delete()

    async def action_probe(self) -> None:
        if self._rows.current is None:
            self.notify("There is no example here yet.")
        else:
            await self.main.show_probe(self._rows.current)
