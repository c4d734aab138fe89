"""An import into a project file: all of it is saved, or none."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from engine.errors import InputError
from engine.formats.content import Content
from engine.formats.merging import merge
from engine.formats.report import Report, model_note
from engine.formats.sync.plan import remember_import
from engine.paths import real_path
from engine.project.project import Project
from engine.project.store import ProjectStore


def _reference(model: str, project: Path) -> str:
    """A folder is given from the working folder, and a project names it from its own."""
    from engine.models.lookup import find_model, model_reference

    reference, home = model_reference(find_model(model)), real_path(project).parent
    inside = Path(reference).is_relative_to(home)
    return f"./{Path(reference).relative_to(home).as_posix()}" if inside else reference


def import_into(
    path: Path,
    contents: Sequence[Content],
    model: str | None = None,
    *,
    as_tests: bool = False,
    dry_run: bool = False,
    suit_model: Callable[[Project, Project], Project] = lambda before, after: after,
) -> Report:
    """Merge into the project at `path`, or create it. Without a `model`, `suit_model` may choose one for the result."""
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".yml", ".yaml", ".txt", ".zip"):
        raise InputError(f"{path}: a project is a .toml file; name one after --into, and convert with `fewshot export`")
    reference = model and _reference(model, path)
    reports: list[Report] = []

    def edit(project: Project) -> Project:
        report = merge(project, contents, as_tests=as_tests)
        merged = replace(report.project, model=reference) if reference else suit_model(project, report.project)
        note = model_note(project, merged) if not reference else ""
        reports.append(replace(report, project=merged, changed=merged != project, note=note))
        return merged

    store = ProjectStore.open(path) if as_tests or os.path.lexists(path) else None
    if dry_run:
        edit(store.project if store else Project())
        return reports[-1]
    if store:
        store.apply("import", edit)
    else:
        store = ProjectStore.create(path, edit(Project()), [Path(content.name) for content in contents])
    remember_import(path, store.project, contents[-1])
    return reports[-1]
