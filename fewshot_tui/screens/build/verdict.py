"""The probe's verdict, with a bar for each of the top intents."""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING

from rich.cells import cell_len
from textual.content import Content

from engine.text import tidy
from fewshot_tui.state import Change
from fewshot_tui.widgets.bars import bar, progress_line
from fewshot_tui.widgets.panel import View
from fewshot_tui.widgets.text import cell, plain, quoted, spread

if TYPE_CHECKING:
    from engine.classifier.explain import WordEffect
    from engine.classifier.prediction import Prediction

NOTABLE_EFFECT = 0.03
ROOMY_HEIGHT = 10


STYLES = {"answer": "$success", "ask": "$warning", "reject": "$error"}
MARKS = {"answer": "✔", "ask": "?", "reject": "✘"}


def outcome(prediction: "Prediction") -> str:
    if prediction.verdict == "ask":
        return "ask: " + " or ".join(prediction.options)
    return prediction.intent or ("refused" if prediction.refused else "out of domain")


def headline(prediction: "Prediction") -> Content:
    verdict = prediction.verdict
    return plain(f" {MARKS[verdict]} {outcome(prediction)} ", f"bold $background on {STYLES[verdict]}")


def reason(prediction: "Prediction", width: int) -> Content:
    gap = abs(prediction.score - prediction.threshold)
    by = f"{gap:.2f}" if gap >= 0.005 else "a hair"
    if prediction.may_refuse:
        return plain(f"the text may say no to {prediction.may_refuse}")
    if prediction.refused:
        return plain(f"the text says no to {', '.join(prediction.refused)}")
    if prediction.verdict == "reject":
        return plain(f"closest: {prediction.best}").truncate(width - 17, ellipsis=True) + f", missed by {by}"
    if prediction.verdict == "ask":
        return plain("too close to call" if prediction.intent else f"short of the threshold by {by}")
    return plain("always answers" if prediction.rule.policy == "always_answer" else f"clears the threshold by {by}")


def notable(effects: Sequence["WordEffect"]) -> list["WordEffect"]:
    """The effects that matter beside the strongest one, strongest first."""
    floor = max([NOTABLE_EFFECT, *(abs(word.effect) / 5 for word in effects)])
    return sorted((word for word in effects if abs(word.effect) >= floor), key=lambda word: -abs(word.effect))


class VerdictView(View):
    """Its height is fixed, so that a keystroke redraws it without laying out the screen."""

    prediction: "Prediction | None" = None
    words: Sequence[tuple[str, float]] = ()

    def state_changed(self, change: Change) -> None:
        if not self.prediction:
            self.refresh()

    def render(self) -> Content:
        width = self.size.width
        state = self.state
        if state.fit_error:
            return Content.assemble(plain(state.fit_error, "$error"), "\nYou can go on editing. F5 switches the model.")
        if self.prediction and self.prediction.best is not None:
            return Content("\n").join(line.truncate(width, ellipsis=True) for line in self._lines(self.prediction))
        if not state.predictor:
            return progress_line(*state.progress, width) if state.progress else plain("Loading the model…", "$muted")
        return self._advice()

    def _advice(self) -> Content:
        project = self.state.project
        if not project.intents:
            steps = (("Ctrl+N", "adds your first intent"), ("Ctrl+O", "imports examples from a file"))
            lines = (Content.assemble("\n", (key, "bold $primary"), " ", what) for key, what in steps)
            return Content.assemble("There are no intents yet, so every text is out of domain.\n", *lines)
        advice = plain("Each key you type is scored at once.", "$muted")
        sample = next(chain((test for test in project.tests if test.label), project.rows()), None)
        if sample is None:
            return advice
        return Content.assemble(advice, "\n\n", plain(f"Try {quoted(sample.text, 60)}, then something off topic."))

    def _lines(self, prediction: "Prediction") -> list[Content]:
        width, height = self.size
        gap = [Content()] * (height >= ROOMY_HEIGHT)
        title = headline(prediction).truncate(width - 5, ellipsis=True)
        score = plain(f"{prediction.score:.2f}", "bold")
        head = [spread(title, score, width), reason(prediction, width).stylize("$muted"), *gap]
        scores, leading = dict(prediction.ranking), prediction.options or (prediction.best,)
        if len(prediction.requests) > 1:
            head = [*self._requests(prediction, height - len(gap) - 3), *gap]
            scores |= {request.intent: request.score for request in prediction.requests}
            leading = tuple(request.intent for request in prediction.requests)
        room = max(1, height - len(head) - len(gap) - 1)
        refused = [(name, scores.pop(name, 0.0)) for name in prediction.refused[: room - 1]]
        ranking = sorted(scores.items(), key=lambda item: -item[1])[: room - len(refused)] + refused
        # By the longest name of all, so that the threshold's mark stands still while the ranking changes.
        longest = max((intent.name for intent in self.state.project.intents), key=cell_len, default="")
        name_width = min(width * 2 // 5, plain(longest).cell_length)
        rule, top = prediction.rule, STYLES[prediction.verdict]
        bars = [
            Content.assemble(
                cell(name, name_width, "strike" if name in prediction.refused else "bold" * (name in leading)) + " ",
                bar(
                    score,
                    width - name_width - 6,
                    top if name in leading else "$primary 55%",
                    rule.threshold_of(name),
                    rule.floor,
                ),
                f" {score:.2f}",
            )
            for name, score in ranking
        ]
        return [*head, *bars, *gap, self._why(prediction)]

    def _requests(self, prediction: "Prediction", most: int) -> list[Content]:
        width, requests = self.size.width, prediction.requests
        shown = requests if len(requests) <= most else requests[: most - 1]
        name_width = min(width * 2 // 5, max(plain(request.intent).cell_length for request in shown))
        lines = [
            Content.assemble(
                Content.assemble(" ✔ ", cell(intent, name_width), " ").stylize("bold $background on $success"),
                " ",
                cell(tidy(text), width - name_width - 10),
                (f" {score:.2f}", "bold"),
            )
            for intent, score, text in shown
        ]
        return lines + [plain(f"and {len(requests) - len(shown)} more", "$muted")] * (len(shown) < len(requests))

    def _why(self, prediction: "Prediction") -> Content:
        effects = () if prediction.refused and prediction.verdict == "reject" else self.words
        carried = [word for word, effect in effects if effect > 0][:3]
        sank = [word for word, effect in effects if effect < 0][:2]
        mended = [f"{typed} as {read}" for typed, read in prediction.corrections]
        parts = [
            Content.assemble((f"{verb} ", "$muted"), plain(", ".join(words), style))
            for verb, words, style in (
                ("read", mended, "$warning"),
                ("carried by", carried, "$success"),
                ("lowered by", sank, "$error"),
            )
            if words
        ]
        return plain(" · ", "$muted").join(parts)
