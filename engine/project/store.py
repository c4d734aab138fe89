"""An open project: each edit is saved at once, can be undone, and starts from what is on disk."""

import errno
import secrets
import stat
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from engine.errors import InputError
from engine.files import PRIVATE, Sources, is_read_only, new_file
from engine.project.document.document import Document
from engine.project.file import decode, parse_project, read_bytes
from engine.project.limits import MAX_FILE_BYTES, check_size
from engine.project.lock import locked
from engine.project.project import Project
from engine.project.replay import Conflict, replay
from engine.project.sidecar import has_sidecar_files

UNDO_DEPTH = 200


class _Step(NamedTuple):
    description: str
    before: Document
    after: Document


class _ChangedOnDisk(Exception):
    """An editor, which takes no lock, has saved the file since it was read."""


class ProjectStore:
    """Thread-safe. Whatever raises `InputError` has left the file as it was, and `project` at its last good state."""

    def __init__(self, path: Path, document: Document, data: bytes) -> None:
        self.path = path
        self._document = document
        self._data = data
        self._broken: tuple[bytes, str] | None = None
        self._done: deque[_Step] = deque(maxlen=UNDO_DEPTH)
        self._undone: deque[_Step] = deque()
        self._mutex = threading.RLock()
        self._private = False
        self._note_mode()

    @classmethod
    def open(cls, path: Path) -> "ProjectStore":
        data = read_bytes(path)
        return cls(path, _parse(data, path), data)

    @classmethod
    def create(cls, path: Path, project: Project, sources: Sources = ()) -> "ProjectStore":
        """The file is no more readable than the `sources` that the project was imported from."""
        if not project.id and has_sidecar_files(path):
            project = replace(project, id=secrets.token_hex(8))  # An earlier project of this name left them.
        document = Document.new(check_size(project))
        store = cls(path, document, b"")
        with store._saving():
            if path.exists() or not store._write(document, sources):
                raise InputError(f"{path}: already exists; open it, or choose another name")
        return store

    @property
    def project(self) -> Project:
        return self._document.project

    def refresh(self) -> bool:
        """Reload if the file has changed, and say whether the project has. Raises for as long as the file is broken."""
        with self._mutex:
            data = read_bytes(self.path)
            self._note_mode()
            if data == self._data:
                return False
            if not data.strip():
                raise InputError(f"{self.path}: is now empty; restore it, or delete it and the next edit rewrites it")
            if self._broken and self._broken[0] == data:
                raise InputError(self._broken[1])
            try:
                document = _parse(data, self.path)
            except InputError as error:
                self._broken = data, str(error)
                raise
            changed = document.project != self.project
            self._document, self._data, self._broken = document, data, None
            return changed

    def apply(self, description: str, edit: Callable[[Project], Project]) -> None:
        """`edit` runs again if an editor saves the file meanwhile. One that changes nothing is not recorded."""
        with self._mutex:
            step = self._change(description, lambda now: now.changed_to(check_size(edit(now.project))))
            if step.before.project != step.after.project:
                self._done.append(step)
                self._undone.clear()

    def undo(self) -> str | None:
        """Take back the last edit, and none that others have made since. Returns its description."""
        return self._reverse(self._done, self._undone, "undone")

    def redo(self) -> str | None:
        return self._reverse(self._undone, self._done, "redone")

    def _reverse(self, source: deque[_Step], target: deque[_Step], verb: str) -> str | None:
        with self._mutex:
            if not source:
                return None
            description, before, after = source[-1]

            def back(now: Document) -> Document:
                if now == after:
                    return before
                return now.changed_to(check_size(replay(after.project, before.project, now.project)))

            try:
                target.append(self._change(description, back))
            except Conflict:
                source.pop()
                raise InputError(f"{description}: not {verb}, as that part was changed elsewhere since") from None
            source.pop()
            return description

    def _change(self, description: str, change: Callable[[Document], Document]) -> _Step:
        with self._saving():
            while True:
                if self.path.exists():
                    self.refresh()
                step = _Step(description, self._document, change(self._document))
                if step.after == step.before and self.path.exists():
                    return step
                # A file that has vanished is written again, no more readable than it was.
                if self._write(step.after, PRIVATE if self._private and not self.path.exists() else ()):
                    return step

    def _write(self, document: Document, sources: Sources) -> bool:
        """False, with nothing written, if the file is no longer what was last read."""
        data = document.to_bytes()
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"{self.path}: not saved: it would pass {MAX_FILE_BYTES // 10**6} MB; split the project")
        if is_read_only(self.path):
            raise InputError(f"{self.path}: not saved: the file is read-only; make it writable, or work on a copy")
        try:
            with new_file(self.path, sources, self._check_unchanged) as file:
                file.write(data)
        except _ChangedOnDisk:
            return False
        self._document, self._data = document, data
        self._note_mode()
        return True

    def _check_unchanged(self) -> None:
        """Reading takes a while, so the very last look is at the file's identity, size and time."""
        with suppress(FileNotFoundError):
            before = _stamp(self.path)
            if self.path.read_bytes() != self._data or _stamp(self.path) != before:
                raise _ChangedOnDisk

    def _note_mode(self) -> None:
        with suppress(OSError):
            self._private = not self.path.stat().st_mode & stat.S_IROTH

    @contextmanager
    def _saving(self) -> Iterator[None]:
        try:
            with locked(self.path):
                yield
        except OSError as error:
            raise InputError(f"{self.path}: not saved: {_explain(error)}") from None


def _parse(data: bytes, path: Path) -> Document:
    text = decode(data, path)
    return Document.of(text, parse_project(text, path))


def _stamp(path: Path) -> tuple[int, int, int]:
    found = path.stat()
    return found.st_ino, found.st_size, found.st_mtime_ns


def _explain(error: OSError) -> str:
    if isinstance(error, TimeoutError):
        return "another program is saving in this folder; let it finish, and try again"
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "the disk is full; free some space, and try again"
    if getattr(error, "winerror", None) in (5, 32):  # Windows's codes for a file that is held open
        return "another program holds it open, or its folder is read-only; close that program, and try again"
    if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
        return "its folder is read-only; make it writable, or work on a copy elsewhere"
    if error.errno == errno.ENOENT:
        return "its folder does not exist; create it, and try again"
    return f"{error.strerror or error}; mend that, and try again"
