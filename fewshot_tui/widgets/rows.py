"""A list that draws only the rows on screen, so its length costs nothing."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

from engine.text import fold
from fewshot_tui.widgets.text import cell

T = TypeVar("T")


def with_words(typed: str, items: Sequence[T], folded: Sequence[str]) -> list[T]:
    """The items whose folded texts have all the typed words, with an exact match first, and then the whole phrase."""
    wanted, found = fold(typed), list(zip(folded, items, strict=True))
    for word in wanted.split():
        found = [pair for pair in found if word in pair[0]]
    return [item for _, item in sorted(found, key=lambda pair: (pair[0] != wanted, wanted not in pair[0]))]


class RowList(ScrollView, Generic[T], can_focus=True, inherit_bindings=False):
    """One line for each item, drawn by `draw(item, width)`. `empty` says what to do when there are none.

    A `quiet` list shows its cursor only while it has the focus. `key` tells an item from the others when the list is
    shown again in another order, or with other figures.
    """

    ALLOW_SELECT = False
    COMPONENT_CLASSES = {"rows--cursor", "rows--empty"}
    DEFAULT_CSS = """
    RowList { height: 1fr; overflow: hidden auto; }
    RowList > .rows--cursor { background: $surface; }
    RowList:focus > .rows--cursor { background: $cursor-row; text-style: bold; }
    RowList > .rows--empty { color: $muted; }
    """
    BINDINGS = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home", "jump(0)", show=False),
        Binding("end", "jump(-1)", show=False),
        Binding("enter", "select", show=False),
    ]

    @dataclass
    class _ItemMessage(Message):
        rows: "RowList[Any]"
        item: Any

        @property
        def control(self) -> "RowList[Any]":
            return self.rows

    class Highlighted(_ItemMessage):
        """The user moved the cursor."""

    class Selected(_ItemMessage):
        """Enter or a double click; a single click in a list made with `one_click`."""

    def __init__(
        self,
        draw: Callable[[T, int], Content],
        empty: str = "",
        *,
        key: Callable[[T], Hashable] = lambda item: item,
        one_click: bool = False,
        quiet: bool = False,
        id: str | None = None,
    ) -> None:
        super().__init__(id=id)
        self.items: Sequence[T] = ()
        self.index = 0
        self.empty = empty
        self.key = key
        self._draw = draw
        self._one_click = one_click
        self._quiet = quiet

    @property
    def current(self) -> T | None:
        return self.items[self.index] if self.items else None

    def show(self, items: Sequence[T], index: int | None = None) -> None:
        """Replace the items. The cursor goes to `index`, or stays on its item, and on its line of the screen."""
        resized, before = len(items) != len(self.items), self.index
        place = self._place_among(items) if index is None else index
        self.items, self.index = items, max(0, min(len(items) - 1, place))
        self.refresh()
        if resized:
            self.virtual_size = Size(0, len(items))
        if index is not None:
            self.call_after_refresh(self._reveal)
        elif self.index != before:
            self.scroll_to(y=self.scroll_offset.y + self.index - before, animate=False, force=True, immediate=True)
            self.call_after_refresh(self._reveal)

    def _place_among(self, items: Sequence[T]) -> int:
        """Where the cursor's item is now. If it is gone, the place after the nearest item above it that is left."""
        if not self.items:
            return 0
        if self.index < len(items) and self.key(items[self.index]) == self.key(self.items[self.index]):
            return self.index
        places = {self.key(item): place for place, item in reversed(list(enumerate(items)))}
        for old in range(self.index, -1, -1):
            if (place := places.get(self.key(self.items[old]))) is not None:
                return place + (old != self.index)
        return 0

    def action_move(self, step: int) -> None:
        index = max(0, min(len(self.items) - 1, self.index + step))
        if index != self.index:
            self.index = index
            self._reveal()
            self.refresh()
            self.post_message(self.Highlighted(self, self.items[index]))

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(1, self.size.height - 1))

    def action_jump(self, index: int) -> None:
        self.action_move(index % max(1, len(self.items)) - self.index)

    def action_select(self) -> None:
        if self.items:
            self.post_message(self.Selected(self, self.items[self.index]))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and (index := offset.y + self.scroll_offset.y) < len(self.items):
            self.action_jump(index)
            if event.chain == (1 if self._one_click else 2):
                self.action_select()

    def on_resize(self) -> None:
        self._reveal()

    def _reveal(self) -> None:
        self.scroll_to_region(Region(0, self.index, 1, 1), animate=False, force=True, immediate=True, x_axis=False)

    def draw_item(self, item: T, width: int) -> Content:
        return self._draw(item, width)

    def render_line(self, y: int) -> Strip:
        width = self.scrollable_content_region.width
        index = y + self.scroll_offset.y
        style = self.visual_style
        if width > 2 and index < len(self.items):
            here = index == self.index and (self.has_focus or not self._quiet)
            pointer = ("▸", "$primary") if here else " "
            line = Content.assemble(pointer, cell(self.draw_item(self.items[index], width - 2), width - 2), " ")
            if here:
                style = self.get_visual_style("rows--cursor")
        elif width > 2 and not self.items and y < len(lines := Content(self.empty).wrap(width - 2)):
            line = cell(Content(" ") + lines[y], width)
            style = self.get_visual_style("rows--empty")
        else:
            return Strip.blank(width, style.rich_style)
        return Visual.to_strips(self, line, width, 1, style, pad=True)[0]
