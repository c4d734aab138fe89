"""The figures, each beside its meaning as far as there is room."""

from collections.abc import Iterator, Sequence

from textual.content import Content

from engine.classifier.verdict import DecisionRule
from engine.evaluation.figures import Figure, overall_figures, percent, threshold_figures, verdict_figures
from engine.evaluation.metrics import Outcomes
from fewshot_tui.widgets.bars import bar
from fewshot_tui.widgets.panel import View
from fewshot_tui.widgets.text import cell, plain

NAME_WIDTH, VALUE_WIDTH, MEANING_WIDTH, VERDICT_WIDTH = 10, 7, 39, 14
LEADING = "Accuracy", "EER", "FRR", "FAR"
VERDICT_STYLES = "$success", "$error", "$warning", "$muted", "$primary"


class Figures(View):
    DEFAULT_CSS = "Figures { margin: 0 1; text-wrap: nowrap; }"
    outcomes: Outcomes | None = None
    message = ""
    """Shown while there are no outcomes."""

    def render(self) -> Content:
        outcomes, predictor = self.outcomes, self.state.predictor
        if outcomes is None or predictor is None:
            return Content("\n").join(plain(self.message, "$muted").wrap(max(1, self.size.width)))
        rule = predictor.rule
        verdicts = list(self._verdicts(outcomes, rule))
        figures = [*overall_figures(outcomes), *threshold_figures(outcomes, rule)]
        figures.sort(key=lambda figure: LEADING.index(figure.name) if figure.name in LEADING else len(LEADING))
        return Content("\n").join([*verdicts, *self._figures(figures, self.size.height - len(verdicts))])

    def _verdicts(self, outcomes: Outcomes, rule: DecisionRule) -> Iterator[Content]:
        room = self.size.width - VERDICT_WIDTH - VALUE_WIDTH - 12
        setting = "Always answers" if rule.policy == "always_answer" else f"At {rule.threshold:.2f}"
        setting += " auto" * (self.state.automatic and rule.policy != "always_answer")
        heads = cell("In domain", room + VALUE_WIDTH - 2, "bold $primary"), ("Out of domain", "bold $accent")
        yield Content.assemble(cell(setting, VERDICT_WIDTH + 1, "bold $warning"), *heads)
        for (name, inside, outside, _), style in zip(verdict_figures(outcomes, rule), VERDICT_STYLES, strict=True):
            share = percent(inside).rjust(VALUE_WIDTH), "bold"
            out_of_domain = ("" if outside is None else percent(outside)).rjust(11), "bold"
            yield Content.assemble(cell(name, VERDICT_WIDTH), share, " ", bar(inside or 0, room, style), out_of_domain)

    def _figures(self, figures: Sequence[Figure], height: int) -> list[Content]:
        """A line each for as many as leave room for the rest, which share lines and go without their meanings."""
        for count in range(len(figures), -1, -1):
            lines = [*map(self._line, figures[:count]), *self._packed(figures[count:])]
            if len(lines) <= height:
                break
        return [Content()] * (len(lines) < height) + lines

    def _line(self, figure: Figure) -> Content:
        room = self.size.width - NAME_WIDTH - VALUE_WIDTH - 1
        meaning = figure.meaning if room >= MEANING_WIDTH else figure.brief
        value = percent(figure.value).rjust(VALUE_WIDTH), "bold"
        return Content.assemble(cell(figure.name, NAME_WIDTH), value, " ", cell(meaning, room, "$muted"))

    def _packed(self, figures: Sequence[Figure]) -> list[Content]:
        lines: list[Content] = []
        for figure in figures:
            part = Content.assemble(f"{figure.name} ", (percent(figure.value), "bold"))
            if lines and lines[-1].cell_length + 2 + part.cell_length <= self.size.width:
                lines[-1] += Content("  ") + part
            else:
                lines.append(part)
        return lines
