"""The threshold as a slider, with what it would keep and reject."""

from typing import TYPE_CHECKING

from textual import events
from textual.binding import Binding
from textual.content import Content

from engine.progress import Progress
from fewshot_tui.job import Job
from fewshot_tui.state import Change
from fewshot_tui.widgets.panel import Panel
from fewshot_tui.widgets.text import plain

if TYPE_CHECKING:
    from engine.evaluation.threshold_effect import ThresholdEffect

LABEL_WIDTH = len(" 0.50 ↺ auto")


class ThresholdPanel(Panel, can_focus=True):
    ALLOW_SELECT = False
    BINDINGS = [
        Binding("right", "screen.nudge(0.01)", "move", key_display="←→"),
        Binding("left", "screen.nudge(-0.01)", show=False),
        Binding("shift+right", "screen.nudge(0.1)", "by 0.1", key_display="shift+←→"),
        Binding("shift+left", "screen.nudge(-0.1)", show=False),
        Binding("a", "screen.automatic", "automatic"),
    ]

    def __init__(self) -> None:
        super().__init__(title="Threshold")
        self._effect: ThresholdEffect | None = None
        self._measuring = Job(self, patient=True)

    def state_changed(self, change: Change) -> None:
        project, predictor = self.state.fitted, self.state.predictor
        if Change.SCORES in change and project and predictor:

            def measure(progress: Progress) -> "ThresholdEffect":
                from engine.evaluation.threshold_effect import ThresholdEffect

                return ThresholdEffect.of(project, predictor, progress)

            self._measuring.start(measure, self._show)
        if Change.THRESHOLD in change:
            self.refresh()

    def _show(self, effect: "ThresholdEffect") -> None:
        self._effect = effect
        self.refresh()

    @property
    def _last_cell(self) -> int:
        return max(1, self.size.width - LABEL_WIDTH - 1)

    def render(self) -> Content:
        predictor = self.state.predictor
        if not predictor:
            return plain("Waits for the model.", "$muted")
        last = self._last_cell
        at = round(predictor.threshold * last)
        track = ["─"] * (last + 1)
        track[:at] = "━" * at
        automatic = round(predictor.auto_threshold * last)
        track[automatic] = "┿" if automatic < at else "┼"
        return Content.assemble(
            ("".join(track[:at]), "$warning 60%"),
            ("●", "$warning"),
            ("".join(track[at + 1 :]), "$faint"),
            (f" {predictor.threshold:.2f} ", "bold"),
            ("auto", "$muted") if self.state.automatic else ("↺ auto", "$primary"),
            "\n",
            plain(self._estimate(predictor.threshold), "$muted"),
        )

    def _estimate(self, threshold: float) -> str:
        if not self._effect:
            return ""
        kept, rejected = self._effect.kept(threshold), self._effect.rejected(threshold)
        if kept is None:
            return f"rejects {rejected:.0%} of generic text"
        wordings = (
            f"keeps {kept:.0%} of held-out examples · rejects {rejected:.0%} of generic text",
            f"keeps {kept:.0%} of yours · rejects {rejected:.0%} of generic text",
            f"keeps {kept:.0%} yours · rejects {rejected:.0%} generic",
        )
        return next((line for line in wordings if len(line) <= self.size.width), wordings[-1])

    def on_mouse_down(self, event: events.MouseDown) -> None:
        offset = event.get_content_offset(self)
        if offset is None or offset.y:
            return
        if offset.x <= self._last_cell:
            self.capture_mouse()
            self._slide(event)
        else:
            self.state.set_threshold(None)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self:
            self._slide(event)

    def on_mouse_up(self) -> None:
        self.release_mouse()

    def _slide(self, event: events.MouseEvent) -> None:
        if self.state.predictor:
            self.state.set_threshold(round(event.get_content_offset_capture(self).x / self._last_cell, 2))
