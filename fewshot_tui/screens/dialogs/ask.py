"""Dialogs that ask one question."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from engine.errors import InputError
from engine.paths import typed_text
from engine.project.project import Project
from engine.text import printable
from fewshot_tui.screens.dialogs.dialog import Dialog
from fewshot_tui.state import State
from fewshot_tui.widgets.field import Field
from fewshot_tui.widgets.text import plain


class AskText(Dialog[str]):
    """One line of text. The dialog stays open, with the message, while `check` raises `InputError`.

    A `suggested` value is replaced by what is typed. Any other is the user's own text, to be edited.
    """

    MANY = False
    BINDINGS = [Binding("enter", "accept", "ok", priority=True)]

    def __init__(
        self,
        title: str,
        prompt: str = "",
        value: str = "",
        check: Callable[[str], object] = lambda text: None,
        *,
        suggested: bool = False,
    ) -> None:
        super().__init__(title)
        self._prompt, self._value, self._check = prompt, value, check
        self._suggested = suggested
        self._field = Field(value, many=self.MANY)

    def body(self) -> ComposeResult:
        if self._prompt:
            yield Static(plain(self._prompt), classes="prompt")
        yield self._field

    def on_mount(self) -> None:
        if self._suggested:
            self._field.suggest(self._value)

    def action_accept(self) -> None:
        text = self._value if self._field.value == printable(self._value) else self._field.value
        try:
            self._check(text)
        except InputError as error:
            self.complain(str(error))
        else:
            self.answer(text)


class AskEdit(AskText):
    """Asks for the text of an edit and saves it. It closes only then, so a failed save loses no typing."""

    def __init__(
        self,
        state: State,
        description: str,
        edit: Callable[[Project, str], Project],
        *,
        title: str,
        prompt: str = "",
        value: str = "",
        suggested: bool = False,
    ) -> None:
        super().__init__(title, prompt, value, lambda text: edit(state.project, text), suggested=suggested)
        self._state, self._description, self._edit = state, description, edit
        self._saving = False

    def answer(self, result: str | None) -> None:
        close = super().answer
        if result is None:
            close(None)
        elif not self._saving:
            self._saving = True
            edit = self._edit
            self._state.edit(self._description, lambda now: edit(now, result), lambda: close(result), self._failed)

    def _failed(self) -> None:
        self._saving = False


class AskLines(AskText):
    """One typed line, or many pasted ones, which are then the answer at once."""

    MANY = True

    def on_field_pasted(self, event: Field.Pasted) -> None:
        self.answer("\n".join(event.lines))


def typed_project(typed: str) -> Path:
    """A project's file, with or without its extension."""
    name = typed_text(typed)
    path = Path(name if name.lower().endswith(".toml") else f"{name}.toml")
    if not path.suffix:  # nothing was typed, or only a folder
        raise InputError("give the project a name, such as bot.toml")
    return path


def typed_share(typed: str) -> float:
    """A percentage, as a fraction."""
    return _typed_number(typed.strip().removesuffix("%"), 100, "Type a percentage from 0 to 100, such as 5") / 100


def typed_score(typed: str) -> float:
    return _typed_number(typed, 1, "Type a number from 0 to 1, such as 0.9")


def _typed_number(typed: str, most: float, remedy: str) -> float:
    with suppress(ValueError):
        if 0 <= (number := float(typed.replace(",", "."))) <= most:
            return number
    raise InputError(remedy)


class Confirm(Dialog[bool]):
    """Dismissed with True, or with None."""

    BINDINGS = [Binding("enter,y", "accept", "yes"), Binding("n", "cancel", show=False)]

    def __init__(self, title: str, question: str) -> None:
        super().__init__(title)
        self._question = question

    def body(self) -> ComposeResult:
        yield Static(plain(self._question))

    def action_accept(self) -> None:
        self.answer(True)
