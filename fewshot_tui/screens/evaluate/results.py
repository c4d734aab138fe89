"""The lists that break the figures down: by text, by pair of intents and by intent."""

from collections.abc import Sequence

from textual.binding import Binding
from textual.content import Content

from engine.evaluation.evaluation import Case, Confusion
from engine.evaluation.metrics import IntentFigures
from engine.project.project import Row
from engine.text import counted
from fewshot_tui.screens.evaluate.listing import Listing, case_account, case_line
from fewshot_tui.widgets.bars import bar
from fewshot_tui.widgets.text import cell, plain, quoted, spread

NOTHING_YET = "There is nothing to measure yet."
VISIT = Binding("enter", "visit", "show", priority=True)


class MistakeList(Listing[Case]):
    TITLE = "Mistakes"
    BINDINGS = [VISIT]

    def entries(self) -> tuple[Sequence[Case], str]:
        if not self.evaluation:
            return (), NOTHING_YET
        return self.evaluation.mistakes(self.threshold), "No mistakes at this threshold."

    def draw(self, item: Case, width: int) -> Content:
        return case_line(item, self.threshold, width)

    def describe(self, item: Case) -> Content:
        return case_account(item, self.threshold)

    async def visit(self, item: Case) -> None:
        await self.visit_case(item)


class PairList(Listing[Confusion]):
    TITLE = "Confused"
    BINDINGS = [VISIT]

    def entries(self) -> tuple[Sequence[Confusion], str]:
        return (self.evaluation.confusions, "No intent is taken for another.") if self.evaluation else ((), NOTHING_YET)

    def draw(self, item: Confusion, width: int) -> Content:
        arrow = " → " if item.forward == len(item.cases) else " ↔ "
        share = len(item.cases) / len(self.rows.items[0].cases)
        size = Content.assemble(f"{len(item.cases):,} ", cell("━" * round(share * (width // 5)), width // 5, "$error"))
        return spread(Content.assemble(plain(item.intent), (arrow, "$muted"), plain(item.other)), size, width)

    def describe(self, item: Confusion) -> Content:
        back = len(item.cases) - item.forward
        counts = f"{item.other} takes {counted(item.forward, 'text')} from {item.intent}"
        texts = ", ".join(quoted(case.text, 60) for case in item.cases[:4])
        return plain(f"{counts}{f', and loses {back:,} to it' if back else ''}: ") + plain(texts, "$foreground")

    async def visit(self, item: Confusion) -> None:
        await self.visit_case(item.cases[0])


class IntentList(Listing[IntentFigures]):
    TITLE = "Intents"
    BINDINGS = [VISIT]

    def entries(self) -> tuple[Sequence[IntentFigures], str]:
        figures = self.evaluation.outcomes.per_intent(self.threshold) if self.evaluation else []
        return sorted(figures, key=lambda each: each.f1), NOTHING_YET

    def draw(self, item: IntentFigures, width: int) -> Content:
        shares = ("precision", item.precision), ("recall", item.recall), ("F1", item.f1)
        cells = [part for name, share in shares for part in ((f"  {name} ", "$muted"), f"{share:4.0%}")]
        return spread(item.intent, Content.assemble(*cells, " ", bar(item.f1, width // 6)), width)

    def describe(self, item: IntentFigures) -> Content:
        return plain(
            f"Precision: {item.precision:.0%} of the texts given {item.intent} belong to it. "
            f"Recall: {item.recall:.0%} of its {counted(item.support, 'text')} are given it."
        )

    async def visit(self, item: IntentFigures) -> None:
        await self.main.show_example(Row("", item.intent))
