"""Where what belongs to a project, but not in git, is kept."""

import os
from contextlib import suppress
from pathlib import Path

from engine.drafts import remove_abandoned_drafts
from engine.files import Sources, write_atomically
from engine.paths import real_path

FOLDER = ".fewshot"


def sidecar_file(project: Path, kind: str) -> Path:
    project = real_path(project) if project.is_symlink() else project
    return project.parent / FOLDER / f"{project.name}.{kind}"


def has_sidecar_files(project: Path) -> bool:
    return any(os.path.lexists(sidecar_file(project, kind)) for kind in ("adaptation", "dismissed", "sync"))


def write_sidecar(file: Path, data: bytes, sources: Sources) -> None:
    """No more readable than the sources. Git ignores all of the folder, since it holds lines of users' logs."""
    file.parent.mkdir(exist_ok=True)
    if not (ignore := file.with_name(".gitignore")).exists():
        write_atomically(ignore, b"*\n")
    write_atomically(file, data, sources)


def delete_sidecars(*files: Path) -> None:
    """With the drafts that a killed process left of them, and the folder if it then holds nothing."""
    for file in files:
        remove_abandoned_drafts(file)
        if file.exists():
            file.unlink(missing_ok=True)
    folder = files[0].parent
    with suppress(OSError):
        if [each.name for each in folder.iterdir()] == [".gitignore"]:
            (folder / ".gitignore").unlink()
            folder.rmdir()
