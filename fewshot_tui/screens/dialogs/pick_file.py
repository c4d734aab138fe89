"""A dialog that picks a file."""

import os
from pathlib import Path

from textual.binding import Binding

from engine.paths import real_path, typed_text
from engine.text import fold
from fewshot_tui.screens.dialogs.pick import Choice, Pick


def working_folder() -> Path:
    """The home folder stands in for one that was deleted while the app was open."""
    try:
        return Path.cwd()
    except FileNotFoundError:
        return Path.home()


class PickFile(Pick[Path]):
    """Type a path, or walk the folders. `suffixes` limits the files listed; any file can still be typed."""

    BINDINGS = [Binding("tab", "complete", "complete", priority=True)]

    def __init__(self, title: str, folder: Path, prompt: str = "", *, suffixes: tuple[str, ...] = ()) -> None:
        super().__init__(title, (), prompt, "Type a name or a path")
        self._folder = real_path(folder)
        self._suffixes = suffixes
        self.rows.empty = "No such file or folder."

    def matching(self, typed: str) -> list[Choice[Path]]:
        head, start = os.path.split(typed_text(typed))
        folder = self._folder / head
        try:
            entries = [(entry.name, entry.is_dir()) for entry in os.scandir(folder)]
        except (OSError, ValueError):
            return []
        wanted = fold(start)
        found = [
            (name != start, not fold(name).startswith(wanted), is_folder, fold(name), name)
            for name, is_folder in entries
            if name == start or (wanted in fold(name) and self._is_listed(name, is_folder, start))
        ]
        choices = [
            Choice(name + os.sep * is_folder, folder / name, "folder" * is_folder)
            for _, _, is_folder, _, name in sorted(found)
        ]
        if "..".startswith(start):
            choices.append(Choice(f"..{os.sep}", real_path(folder).parent, "the folder above"))
        return choices

    def _is_listed(self, name: str, is_folder: bool, start: str) -> bool:
        hidden = name.startswith(".") and not start.startswith(".")
        return not hidden and (is_folder or not self._suffixes or name.lower().endswith(self._suffixes))

    def chosen(self, value: Path) -> None:
        if os.path.isdir(value):  # noqa: PTH112 (Path.is_dir raises where access is denied)
            self._type(value, os.sep)
        else:
            self.answer(value)

    def action_complete(self) -> None:
        if choice := self.rows.current:
            self._type(choice.value, os.sep * choice.name.endswith(os.sep))

    def _type(self, path: Path, end: str) -> None:
        shown = path.relative_to(self._folder) if path.is_relative_to(self._folder) else path
        self.field.put("" if shown == Path() else str(shown).rstrip(os.sep) + end)
