"""The files beside a project that hold lines of a corpus."""

from pathlib import Path

from engine.project.sidecar import sidecar_file


def adaptation_file(project: Path) -> Path:
    return sidecar_file(project, "adaptation")


def rebuilt_file(project: Path) -> Path:
    """The same adaptation, rebuilt for another model. The original is left alone, for when the user switches back."""
    return sidecar_file(project, "adaptation.rebuilt")


def owner_file(project: Path) -> Path:
    """The project that the adaptation belongs to, as it was last seen."""
    return sidecar_file(project, "adaptation.owner")


def version(file: Path) -> tuple[int, ...] | None:
    """Changes whenever the file does. None while there is no such file."""
    try:
        status = file.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_ino, status.st_ctime_ns, status.st_size
