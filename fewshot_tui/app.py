"""The app: it opens a project, and holds what is common to all screens."""

import time
from pathlib import Path

from textual import events
from textual.binding import Binding
from textual.notifications import Notification, Notify, SeverityLevel
from textual.widgets import Input

from engine.project.store import ProjectStore
from engine.text import printable
from fewshot_tui import themes
from fewshot_tui.screens.commands import Command, Palette, run_command
from fewshot_tui.screens.main import MainScreen
from fewshot_tui.state import State
from fewshot_tui.terminal_input import is_garbled, tolerate_other_encodings
from fewshot_tui.type_ahead import TypeAheadApp

LONGEST_NOTIFICATION = 600
SECOND_PRESS = 3.0
"""Seconds within which a second Ctrl+C quits."""


class _Notification(Notification):
    """Textual times a toast by `time_left`, just after asking `has_expired`. A negative time would spin for ever."""

    @property
    def time_left(self) -> float:
        return max(0.01, super().time_left)

    @property
    def has_expired(self) -> bool:
        return super().time_left <= 0


class FewshotApp(TypeAheadApp):
    TITLE = "fewshot-tui"
    CSS_PATH = ["app.tcss", "screens/build/build.tcss"]
    ENABLE_COMMAND_PALETTE = False
    BINDINGS = [
        Binding("f1", "help", "help", tooltip="Show the help"),
        Binding("ctrl+p,f9", "command_palette", "commands", tooltip="Search all commands"),
        Binding("ctrl+q,f10", "quit", "quit", priority=True, tooltip="Quit"),
    ]

    def __init__(self, store: ProjectStore | None = None, source: Path | None = None) -> None:
        """With no project, the app begins at the start screen, where it offers to import `source`."""
        super().__init__()
        self.state: State | None = None
        self._first_store = store
        self._source = source
        self._shown: dict[str, Notification] = {}
        self._quit_until = 0.0
        tolerate_other_encodings()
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

    async def on_event(self, event: events.Event) -> None:
        if is_garbled(event):
            self.notify("The terminal sent text that is not UTF-8. Set it to UTF-8, and try again.", severity="error")
        else:
            await super().on_event(event)

    def holds_keys(self) -> bool:
        """A save closes its dialog, or changes the list under the cursor. Typing into a tab never waits for one."""
        typing = isinstance(self.screen, MainScreen) and isinstance(self.focused, Input)
        return bool(self.state and self.state.unsaved) and not typing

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
        self.post_message(Notify(_Notification("\n".join(lines), printable(title), severity, timeout, markup=False)))

    def on_notify(self, event: Notify) -> None:
        """A repeat replaces the earlier one."""
        self._shown = {message: shown for message, shown in self._shown.items() if not shown.has_expired}
        if earlier := self._shown.get(event.notification.message):
            earlier.timeout = 0
        self._shown[event.notification.message] = event.notification

    def action_projects(self) -> None:
        from fewshot_tui.screens.start import StartScreen

        async def chosen(store: ProjectStore | None) -> None:
            if store:
                await self.open(store)

        source, self._source = self._source, None
        self.push_screen(StartScreen(source, can_go_back=self.state is not None), chosen)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """The start screen has no palette. A dialog does not count, or the footer beneath it would change."""
        screens = (screen for screen in reversed(self.screen_stack) if not screen.is_modal)
        return action != "command_palette" or isinstance(next(screens, None), MainScreen)

    def action_command_palette(self) -> None:
        if isinstance(screen := self.screen, MainScreen):

            async def chosen(command: Command | None) -> None:
                if command:
                    await run_command(screen, command)

            self.push_screen(Palette(screen), chosen)

    def action_help(self) -> None:
        from fewshot_tui.screens.help import HelpScreen

        self.push_screen(HelpScreen(self.screen.tab_name if isinstance(self.screen, MainScreen) else "build"))

    def action_help_quit(self) -> None:
        """Ctrl+C, when there is nothing to copy."""
        if time.monotonic() < self._quit_until:
            self.exit()
        self._quit_until = time.monotonic() + SECOND_PRESS
        self.notify("Ctrl+C again quits, as do Ctrl+Q and F10. Every edit is saved.", timeout=SECOND_PRESS)

    def action_switch_theme(self) -> None:
        theme = themes.LIGHT if self.current_theme.dark else themes.DARK
        self.theme = theme.name
        themes.remember(theme)
