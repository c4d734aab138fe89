"""The footer: the keys of the focused panel, each of which can be clicked."""

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget

_KEY_NAMES = {
    "escape": "esc",
    "delete": "del",
    "pageup": "pgup",
    "pagedown": "pgdn",
    "slash": "/",
    "question_mark": "?",
}
_KEY_NAMES |= {"left": "←", "right": "→", "up": "↑", "down": "↓"}
_GAP = 2


def key_name(binding: Binding) -> str:
    key = binding.key.split(",")[0]
    return binding.key_display or _KEY_NAMES.get(key, key.replace("ctrl+", "^"))


class KeyBar(Widget):
    """Textual's `Footer` mounts a widget for each key at each change of focus, and runs off a narrow screen."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "KeyBar { dock: bottom; height: 1; padding: 0 1; background: $surface; text-wrap: nowrap; }"

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def _placed(self) -> list[tuple[int, Content, str]]:
        """The column, label and key of as many bindings as fit. Help and quit always do."""
        own: dict[str, Binding] = {}
        general: dict[str, Binding] = {}
        for node, binding, enabled, _ in self.screen.active_bindings.values():
            if binding.show and enabled and binding.description:
                (general if node is self.app else own).setdefault(binding.action, binding)
        own = dict(sorted(own.items(), key=lambda item: (item[1].key != "enter", item[1].key == "escape")))
        general = dict(sorted(general.items(), key=lambda item: (item[1].key != "f1", item[1].key)))
        labels = {
            binding.key: Content.assemble((key_name(binding), "bold $primary"), f" {binding.description}")
            for binding in (*own.values(), *general.values())
        }
        room, kept = self.size.width + _GAP, set()
        for key in sorted(labels, key=lambda key: key not in ("f1", "ctrl+q")):
            if labels[key].cell_length + _GAP <= room:
                room -= labels[key].cell_length + _GAP
                kept.add(key)
        placed, column = [], 0
        for group in (own, general):
            for key in (binding.key for binding in group.values() if binding.key in kept):
                placed.append((column, labels[key], key))
                column += labels[key].cell_length + _GAP
            column += room
        return placed

    def render(self) -> Content:
        line = Content()
        for column, label, _ in self._placed():
            line = line.pad_right(column - line.cell_length) + label
        return line

    def on_click(self, event: events.Click) -> None:
        for column, label, key in self._placed():
            if 0 <= event.x - self.gutter.left - column < label.cell_length:
                self.app.simulate_key(key)
