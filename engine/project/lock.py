"""Keeping two processes from saving one project at the same moment, with no lock file beside it."""

import errno
import hashlib
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

PATIENCE_SECONDS = 15.0


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """The system lets go of the lock when its holder dies. Raises `TimeoutError` if a living one never does."""
    path = path.resolve()
    with ExitStack() as held:
        if not _lock_folder(path.parent, held):
            from filelock import FileLock

            name = hashlib.sha256(os.fsencode(path)).hexdigest()[:32]
            held.enter_context(FileLock(Path(tempfile.gettempdir(), f"fewshot-{name}.lock"), PATIENCE_SECONDS))
        yield


def _lock_folder(folder: Path, held: ExitStack) -> bool:
    """Lock the folder, since a save replaces the file. False where folders take no lock: Windows and NFS."""
    if sys.platform == "win32":
        return False
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    held.callback(os.close, handle)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.002)
        except OSError:
            return False
        else:
            return True
    raise TimeoutError(errno.ETIMEDOUT, "locked")
