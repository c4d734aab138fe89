"""The probe's text: the field that it is typed in, and the lines of a long one around the passage that decides."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.highlighter import Highlighter
from rich.text import Text
from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget

from engine.text import printable
from fewshot_tui.widgets.field import Field

if TYPE_CHECKING:
    from engine.classifier.explain import WordEffect
    from engine.classifier.prediction import Prediction

LINE_BREAK = "↵"
"""Stands for one in the field, since quoted threads and signatures are told by their lines."""


def one_line(text: str) -> str:
    return printable(LINE_BREAK.join(text.strip().replace("\t", " ").splitlines()))


def deciding_spans(prediction: "Prediction") -> list[tuple[int, int]]:
    """Where the requests stand. Empty if the whole text decides."""
    passages = [request.text for request in prediction.requests] or [prediction.passage]
    starts = ((prediction.text.find(passage), passage) for passage in passages if passage != prediction.text)
    return [(start, start + len(passage)) for start, passage in starts]


class WordMarks(Highlighter):
    """Underlines the words that carried the score, strikes out those that sank it, and dims all but the requests."""

    text = ""
    effects: Sequence["WordEffect"] = ()
    prediction: "Prediction | None" = None

    def __init__(self, field: Field) -> None:
        self._field = field

    def standing(self, text: str) -> list["WordEffect"]:
        """A mark outlives the next keystroke if its word does, so that typing does not make it flicker."""
        return [word for word in self.effects if text[: word.end] == self.text[: word.end]]

    def highlight(self, text: Text) -> None:
        theme = self._field.app.current_theme
        typed = text.plain.replace(LINE_BREAK, "\n")
        if self.prediction and (spans := deciding_spans(self.prediction)) and self.prediction.text == typed:
            text.stylize("dim")
            for span in spans:
                text.stylize("not dim bold", *span)
        for word in self.standing(typed):
            style = f"underline {theme.success}" if word.effect > 0 else f"strike {theme.error}"
            text.stylize(style, word.start, word.end)


class ProbeField(Field):
    BINDINGS = [
        Binding("enter", "submit", "keep"),
        Binding("pageup", "screen.nudge(0.01)", "threshold", key_display="pgup/pgdn"),
    ]

    def __init__(self, placeholder: str, id: str) -> None:
        super().__init__(placeholder=placeholder, id=id)
        self.marks = self.highlighter = WordMarks(self)
        self._last_width = 0
        """Behind another tab the field has no size, and an edit there scores the probe again."""

    def on_resize(self) -> None:
        self._last_width = self.size.width or self._last_width

    @property
    def text(self) -> str:
        return self.value.replace(LINE_BREAK, "\n")

    @property
    def overflows(self) -> bool:
        return LINE_BREAK in self.value or cell_len(self.value) >= self._last_width

    def put(self, text: str) -> None:
        super().put(one_line(text))

    def paste(self, text: str) -> None:
        super().paste(one_line(text))

    async def action_submit(self) -> None:
        """The verdict stays in view, and the next letter starts a new probe."""
        self.post_message(self.Submitted(self, self.value))
        self.select_all()


class MessageView(Widget):
    """Shown only for a text that the field can't show whole."""

    _prediction: "Prediction | None" = None

    def show(self, prediction: "Prediction | None") -> None:
        self._prediction = prediction
        if self.display != bool(prediction):
            self.display = bool(prediction)
        self.refresh()

    def render(self) -> Content:
        if not self._prediction:
            return Content()
        (width, height), text, spans = self.size, self._prediction.text, deciding_spans(self._prediction)
        room = (width - 6) * height
        first, last = (spans[0][0], spans[-1][1]) if spans else (0, 0)
        start = max(0, min(first - max(0, room - (last - first)) // 2, len(text) - room))
        start = start and min(first, text.find(" ", start) + 1 or start)
        shown = Content("…" * bool(start) + text[start : start + 2 * room].replace("\n", LINE_BREAK))
        offset = bool(start) - start
        for begin, end in spans:
            shown = shown.stylize("bold underline $foreground", begin + offset, end + offset)
        lines = shown.wrap(width)
        return Content("\n").join(line.rstrip() for line in lines[:height])
