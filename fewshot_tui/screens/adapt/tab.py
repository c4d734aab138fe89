"""Takes a corpus, by paste or from a file, and hands it to the three pages."""

from collections.abc import Sequence
from pathlib import Path

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding

from engine.corpus.adapt.location import adaptation_file
from engine.corpus.corpus import Corpus
from engine.formats.tables.columns import WhichColumn
from engine.progress import Progress
from fewshot_tui.job import Job
from fewshot_tui.screens.adapt.adapting import AdaptPage
from fewshot_tui.screens.adapt.changes import ChangedPanel
from fewshot_tui.screens.adapt.discover import DiscoverPage
from fewshot_tui.screens.adapt.page import Page
from fewshot_tui.screens.adapt.review import ReviewPage
from fewshot_tui.screens.adapt.source import SourcePanel
from fewshot_tui.screens.dialogs.pick import Choice, Pick
from fewshot_tui.screens.dialogs.pick_file import PickFile
from fewshot_tui.screens.evaluate.choices import Choices
from fewshot_tui.state import Change
from fewshot_tui.widgets.panel import Tab
from fewshot_tui.widgets.text import plain

PAGES: tuple[type[Page], ...] = AdaptPage, ReviewPage, DiscoverPage


Given = Path | Sequence[str]
"""A file, or the lines of a paste."""


def _name(given: Given) -> str:
    return given.name if isinstance(given, Path) else "Pasted"


class AdaptTab(Tab):
    HELP = (
        "Paste what your users wrote, one message a line, or open a file of it. It needs no labels, and may be "
        "unbalanced and partly off-topic.\n\n"
        "Adapt fits the classifier to that corpus, or carries it to a new domain with the same labels. Nothing changes "
        "until you keep the result. Review asks about the lines whose label would help most. Discover groups the "
        "rejected lines into intents that the project lacks. Both add examples, which Ctrl+Z takes back."
    )
    PANELS = (*PAGES, ChangedPanel)
    BINDINGS = [
        Binding("escape", "cancel", "cancel", tooltip="Stop reading or adapting"),
        Binding("ctrl+n", "turn", "next page", tooltip="Show the next page: Adapt, Review, Discover"),
        Binding("ctrl+l", "open", "open logs…", tooltip="Open a file of unlabelled messages"),
        Binding("v", "save_verdicts", show=False, tooltip="Save the corpus with its verdicts, as a table"),
        *(
            Binding(str(at + 1), f"page({at})", show=False, tooltip=f"Show {page.TITLE}")
            for at, page in enumerate(PAGES)
        ),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.position = 0
        self._source: Given | None = None
        """That of the corpus on the pages, unless that is the lines which the kept adaptation retains."""
        self._column: str | None = None
        """That of the source's texts, if the user had to choose it."""
        self._waiting: tuple[Given, bool, str | None] | None = None
        """The arguments of a reading that waits for a predictor."""
        self._panel = SourcePanel()
        self._reading = Job(self, self._panel.report)
        self._choices = Choices(self.action_page)
        self._adapting = AdaptPage(self._panel)
        self._pages: list[Page] = [self._adapting, ReviewPage(), DiscoverPage()]

    def compose(self) -> ComposeResult:
        self._arrange()
        yield self._choices
        yield self._panel
        yield from self._pages

    def enter(self) -> None:
        """The field has the focus wherever it shows, until the user has given a corpus."""
        typing = self._panel.display and self._source is None
        self.screen.set_focus(self._panel.field if typing else self._pages[self.position].first_focus())

    def state_changed(self, change: Change) -> None:
        predictor, corpus = self.state.predictor, self._adapting.corpus
        if Change.SCORES not in change or predictor is None or self._reading.running:
            return
        if self._waiting:
            self._read(*self._waiting)
        elif self._source and corpus and corpus.model != predictor.model.card.fingerprint:
            self._read(self._source, adapt=False, column=self._column)

    def on_adapt_page_retained(self, event: AdaptPage.Retained) -> None:
        """After a restart, the lines of the kept adaptation serve as the corpus."""
        if self._source is None:
            had_field = self._panel.display
            self._hand_out(event.corpus, adaptation_file(self.state.path))
            if self.display and had_field != self._panel.display:
                self.enter()

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        if len(lines := event.text.strip().splitlines()) > 1:
            self._read(lines)
        elif lines:
            self.action_page(0)
            self.screen.set_focus(self._panel.field)
            self._panel.field.put(lines[0])

    def on_source_panel_given(self, event: SourcePanel.Given) -> None:
        self._read(event.given)

    def on_page_wanted(self, event: Page.Wanted) -> None:
        self.action_page(self._pages.index(event.page))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "save_verdicts":
            return self._adapting.corpus is not None
        return action != "cancel" or self._reading.running or self._adapting.running or bool(self._waiting)

    def action_cancel(self) -> None:
        self._reading.cancel()
        self._adapting.cancel()
        self._waiting = None
        self._panel.say("Cancelled. Nothing has changed.")
        self.refresh_bindings()

    def action_page(self, position: int) -> None:
        self.position = position
        self._arrange()
        self._pages[position].catch_up()
        self.enter()

    def action_turn(self) -> None:
        self.action_page((self.position + 1) % len(PAGES))

    def action_open(self) -> None:
        prompt = "One message a line; a chat log; or a CSV, xlsx or JSON file with a column of texts."
        dialog = PickFile("Open logs", self.state.path.parent, prompt)
        self.app.push_screen(dialog, lambda path: self._read(path) if path else None)

    def action_save_verdicts(self) -> None:
        from fewshot_tui.screens.transfer.verdicts_dialog import VerdictsDialog

        if corpus := self._adapting.corpus:
            self.app.push_screen(VerdictsDialog(self.state, self._source or corpus.reading.texts, self._column))
        else:
            self.notify("Give a corpus first: paste it, or press Ctrl+L")

    def _read(self, source: Given, adapt: bool = True, column: str | None = None) -> None:
        self._adapting.cancel()
        if (predictor := self.state.predictor) is None:
            self._waiting = source, adapt, column
            self._panel.say(self.state.fit_error or "Waiting for the classifier…", bad=bool(self.state.fit_error))
            return

        def read(progress: Progress) -> Corpus | WhichColumn:
            try:
                return Corpus.open(source, predictor, progress, column)
            except WhichColumn as question:
                return question

        def done(corpus: Corpus | WhichColumn) -> None:
            if isinstance(corpus, WhichColumn):
                self._ask_for_column(source, corpus.names)
                return
            self._source, self._column = source, column
            self._panel.finish()
            self._hand_out(corpus, source if isinstance(source, Path) else None)
            if adapt:
                self._adapting.action_adapt()
            if self.display and not self._panel.field.value:
                self.enter()
            self.state_changed(Change.SCORES)  # the model may have changed meanwhile

        def failed(message: str) -> None:
            self._panel.say(message, bad=True)
            self.refresh_bindings()

        self._waiting = None
        self._panel.report(f"Reading {_name(source)}", 0, 0)
        self._reading.start(read, done, failed)
        self._arrange()
        self.refresh_bindings()

    def _ask_for_column(self, source: Given, names: Sequence[str]) -> None:
        self._panel.say("")
        self._arrange()
        self.refresh_bindings()
        names = [name.strip() for name in names]
        choices = [
            Choice(name, name if name and names.count(name) == 1 and not name.isdecimal() else str(at), f"column {at}")
            for at, name in enumerate(names, 1)
        ]
        dialog = Pick("Which column holds the messages?", choices)
        self.app.push_screen(dialog, lambda column: self._read(source, column=column) if column else None)

    def _hand_out(self, corpus: Corpus | None, file: Path | None) -> None:
        for page in self._pages:
            page.take(corpus, file)
        self._arrange()

    def _arrange(self) -> None:
        corpus = self._adapting.corpus
        for position, page in enumerate(self._pages):
            page.display = position == self.position
        self._panel.display = self.position == 0 or corpus is None or self._reading.running
        name = _name(self._source) if self._source else "Retained by the adaptation"
        remark = plain(f"{name}: {corpus.description}" if corpus else "", "$muted")
        self._choices.show([plain(f"{at + 1} {page.TITLE}") for at, page in enumerate(PAGES)], self.position, remark)
