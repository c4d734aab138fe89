"""The list of intents, and the edits to a whole intent."""

from dataclasses import dataclass
from typing import NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.message import Message

from engine.project import edits
from engine.project.project import Intent, Project
from engine.text import counted, tidy
from fewshot_tui.screens.dialogs.ask import AskEdit, Confirm, typed_score
from fewshot_tui.screens.dialogs.pick import Picked, PickIntent
from fewshot_tui.state import Change, State
from fewshot_tui.widgets.field import Field
from fewshot_tui.widgets.link import Link
from fewshot_tui.widgets.panel import Panel
from fewshot_tui.widgets.rows import RowList
from fewshot_tui.widgets.text import OUT_OF_DOMAIN, key_hints, plain, quoted, spread


class _Entry(NamedTuple):
    intent: Intent | None
    size: int

    @property
    def label(self) -> str | None:
        return self.intent.name if self.intent else None


class _NewIntent(AskEdit):
    DEFAULT_CSS = "_NewIntent #about { margin-top: 1; }"

    def __init__(self, state: State) -> None:
        prompt = "Name what the user wants, such as track_order. The words of the name count as evidence."
        super().__init__(state, "add an intent", self._add, title="New intent", prompt=prompt)
        self._about = Field(placeholder="A description (Tab). With one, examples are optional.", id="about")

    def body(self) -> ComposeResult:
        yield from super().body()
        yield self._about

    def _add(self, project: Project, name: str) -> Project:
        return edits.add_intent(project, name, self._about.value)


class IntentsPanel(Panel):
    TITLE = "Intents"
    DEFAULT_CSS = "IntentsPanel { link-style: none; link-color: $muted; }"
    BINDINGS = [
        Binding("n,a", "add", "new"),
        Binding("r", "rename", "rename", tooltip="Rename the intent"),
        Binding("d", "describe", "describe", tooltip="Describe the intent"),
        Binding("m", "merge", "merge", tooltip="Merge the intent into another"),
        Binding("t", "threshold", show=False, tooltip="Give the intent a threshold of its own"),
        Binding(
            "b", "broad", show=False, tooltip="Mark the intent as broad, so that Problems doubts none of its labels"
        ),
        Binding("delete,x", "delete", "delete", tooltip="Delete the intent"),
    ]

    @dataclass
    class Chosen(Message):
        to_add: bool = False
        """The user wants to go on and type examples."""
        by_user: bool = True
        """Otherwise the project has changed, and may have lost the intent that was chosen."""

    def __init__(self) -> None:
        super().__init__(title=self.TITLE)
        self._rows: RowList[_Entry] = RowList(self._draw, key=lambda entry: entry.label)
        self._flagged: frozenset[str] = frozenset()

    def compose(self) -> ComposeResult:
        yield self._rows
        yield Link("+ new intent", self.action_add)

    @property
    def intent(self) -> Intent | None:
        return self._rows.current.intent if self._rows.current else None

    def state_changed(self, change: Change) -> None:
        if Change.PROJECT in change:
            intents = self.state.project.intents
            self.choose(intents[0].name if intents and len(self._rows.items) <= 1 else self.label, by_user=False)
        if self._flagged != self.state.problems.intents:
            self._flagged = self.state.problems.intents
            self._rows.refresh()

    @property
    def label(self) -> str | None:
        return self.intent.name if self.intent else None

    def choose(self, label: str | None, *, to_add: bool = False, by_user: bool = True) -> None:
        """List the project's intents, with the cursor on `label`; or in its place, if that is gone."""
        project = self.state.project
        entries = [_Entry(intent, len(intent.examples)) for intent in project.intents]
        entries.append(_Entry(None, len(project.out_of_domain)))
        labels = [entry.label for entry in entries]
        self._rows.show(entries, labels.index(label) if label in labels else min(self._rows.index, len(labels) - 2))
        self.post_message(self.Chosen(to_add, by_user))

    def _draw(self, entry: _Entry, width: int) -> Content:
        name = plain(entry.intent.name) if entry.intent else plain(OUT_OF_DOMAIN, "italic $muted")
        flag = ("! " if entry.label in self._flagged else "", "bold $warning")
        own = entry.intent and entry.intent.threshold
        threshold = ("" if own is None else f"≥{own:.2f} ", "$warning")
        broad = ("broad " if entry.intent and entry.intent.broad else "", "italic $muted")
        size = "–" if entry.intent and entry.intent.description and not entry.size else f"{entry.size:,}"
        return spread(name, Content.assemble(broad, threshold, flag, (size, "$muted")), width)

    def on_row_list_highlighted(self) -> None:
        self.post_message(self.Chosen())

    def on_descendant_focus(self) -> None:
        self.border_subtitle = key_hints(("t", "threshold"))
        self.post_message(self.Chosen())

    def on_descendant_blur(self) -> None:
        self.border_subtitle = None

    def on_row_list_selected(self) -> None:
        self.post_message(self.Chosen(to_add=True))

    def _selected(self) -> Intent | None:
        if self.intent is None:
            self.notify("Choose an intent in the list first.")
        return self.intent

    def action_add(self) -> None:
        self.app.push_screen(
            _NewIntent(self.state), lambda name: self.choose(tidy(name), to_add=True) if name else None
        )

    def action_rename(self) -> None:
        if intent := self._selected():
            self.app.push_screen(
                AskEdit(
                    self.state,
                    f"rename {intent.name}",
                    lambda project, name: edits.rename_intent(project, intent.name, name),
                    title=f"Rename {intent.name}",
                    prompt="Its saved tests follow.",
                    value=intent.name,
                )
            )

    def action_describe(self) -> None:
        if intent := self._selected():
            self.app.push_screen(
                AskEdit(
                    self.state,
                    f"describe {intent.name}",
                    lambda project, text: edits.describe_intent(project, intent.name, text),
                    title=f"Describe {intent.name}",
                    prompt="Say in a few words what the user wants. The description counts as evidence.",
                    value=intent.description,
                )
            )

    def action_threshold(self) -> None:
        if not (intent := self._selected()):
            return

        def edit(project: Project, typed: str) -> Project:
            return edits.set_intent_threshold(project, intent.name, typed_score(typed) if typed.strip() else None)

        prompt = (
            "The score that it needs, such as 0.9 for an intent that is costly to get wrong. Empty is the project's."
        )
        value = "" if intent.threshold is None else f"{intent.threshold:g}"
        title = f"Threshold of {intent.name}"
        description = f"set the threshold of {intent.name}"
        self.app.push_screen(
            AskEdit(self.state, description, edit, title=title, prompt=prompt, value=value, suggested=True)
        )

    def action_broad(self) -> None:
        if intent := self._selected():
            description = f"mark {intent.name} as {'not ' * intent.broad}broad"
            self.state.edit(description, lambda project: edits.set_broad(project, intent.name, not intent.broad))

    def action_merge(self) -> None:
        if not (intent := self._selected()):
            return

        def merged(into: str) -> None:
            self.choose(into)
            self.notify(f"Merged {intent.name} into {into}. Ctrl+Z undoes it.")

        def picked(target: Picked | None) -> None:
            if target and (into := target.label) is not None:
                self.state.edit(
                    f"merge {intent.name} into {into}",
                    lambda project: edits.merge_intents(project, intent.name, into),
                    lambda: merged(into),
                )

        prompt = "Its examples and saved tests move to the intent that you choose."
        dialog = PickIntent(f"Merge {intent.name} into", self.state.project, prompt, without=(intent.name, None))
        self.app.push_screen(dialog, picked)

    def action_delete(self) -> None:
        if not (intent := self._selected()):
            return

        def confirmed(yes: bool | None) -> None:
            if yes:
                self.state.edit(f"delete {intent.name}", lambda project: edits.delete_intent(project, intent.name))

        tests = sum(test.label == intent.name for test in self.state.project.tests)
        lost = counted(len(intent.examples), "example") + (f" and {counted(tests, 'saved test')}" if tests else "")
        question = f"Delete {quoted(intent.name)} with its {lost}? Ctrl+Z brings it back."
        self.app.push_screen(Confirm("Delete the intent", question), confirmed)
