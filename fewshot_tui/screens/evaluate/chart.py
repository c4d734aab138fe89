"""The scores of in-domain and out-of-domain text, the two error curves, and the threshold across them."""

import numpy as np
from textual import events
from textual.content import Content

from engine.evaluation.metrics import Outcomes, share_below
from engine.vectors import Floats
from fewshot_tui.screens.evaluate import plots
from fewshot_tui.screens.evaluate.plots import BLANK, Grid
from fewshot_tui.widgets.panel import View

INSIDE, OUTSIDE, WRONG, LINE = "$primary", "$accent", "$error", "$warning"
SMALLEST = 8, 7
_CAPTION_STYLES = {f"bold {INSIDE}", f"bold {OUTSIDE}", "$muted"}


class Chart(View):
    """A click or a drag moves the threshold."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "Chart { margin: 0 1; text-wrap: nowrap; }"
    outcomes: Outcomes | None = None

    def render(self) -> Content:
        (width, height), outcomes, predictor = self.size, self.outcomes, self.state.predictor
        if outcomes is None or predictor is None or width < SMALLEST[0] or height < SMALLEST[1]:
            return Content()
        rule = predictor.rule
        threshold = rule.threshold_of(None)
        floor, at = plots.column_of(rule.floor, width), plots.column_of(threshold, width)
        bars = max(1, (height - 2) // 4)
        inside, outside = outcomes.in_scores, outcomes.out_scores
        accepted = outcomes.accepted(rule)
        lost, let_in = int(np.sum(outcomes.in_domain & ~accepted)), int(np.sum(~outcomes.in_domain & accepted))
        grid = [
            _caption(width, "In domain", INSIDE, lost, len(inside), "under"),
            *plots.histogram(inside, width, bars, [WRONG] * floor + [LINE] * (at - floor) + [INSIDE] * (width - at)),
            _caption(width, "Out of domain", OUTSIDE, let_in, len(outside), "over"),
            *plots.histogram(outside, width, bars, [OUTSIDE] * floor + [LINE] * (at - floor) + [WRONG] * (width - at)),
            *_error_curves(inside, outside, width, height - 2 * bars - 3),
        ]
        for row in grid:
            if row[at][1] not in _CAPTION_STYLES:
                row[at] = "┃", LINE
        return plots.to_content([*grid, _axis(width, floor, threshold, outcomes.eer_threshold)])

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self.capture_mouse()
        self._drag(event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self:
            self._drag(event)

    def on_mouse_up(self) -> None:
        self.release_mouse()

    def _drag(self, event: events.MouseEvent) -> None:
        if self.outcomes is not None:
            self.state.set_threshold(round((event.x + 0.5) / self.size.width, 2))


def _caption(width: int, title: str, style: str, wrong: int, total: int, verdict: str) -> list[plots.Cell]:
    row = [BLANK] * width
    count = f"{wrong:,} of {total:,} {verdict}" if width >= 40 else f"{wrong:,} {verdict}"
    plots.write(row, width, count if total else "no rows", "$muted")
    plots.write(row, 0, title, f"bold {style}")
    return row


def _error_curves(inside: Floats, outside: Floats, width: int, height: int) -> Grid:
    """From 0 to 100%. The names have a line of their own where there is room, and otherwise lie over the corners."""
    thresholds = (np.arange(2 * width) + 0.5) / (2 * width)
    lines = [(1 - share_below(outside, thresholds), OUTSIDE)] if len(outside) else []
    lines += [(share_below(inside, thresholds), INSIDE)] if len(inside) else []
    roomy = height > 4
    grid = [[BLANK] * width] * roomy + plots.curves(lines, width, height - roomy)
    plots.write(grid[0], 0, "FAR falls" if roomy else "FAR", f"bold {OUTSIDE}")
    plots.write(grid[0], width, "FRR rises" if roomy else "FRR", f"bold {INSIDE}")
    return grid


def _axis(width: int, floor: int, threshold: float, equal_error: float | None) -> list[plots.Cell]:
    row = [("─", "$faint")] * width
    plots.write(row, 0, "0 ", "$muted")
    plots.write(row, width, " 1", "$muted")
    at = plots.column_of(threshold, width)
    row[floor:at] = [("░", LINE)] * (at - floor)
    meet = None if equal_error is None else plots.column_of(equal_error, width)
    clear = [start for start in range(floor + 1, at - 3) if meet not in range(start, start + 3)]
    if clear:
        plots.write(row, clear[0], "ask", LINE)
    # The number goes on the side where it does not hide the equal-error mark.
    left = at + 7 > width or (meet is not None and meet > at >= 6)
    if meet is not None:
        row[meet] = "◆", "$foreground"
    plots.write(row, at - 6 if left else at + 1, f" {threshold:.2f} ", f"bold {LINE}")
    row[at] = "◆" if meet == at else "┸", LINE
    return row
