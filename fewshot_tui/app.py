"""The app: it opens a project, and holds what is common to all screens."""

from pathlib import Path

from textual.binding import Binding
from textual.notifications import SeverityLevel

from engine.project.store import ProjectStore
from engine.text import printable
from fewshot_tui import themes
from fewshot_tui.commands import Commands
from fewshot_tui.screens.main import MainScreen
from fewshot_tui.state import State
from fewshot_tui.type_ahead import TypeAheadApp

LONGEST_NOTIFICATION = 600


class FewshotApp(TypeAheadApp):
    TITLE = "fewshot-tui"
    CSS_PATH = ["app.tcss", "screens/build/build.tcss"]
    COMMANDS = {Commands}
    BINDINGS = [
        Binding("f1", "help", "help", tooltip="Show the help"),
        Binding("ctrl+p", "command_palette", "commands", priority=True, tooltip="Search all commands"),
        Binding("ctrl+q", "quit", "quit", priority=True, tooltip="Quit"),
    ]

    def __init__(self, store: ProjectStore | None = None, source: Path | None = None) -> None:
        """With no project, the app begins at the start screen, where it offers to import `source`."""
        super().__init__()
        self.state: State | None = None
        self._first_store = store
        self._source = source
        self.animation_level = "none"
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        self.theme = themes.remembered().name

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return themes.DARK.variables

    async def on_mount(self) -> None:
        if self._first_store:
            await self.open(self._first_store)
        else:
            self.action_projects()

    def on_unmount(self) -> None:
        if self.state:
            self.state.close()

    async def open(self, store: ProjectStore) -> None:
        if self.state:
            await self.pop_screen()
            self.state.close()
        self.state = State(self, store)
        self.state.refit()
        await self.push_screen(MainScreen(self.state))

    def notify(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout: float | None = None,
        markup: bool = False,
    ) -> None:
        """Notifications quote users' text, so none is ever read as markup."""
        lines = (printable(line) for line in message[:LONGEST_NOTIFICATION].split("\n"))
        timeout = timeout or (3 if severity == "information" else 10)
        super().notify("\n".join(lines), title=printable(title), severity=severity, timeout=timeout, markup=False)

    def action_projects(self) -> None:
        from fewshot_tui.screens.start import StartScreen

        async def chosen(store: ProjectStore | None) -> None:
            if store:
                await self.open(store)

        source, self._source = self._source, None
        self.push_screen(StartScreen(Path.cwd(), source, can_go_back=self.state is not None), chosen)

    def action_help(self) -> None:
        from fewshot_tui.screens.help import HelpScreen

        self.push_screen(HelpScreen(self.screen.tab_name if isinstance(self.screen, MainScreen) else "build"))

    def action_help_quit(self) -> None:
        self.notify("Ctrl+Q quits. Every edit is saved.")

    def action_switch_theme(self) -> None:
        theme = themes.LIGHT if self.current_theme.dark else themes.DARK
        self.theme = theme.name
        themes.remember(theme)
