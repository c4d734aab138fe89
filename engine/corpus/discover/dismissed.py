"""The candidates that the user has dismissed, kept beside the project as some lines of each."""

import json
from collections.abc import Iterable
from pathlib import Path

from engine.corpus.discover.discovery import Candidate
from engine.errors import InputError
from engine.files import Sources
from engine.project.project import Project
from engine.project.sidecar import delete_sidecars, sidecar_file, write_sidecar

KEPT_LINES = 20


def dismissed_file(path: Path) -> Path:
    """`path` is the project's, here and below."""
    return sidecar_file(path, "dismissed")


def read_dismissed(path: Path, project: Project) -> list[list[str]]:
    file = dismissed_file(path)
    try:
        record = json.loads(file.read_bytes())
        groups = [list(map(str, lines)) for lines in record["candidates"] if lines]
        return groups if record["project"] == project.id else []
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{file}: the dismissed candidates cannot be read; delete this file to see them all") from None


def dismiss(path: Path, project: Project, candidates: Iterable[Candidate], sources: Sources) -> None:
    groups = [*read_dismissed(path, project), *(candidate.lines[:KEPT_LINES] for candidate in candidates)]
    write_sidecar(dismissed_file(path), json.dumps({"project": project.id, "candidates": groups}).encode(), sources)


def restore_dismissed(path: Path) -> None:
    delete_sidecars(dismissed_file(path))
