"""The help: what each tab is for, and every key."""

from itertools import groupby

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from fewshot_tui.screens.commands import Command, general_commands, tab_commands
from fewshot_tui.screens.dialogs.dialog import Dialog
from fewshot_tui.screens.tabs import TABS
from fewshot_tui.widgets.text import cell

KEY_WIDTH = 11
NOTE = (
    "^ stands for Ctrl. Each key in the footer can be clicked.\n"
    "If your terminal takes ^p or ^q: f9 searches commands, and f10 or ^c twice quits."
)


def _section(title: str, text: str, commands: list[Command]) -> Content:
    lines = [Content.styled(title, "bold $accent"), Content(text)]
    for owner, group in groupby(commands, lambda command: command.owner):
        lines.append(Content())
        if place := getattr(owner, "TITLE", ""):
            lines.append(Content.styled(f"In {place}", "$muted"))
        for command in group:
            what = command.title.removeprefix(f"{place}: ")
            lines.append(cell(command.key or "^p", KEY_WIDTH, "bold $primary") + Content(what[0].upper() + what[1:]))
    return Content("\n").join([*lines, Content()])


class HelpScreen(Dialog[None]):
    DEFAULT_CSS = """
    HelpScreen > #box { width: 88; height: 100%; max-height: 44; padding: 0 1; }
    HelpScreen VerticalScroll { height: 1fr; }
    HelpScreen VerticalScroll Static { padding-right: 1; }
    """
    BINDINGS = [
        Binding("escape,f1,q", "cancel", "close"),
        Binding("down", "scroll_down", "scroll", key_display="↑↓", priority=True),
    ]

    def __init__(self, tab: str) -> None:
        super().__init__("Help")
        self._tab = tab

    def body(self) -> ComposeResult:
        first, *others = (
            _section(TABS[name].title, TABS[name].load().HELP, tab_commands(name))
            for name in sorted(TABS, key=lambda name: name != self._tab)
        )
        with VerticalScroll():
            for section in (first, _section("Everywhere", NOTE, general_commands(type(self.app))), *others):
                yield Static(section)

    def action_scroll_down(self) -> None:
        self.query_one(VerticalScroll).scroll_down()
