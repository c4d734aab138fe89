"""Writing files and folders so that a crash leaves the old state or the new one."""

import glob
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def _beside(path: Path) -> Path:
    return path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")


def drafts_of(path: Path) -> list[Path]:
    """What a process that was killed while it wrote this file has left beside it."""
    path = path.resolve()
    return list(path.parent.glob(f".{glob.escape(path.name)}.{'[0-9a-f]' * 8}.tmp"))


def write_atomically(path: Path, data: bytes) -> None:
    """Replace the file, keeping its permissions and any symbolic link to it."""
    path = path.resolve()
    draft = _beside(path)
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a draft folder that takes the name `path`, absent or empty till then, once the block has succeeded."""
    path = path.resolve()
    draft = _beside(path)
    draft.mkdir(parents=True)
    try:
        yield draft
        draft.replace(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
