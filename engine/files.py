"""Writing files and folders so that a crash leaves the old state or the new one, and a private text stays private.

`sources` are the files that the content is derived from. Whoever may not read one of them may not read the result.
"""

import os
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from engine.drafts import draft_beside
from engine.paths import real_path

Sources = Iterable[Path | None]

PRIVATE: Sources = (None,)
"""None is a source that has no permissions of its own, such as a pipe or a paste. Only the owner reads the result."""

RENAME_PATIENCE = 2.0 if sys.platform == "win32" else 0.0
"""Seconds. Windows refuses to replace what a reader holds open, be it the server or a virus scanner."""


def write_atomically(path: Path, data: bytes, sources: Sources = ()) -> None:
    with new_file(path, sources) as file:
        file.write(data)


@contextmanager
def new_file(path: Path, sources: Sources = (), check: Callable[[], object] | None = None) -> Iterator[BinaryIO]:
    """Yield a draft that replaces `path` once the block has succeeded, keeping its owner, mode and links to it.

    `check` is the last thing done before the rename, and stops it by raising.
    """
    path = _target(path)
    with draft_beside(path, lambda draft: draft.touch(exist_ok=False)) as draft:
        with draft.open("wb") as file:
            _inherit(path, draft)
            restrict(draft, sources)
            yield file
            if not file.closed:
                file.flush()
                os.fsync(file.fileno())
        _rename(draft, path, check)


@contextmanager
def new_folder(path: Path, sources: Sources = (), *, replace: bool = False) -> Iterator[Path]:
    """Yield a draft folder that takes the name `path` once the block has succeeded.

    Without `replace`, `path` must be absent or empty.
    """
    path, sources = _target(path), tuple(sources)
    path.parent.mkdir(parents=True, exist_ok=True)
    with draft_beside(path, Path.mkdir) as draft:
        _inherit(path, draft)
        restrict(draft, sources)
        yield draft
        for member in draft.rglob("*") if sources else ():
            restrict(member, sources)
        if replace and path.exists():
            _swap(draft, path)
            return
        with suppress(FileNotFoundError):
            path.rmdir()  # Windows renames nothing onto a folder, even an empty one.
        _rename(draft, path)


def is_read_only(path: Path) -> bool:
    """Replacing a file takes no permission on the file itself, so whoever replaces one must ask."""
    return path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222)


def restrict(path: Path, sources: Sources) -> None:
    """Take from the group, and from others, their rights to a file or folder if they may not read every source."""
    own = path.stat()
    mode = stat.S_IMODE(own.st_mode)
    for source in sources:
        mode &= ~_barred(source, own.st_gid)
    if mode != stat.S_IMODE(own.st_mode):
        with suppress(PermissionError):  # A FAT drive has no modes to set.
            path.chmod(mode)


def _barred(source: Path | None, group: int) -> int:
    try:
        found = source.stat() if source else None
    except OSError:
        found = None
    if found is None or not (stat.S_ISREG(found.st_mode) or stat.S_ISDIR(found.st_mode)):
        return stat.S_IRWXG | stat.S_IRWXO
    group_reads = found.st_mode & (stat.S_IRGRP if found.st_gid == group else stat.S_IROTH)
    return (0 if group_reads else stat.S_IRWXG) | (0 if found.st_mode & stat.S_IROTH else stat.S_IRWXO)


def _target(path: Path) -> Path:
    """Where the links lead. A loop of them raises."""
    with suppress(FileNotFoundError):
        path.stat()
    return real_path(path)


def _inherit(path: Path, draft: Path) -> None:
    try:
        old = path.stat()
    except FileNotFoundError:
        return
    mode = stat.S_IMODE(old.st_mode)
    if sys.platform != "win32":
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):  # Any member may set the group; only root, the owner.
            with suppress(OSError):
                os.chown(draft, owner, group)
        if draft.stat().st_gid != old.st_gid:  # Another group gets what others had, and no more.
            mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    with suppress(PermissionError):
        draft.chmod(mode)


def _swap(draft: Path, path: Path) -> None:
    with draft_beside(path, Path.mkdir) as retired:
        try:
            _rename(path, retired / "old")
            _rename(draft, path)
        finally:
            if not path.exists():
                _rename(retired / "old", path)


def _rename(source: Path, target: Path, check: Callable[[], object] | None = None) -> None:
    deadline = time.monotonic() + RENAME_PATIENCE
    while True:
        if check:
            check()
        try:
            source.replace(target)
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.02)
        else:
            return
