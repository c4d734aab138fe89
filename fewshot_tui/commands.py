"""Every command by name, for the command palette and the help."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from textual.binding import Binding
from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content
from textual.dom import DOMNode
from textual.widget import Widget

from fewshot_tui.screens.main import MainScreen
from fewshot_tui.screens.tabs import TABS
from fewshot_tui.widgets.key_bar import key_name


class Command(NamedTuple):
    title: str
    action: str
    """Run on `owner`, or else on the main screen."""
    key: str = ""
    tab: str | None = None
    owner: type[Widget] | None = None


KEYLESS = [
    Command("Open another project", "app.projects"),
    Command("Switch between the light and the dark theme", "app.switch_theme"),
]


def _described(node: type[DOMNode]) -> Iterator[Binding]:
    return (binding for binding in node.BINDINGS if isinstance(binding, Binding) and binding.tooltip)


def tab_commands(name: str) -> list[Command]:
    tab = TABS[name].load()
    return [
        Command(binding.tooltip, binding.action, key_name(binding), name, owner)
        for owner in (tab, *tab.PANELS)
        for binding in _described(owner)
    ]


def general_commands(app: type[DOMNode]) -> list[Command]:
    return [
        *(Command(binding.tooltip, binding.action, key_name(binding)) for binding in _described(MainScreen)),
        *KEYLESS,
        *(Command(binding.tooltip, f"app.{binding.action}", key_name(binding)) for binding in _described(app)),
    ]


async def run_command(screen: MainScreen, command: Command) -> None:
    target: Widget = screen
    if command.tab and command.owner:
        tab = await screen.show_tab(command.tab)
        target = tab if isinstance(tab, command.owner) else tab.query(command.owner).first()
    await target.run_action(command.action)


class Commands(Provider):
    """The open tab's commands, the general ones, and then those of the other tabs."""

    def _commands(self) -> Iterator[tuple[str, Command, MainScreen]]:
        screen = self.screen
        if isinstance(screen, MainScreen):
            others = (command for name in TABS if name != screen.tab_name for command in tab_commands(name))
            for command in (*tab_commands(screen.tab_name), *general_commands(type(self.app)), *others):
                if command.action != "app.command_palette":
                    yield (
                        f"{TABS[command.tab].title}: {command.title}" if command.tab else command.title,
                        command,
                        screen,
                    )

    async def discover(self) -> Hits:
        for title, command, screen in self._commands():
            yield DiscoveryHit(_with_key(Content(title), command), partial(run_command, screen, command), title)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for title, command, screen in self._commands():
            if score := matcher.match(title):
                shown = _with_key(matcher.highlight(title), command)
                yield Hit(score, shown, partial(run_command, screen, command), title)


def _with_key(title: Content, command: Command) -> Content:
    return Content.assemble(title, (f"  {command.key}", "$muted"))
