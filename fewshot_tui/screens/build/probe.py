"""The probe: a text that is scored as it is typed."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static

from engine.progress import Progress
from engine.project.project import Project, Row
from engine.text import tidy
from fewshot_tui.job import Job
from fewshot_tui.screens.build.history import History
from fewshot_tui.screens.build.probe_field import MessageView, ProbeField, one_line
from fewshot_tui.screens.build.teach import teach
from fewshot_tui.screens.build.verdict import VerdictView, notable
from fewshot_tui.state import Change
from fewshot_tui.widgets.bars import thin_bar
from fewshot_tui.widgets.panel import Panel
from fewshot_tui.widgets.rows import RowList
from fewshot_tui.widgets.text import cell, plain

if TYPE_CHECKING:
    from engine.classifier.explain import Neighbour, WordEffect
    from engine.classifier.prediction import Prediction
    from engine.classifier.predictor import Predictor
    from engine.models.model import Model
    from engine.vectors import Vectors


EXPLAINED_AT_ONCE = 100
"""In characters. Leaving out each word of a longer text would take the cores from the next key."""


class _Encoded:
    """The vectors of the last probe's passages. A keystroke changes few of them."""

    def __init__(self) -> None:
        self._known: dict[tuple[Model, str], Vectors] = {}

    def encode(self, model: "Model", texts: Sequence[str]) -> "Vectors":
        import numpy as np

        fresh = [text for text in texts if (model, text) not in self._known]
        known = self._known | {(model, text): vector for text, vector in zip(fresh, model.encode(fresh), strict=True)}
        self._known = {(model, text): known[model, text] for text in texts}
        return np.array([known[model, text] for text in texts])

    def predict(self, text: str, predictor: "Predictor", _: Progress) -> "Prediction":
        return predictor.verdicts(predictor.read([text], partial(self.encode, predictor.model)))[0]


def _nearest(passage: str, project: Project, predictor: "Predictor", _: Progress) -> list["Neighbour"]:
    from engine.classifier.explain import nearest_examples

    return nearest_examples(project, predictor.model, predictor.read([passage]))


def _explain(prediction: "Prediction", predictor: "Predictor", _: Progress) -> list["WordEffect"]:
    from engine.classifier.explain import word_effects

    return notable(word_effects(predictor, prediction.text, prediction.passage))


def _draw_neighbour(neighbour: "Neighbour", width: int) -> Content:
    """Where room is short the bar goes, since the number says the same."""
    label_width = min(max(width // 4, 13), 24)
    bar = Content(" ") + thin_bar(neighbour.similarity, 8, "$secondary") if width >= 50 else Content()
    return Content.assemble(
        cell(neighbour.text, width - label_width - bar.cell_length - 5),
        cell(f" {neighbour.label or 'out of domain'}", label_width, "$muted"),
        bar,
        f" {neighbour.similarity:.2f}",
    )


class ProbePanel(Panel):
    TITLE = "Probe"
    BINDINGS = [
        Binding("ctrl+g", "teach", "teach", tooltip="Teach the probe: as an example, a counter-example or a test"),
        Binding("up", "recall(1)", show=False, tooltip="Bring back an earlier probe"),
        Binding("down", "recall(-1)", show=False),
        Binding("escape", "clear", show=False, tooltip="Clear the probe"),
    ]

    def __init__(self) -> None:
        super().__init__(title=self.TITLE)
        self.field = ProbeField(placeholder="Type what a user might say", id="probe")
        self.verdict = VerdictView()
        self.history = History()
        self.nearest: RowList[Neighbour] = RowList(_draw_neighbour, one_click=True, quiet=True, id="nearest")
        self.nearest.can_focus = False
        self._nearest_heading = Static("Nearest examples", classes="heading")
        self._notes = Static(id="notes")
        self._marks, self._message, self._encoded = self.field.marks, MessageView(id="message"), _Encoded()
        self._scoring, self._searching, self._explaining = Job(self), Job(self), Job(self)
        self._explaining_later = Job(self, patient=True)

    def compose(self) -> ComposeResult:
        yield self.field
        yield self._message
        yield self._notes
        yield self.verdict
        yield self._nearest_heading
        yield self.nearest
        yield self.history

    def state_changed(self, change: Change) -> None:
        if Change.PROJECT in change:
            self._nearest_heading.display = self.nearest.display = any(self.state.project.rows())
        if Change.SCORES in change:
            self._score()
        elif Change.THRESHOLD in change:
            self._show_verdict(self.verdict.prediction)

    def on_input_changed(self) -> None:
        self._score()

    def on_input_submitted(self) -> None:
        self.history.keep(self.field.text)

    async def on_row_list_selected(self, event: RowList.Selected) -> None:
        await self.main.show_example(Row(event.item.text, event.item.label))

    def _score(self) -> None:
        """The verdict comes first. The slower explanations follow, and never hold up the next verdict."""
        text, project, predictor = self.field.text, self.state.fitted, self.state.predictor
        self._explaining_later.cancel()
        if not (project and predictor and tidy(text)):
            for job in (self._scoring, self._searching, self._explaining):
                job.cancel()
            self._show_verdict(None)
            self._show_nearest([])
            self._show_words("", [])
            return

        def scored(prediction: "Prediction") -> None:
            self._name_words()
            self._show_verdict(prediction)
            self.call_after_refresh(search, prediction)

        def search(prediction: "Prediction") -> None:
            if self.verdict.prediction:
                work = partial(_nearest, prediction.passage, project, predictor)
                self._searching.start(work, partial(searched, prediction), interrupt=False)

        def searched(prediction: "Prediction", nearest: list["Neighbour"]) -> None:
            self._show_nearest(nearest)
            if text == self.field.text:
                job = self._explaining_later if len(text) > EXPLAINED_AT_ONCE else self._explaining
                job.start(partial(_explain, prediction, predictor), partial(self._show_words, text))

        self._scoring.start(partial(self._encoded.predict, text, predictor), scored, interrupt=False)

    def _show_nearest(self, nearest: list["Neighbour"]) -> None:
        self.nearest.show(nearest)
        self.nearest.can_focus = bool(nearest)

    def _show_verdict(self, prediction: "Prediction | None") -> None:
        predictor = self.state.predictor
        prediction = self.verdict.prediction = prediction.under(predictor.rule) if prediction and predictor else None
        self.verdict.refresh()
        self._marks.prediction = prediction
        self.field.refresh()
        self._message.show(prediction if prediction and self.field.overflows else None)
        notes = " ".join(prediction.notes) if prediction else ""
        notes += " F7 switches." * ("English" in notes)
        if notes or self._notes.display:
            self._notes.display = bool(notes)
            self._notes.update(plain(notes))

    def _show_words(self, text: str, effects: list["WordEffect"]) -> None:
        self._marks.text, self._marks.effects = text, effects
        self._name_words()
        self.field.refresh()
        self.verdict.refresh()

    def _name_words(self) -> None:
        text = self.field.text
        self.verdict.words = [(text[word.start : word.end], word.effect) for word in self._marks.standing(text)]

    def action_teach(self) -> None:
        if text := tidy(self.field.text):
            self.history.keep(self.field.text)
            self.field.select_all()
            teach(self, text, self.verdict.prediction)
        else:
            self.notify("Type a probe first.")

    def action_recall(self, step: int) -> None:
        texts = [one_line(text) for text in self.history.rows.items]
        at = texts.index(self.field.value) if self.field.value in texts else -1
        if 0 <= at + step < len(texts):
            self.field.put(texts[at + step])

    def action_clear(self) -> None:
        if self.screen.focused is self.field:
            self.field.clear()
        self.screen.set_focus(self.field)
