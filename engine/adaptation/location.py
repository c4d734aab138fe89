"""Where a project's adaptation lives."""

from pathlib import Path

FOLDER = ".fewshot"
"""It holds a .gitignore that ignores all of it, since an adaptation retains lines of the corpus."""


def adaptation_file(project: Path) -> Path:
    return project.parent / FOLDER / f"{project.name}.adaptation"
