"""The panel that shows one list at a time."""

from typing import Any

from textual.app import ComposeResult
from textual.content import Content

from engine.evaluation.assessment import Request
from engine.evaluation.evaluation import Evaluation
from fewshot_tui.screens.evaluate.choices import Choices
from fewshot_tui.screens.evaluate.lists.cases import MistakeList
from fewshot_tui.screens.evaluate.lists.changes import ChangeList
from fewshot_tui.screens.evaluate.lists.listing import Listing
from fewshot_tui.screens.evaluate.lists.problems import ProblemList
from fewshot_tui.screens.evaluate.lists.results import IntentList, Matrix, PairList
from fewshot_tui.screens.evaluate.lists.tests import SavedTests
from fewshot_tui.widgets.panel import Panel
from fewshot_tui.widgets.text import key_hints

LISTS: tuple[type[Listing[Any]], ...] = (ProblemList, MistakeList, PairList, IntentList, SavedTests, Matrix, ChangeList)


class Findings(Panel):
    DEFAULT_CSS = "Findings { link-style: none; link-color: $muted; }"

    def __init__(self) -> None:
        super().__init__(title="What do I fix next?")
        self.position = 0
        self._subtitle = ""
        self._choices = Choices(self.choose)
        self._lists = [kind(lambda listing: self.choose(LISTS.index(type(listing)))) for kind in LISTS]
        self._evaluation: Evaluation | None = None
        for listing in self._lists[1:]:
            listing.display = False

    def compose(self) -> ComposeResult:
        yield self._choices
        yield from self._lists

    @property
    def listing(self) -> Listing[Any]:
        return self._lists[self.position]

    def choose(self, position: int) -> None:
        self.position = position % len(LISTS)
        for listing in self._lists:
            listing.display = listing is self.listing
        self.listing.rows.focus_rows()
        self.update(self._evaluation)

    def measure_on(self, request: Request) -> None:
        self.query_one(ChangeList).request = request

    def update(self, evaluation: Evaluation | None) -> None:
        self._evaluation = evaluation
        for listing in self._lists:
            listing.update(evaluation)
        self.on_resize()

    def on_resize(self) -> None:
        """Where room is short, the lists of figures go without their counts, and the hints without marking all."""
        narrow = self.size.width < 96
        labels = [
            Content.assemble(listing.TITLE, "" if narrow and not listing.HINTS else listing.badge())
            for listing in self._lists
        ]
        self._choices.show(labels, self.position)
        edits = self.listing.HINTS if self.listing.rows.items else ()
        hints = [*edits, *[("ctrl+a", "mark all")] * (bool(edits) and not narrow)]
        subtitle = key_hints(*hints, ("slash", "filter"), ("z", "full" if narrow else "full screen"))
        if subtitle.plain != self._subtitle:
            self._subtitle, self.border_subtitle = subtitle.plain, subtitle
