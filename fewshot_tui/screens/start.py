"""The start screen: a demo, a new project, or a project in the current folder."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static

from engine.errors import InputError
from engine.project.project import Project
from engine.project.store import ProjectStore
from fewshot_tui.demo import DEMOS, copy_demo, demo_is_changed, set_demo_aside
from fewshot_tui.job import explain
from fewshot_tui.screens.dialogs.ask import AskText, typed_project
from fewshot_tui.screens.dialogs.pick_file import PickFile, working_folder
from fewshot_tui.widgets.bars import bar
from fewshot_tui.widgets.key_bar import KeyBar
from fewshot_tui.widgets.rows import RowList
from fewshot_tui.widgets.text import plain, spread

SNIFFED_BYTES = 1 << 16


class _Offer(NamedTuple):
    title: str
    note: str
    take: Callable[[], object]


def projects_in(folder: Path) -> Iterator[Path]:
    """The TOML files that look like projects. A broken one is listed too, so that opening it says what is wrong."""
    for path in sorted(folder.glob("*.toml")):
        with suppress(OSError):
            if path.is_file():
                with path.open("rb") as file:
                    start = b"\n" + file.read(SNIFFED_BYTES)
                if b"\n[intents" in start or (b"\nformat" in start and b"\nmodel" in start):
                    yield path


def _draw(offer: _Offer, width: int) -> Content:
    return spread(offer.title, plain(offer.note, "$muted not bold"), width)


class StartScreen(Screen[ProjectStore | None]):
    DEFAULT_CSS = """
    StartScreen { align: center middle; }
    StartScreen > Vertical { width: 68; max-width: 100%; height: auto; max-height: 100%; }
    StartScreen Static { padding: 0 2; margin-bottom: 1; }
    StartScreen RowList { max-height: 12; border: round $primary; }
    """
    BINDINGS = [
        Binding("enter", "take", "open", priority=True),
        Binding("down", "down", "move", key_display="↑↓", priority=True),
        Binding("escape", "dismiss", "back"),
    ]

    def __init__(self, source: Path | None = None, *, can_go_back: bool) -> None:
        super().__init__()
        self._folder = working_folder()
        self._source = source
        self._can_go_back = can_go_back
        self._rows: RowList[_Offer] = RowList(_draw, one_click=True)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "dismiss" or self._can_go_back

    def compose(self) -> ComposeResult:
        logo = Content("\n").join(
            Content.assemble(bar(score, 14, style, 0.5), "  ", words)
            for score, style, words in (
                (0.93, "$success", plain("fewshot-tui", "bold")),
                (0.36, "$primary 55%", plain("Intent classifiers from a few examples,")),
                (0.17, "$primary 55%", plain("that know when a text is off topic.")),
            )
        )
        with Vertical():
            yield Static(logo)
            yield self._rows
        yield KeyBar()

    def on_mount(self) -> None:
        offers = list(self._offers())
        self._rows.styles.height = len(offers) + 2
        self._rows.show(offers)
        if self._source:
            self._import(self._source)

    def _offers(self) -> Iterator[_Offer]:
        changed = set()
        with suppress(OSError):
            changed = set(filter(demo_is_changed, DEMOS))
        for name, (title, note) in DEMOS.items():
            verb = "Go on with" if name in changed else "Try"
            yield _Offer(f"{verb} the {title}", note, partial(self._open_demo, name))
        if changed:
            yield _Offer("Start the demos afresh", "your copies are set aside", self._restart_demos)
        yield _Offer("Start a new project", "a file in this folder", self._ask_name)
        yield _Offer("Import a bot", "CSV, Excel, Rasa, Dialogflow and more", self._import)
        for path in projects_in(self._folder):
            yield _Offer(f"Open {path.name}", "in this folder", partial(self._open_path, path))
        yield _Offer("Open a project elsewhere", "", self._browse)

    def action_take(self) -> None:
        self._rows.action_select()

    def action_down(self) -> None:
        self._rows.action_move(1)

    def on_row_list_selected(self, event: RowList.Selected) -> None:
        if self.is_active:
            self._attempt(event.item.take)

    def _attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except (InputError, OSError) as error:
            self.notify(explain(error), severity="error")

    def _open(self, store: ProjectStore) -> None:
        self.dismiss(store)

    def _open_path(self, path: Path) -> None:
        self._open(ProjectStore.open(path))

    def _open_demo(self, name: str) -> None:
        self._open_path(copy_demo(name))

    def _restart_demos(self) -> None:
        name = next(filter(demo_is_changed, DEMOS), "shop")
        self.app.notify(f"Your earlier copy is in {set_demo_aside()}", timeout=10)
        self._open_demo(name)

    def _import(self, source: Path | None = None) -> None:
        from fewshot_tui.screens.transfer.offer import offer_import

        offer_import(self.app, source, self._open)

    def _browse(self) -> None:
        def picked(path: Path | None) -> None:
            if path:
                self._attempt(partial(self._open_path, path))

        self.app.push_screen(PickFile("Open a project", self._folder, suffixes=(".toml",)), picked)

    def _ask_name(self) -> None:
        created: list[ProjectStore] = []

        def create(name: str) -> None:
            created.append(ProjectStore.create(self._folder / typed_project(name), Project()))

        prompt = f"A project is one file, which you can read, edit and keep in git. It goes in {self._folder}."
        dialog = AskText("New project", prompt, "bot.toml", create, suggested=True)
        self.app.push_screen(dialog, lambda name: self._open(created[-1]) if name else None)
