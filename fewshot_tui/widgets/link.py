"""A line of text that does something when clicked."""

from collections.abc import Callable

from textual.widgets import Static


class Link(Static):
    ALLOW_SELECT = False
    DEFAULT_CSS = """
    Link { height: 1; padding: 0 1; color: $muted; text-wrap: nowrap; text-overflow: ellipsis; }
    Link:hover { color: $primary; }
    """

    def __init__(self, text: str, clicked: Callable[[], object], id: str | None = None) -> None:
        super().__init__(text, markup=False, id=id)
        self._clicked = clicked

    def on_click(self) -> None:
        self._clicked()
