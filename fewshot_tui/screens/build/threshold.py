"""The threshold as a slider, with what it would keep and reject."""

from functools import partial
from typing import TYPE_CHECKING

from textual import events
from textual.binding import Binding
from textual.content import Content

from engine.progress import Progress
from engine.project.edits import set_policy
from engine.project.project import Policy
from fewshot_tui.job import Job
from fewshot_tui.screens.dialogs.pick import Choice, Pick
from fewshot_tui.state import Change
from fewshot_tui.widgets.panel import Panel
from fewshot_tui.widgets.text import plain

if TYPE_CHECKING:
    from engine.classifier.verdict import DecisionRule
    from engine.evaluation.metrics import Outcomes

LABEL_WIDTH = len(" 0.50 ↺ auto")
POLICIES: dict[Policy, tuple[str, str]] = {
    "ask": ("asks when unsure", "offers up to three intents"),
    "never_ask": ("never asks", "answers or rejects"),
    "always_answer": ("always answers", "for labels that cover every text"),
}


class ThresholdPanel(Panel, can_focus=True):
    TITLE = "Threshold"
    ALLOW_SELECT = False
    BINDINGS = [
        Binding("right", "screen.nudge(0.01)", "move", key_display="←→"),
        Binding("left", "screen.nudge(-0.01)", show=False),
        Binding("shift+right", "screen.nudge(0.1)", "by 0.1", key_display="shift+←→"),
        Binding("shift+left", "screen.nudge(-0.1)", show=False),
        Binding("a", "screen.automatic", "automatic"),
        Binding("v", "policy", "verdicts", tooltip="Choose whether to ask when unsure, never ask, or always answer"),
    ]

    def __init__(self) -> None:
        super().__init__(title=self.TITLE)
        self._effect: Outcomes | None = None
        self._policy = ""
        self._measuring = Job(self, patient=True)

    def state_changed(self, change: Change) -> None:
        project, predictor = self.state.fitted, self.state.predictor
        if Change.SCORES in change and project and predictor:

            def measure(progress: Progress) -> "Outcomes":
                from engine.evaluation.threshold_effect import threshold_outcomes

                return threshold_outcomes(project, predictor, progress)

            self._measuring.start(measure, self._show)
        elif Change.PROJECT in change and not self.state.is_fitted:
            self._measuring.cancel()  # it would take the cores from the fit
        if Change.THRESHOLD in change:
            self.refresh()
            if self._policy != self.state.project.policy:
                self._policy = self.state.project.policy
                self.retitle(self.TITLE, POLICIES[self._policy][0])

    def action_policy(self) -> None:
        def picked(policy: Policy | None) -> None:
            if policy:
                self.state.edit(f"choose that it {POLICIES[policy][0]}", partial(set_policy, policy=policy))

        choices = [Choice(name.capitalize(), policy, hint) for policy, (name, hint) in POLICIES.items()]
        self.app.push_screen(Pick("The classifier…", choices), picked)

    def _show(self, effect: "Outcomes") -> None:
        self._effect = effect
        self.refresh()

    @property
    def _last_cell(self) -> int:
        return max(1, self.size.width - LABEL_WIDTH - 1)

    def render(self) -> Content:
        predictor = self.state.predictor
        if not predictor:
            return plain("Waits for the model.", "$muted")
        if self.state.project.policy == "always_answer":
            return plain("Every text gets its top intent, but for blank text and counter-examples.", "$muted")
        last = self._last_cell
        at = round(predictor.threshold * last)
        track = ["─"] * (last + 1)
        floor = min(at, round(predictor.rule.floor * last))
        track[:at] = "━" * floor + "░" * (at - floor)
        automatic = round(predictor.auto_threshold * last)
        track[automatic] = "┿" if automatic < at else "┼"
        return Content.assemble(
            ("".join(track[:at]), "$warning 60%"),
            ("●", "$warning"),
            ("".join(track[at + 1 :]), "$faint"),
            (f" {predictor.threshold:.2f} ", "bold"),
            ("auto", "$muted") if self.state.automatic else ("↺ auto", "$primary"),
            "\n",
            plain(self._estimate(predictor.rule), "$muted"),
        )

    def _estimate(self, rule: "DecisionRule") -> str:
        if not self._effect:
            return ""
        shares = self._effect.verdict_shares(rule)
        generic = f"off-topic: {shares.ood_rejected or 0:.0%} rejected"
        if shares.asked is None:
            return generic
        own = f"{shares.answered_right:.0%} right" + f", {shares.asked:.0%} asked" * (rule.policy == "ask")
        wordings = (
            f"held-out examples: {own} · {generic}",
            f"yours: {own} · {generic}",
            f"{own} · {generic}",
            f"{own} · {generic.replace(' rejected', ' out')}",
        )
        return next((line for line in wordings if len(line) <= self.size.width), wordings[-1])

    def on_mouse_down(self, event: events.MouseDown) -> None:
        offset = event.get_content_offset(self)
        if event.y == self.outer_size.height - 1 or self.state.project.policy == "always_answer":
            self.action_policy()
        elif offset is None or offset.y:
            return
        elif offset.x <= self._last_cell:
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
