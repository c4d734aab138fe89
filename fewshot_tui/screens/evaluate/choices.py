"""A line of choices, one of which is on."""

from collections.abc import Callable, Sequence

from textual import events
from textual.content import Content
from textual.widget import Widget

from fewshot_tui.widgets.text import cell


class Choices(Widget):
    """`clicked` takes the position of the choice. The remark fills the rest of the line."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "Choices { height: 1; text-wrap: nowrap; }"

    def __init__(self, clicked: Callable[[int], object]) -> None:
        super().__init__()
        self._clicked = clicked
        self._labels: list[Content] = []
        self._remark = Content()

    def show(self, labels: Sequence[Content], chosen: int, remark: Content | None = None) -> None:
        padded = [Content.assemble(" ", label, " ") for label in labels]
        padded[chosen] = Content.styled(padded[chosen].plain, "bold $primary on $panel underline")
        self._labels, self._remark = padded, remark or Content()
        self.refresh()

    def render(self) -> Content:
        return cell(Content.assemble(*self._labels, "  ", self._remark), self.size.width)

    def on_click(self, event: events.Click) -> None:
        column = 0
        for position, label in enumerate(self._labels):
            if column <= event.x < column + label.cell_length:
                self._clicked(position)
            column += label.cell_length
