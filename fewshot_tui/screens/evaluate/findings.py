"""The panel that shows one list at a time."""

from typing import Any

from textual.app import ComposeResult
from textual.content import Content

from engine.evaluation.evaluation import Evaluation
from fewshot_tui.screens.evaluate.choices import Choices
from fewshot_tui.screens.evaluate.listing import Listing
from fewshot_tui.screens.evaluate.problems import ProblemList
from fewshot_tui.screens.evaluate.results import IntentList, MistakeList, PairList
from fewshot_tui.screens.evaluate.tests import SavedTests
from fewshot_tui.widgets.panel import Panel

LISTS: tuple[type[Listing[Any]], ...] = (ProblemList, MistakeList, PairList, IntentList, SavedTests)


class Findings(Panel):
    def __init__(self) -> None:
        super().__init__(title="What do I fix next?")
        self.position = 0
        self._choices = Choices(self.choose)
        self._lists = [kind(lambda listing: self.choose(LISTS.index(type(listing)))) for kind in LISTS]
        self._evaluation: Evaluation | None = None
        for listing in self._lists[1:]:
            listing.display = False

    def compose(self) -> ComposeResult:
        yield self._choices
        yield from self._lists

    def choose(self, position: int) -> None:
        self.position = position % len(LISTS)
        chosen = self._lists[self.position]
        for listing in self._lists:
            listing.display = listing is chosen
        self.screen.set_focus(chosen.rows)
        self.update(self._evaluation)

    def update(self, evaluation: Evaluation | None) -> None:
        self._evaluation = evaluation
        for listing in self._lists:
            listing.update(evaluation)
        labels = [Content.assemble(f"{listing.TITLE} ", listing.badge()) for listing in self._lists]
        self._choices.show(labels, self.position)
