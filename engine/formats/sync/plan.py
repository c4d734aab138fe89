"""A sync: worked out in full without writing anything, and then written so that it can stop at any point.

Each file is replaced whole, each step moves one side towards the result, and the common state moves last. So after a
failure or a kill, the next sync finds what is left to do.
"""

import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from engine.errors import InputError
from engine.files import is_read_only, new_file
from engine.formats.content import Content, is_marker
from engine.formats.platforms.rasa.markup import keeps_its_name, retrieval_group
from engine.formats.platforms.rasa.nlu import READER
from engine.formats.sync import project_edits
from engine.formats.sync.changes import OTHER, SIDES, Examples, Side
from engine.formats.sync.common_state import CommonState, load_state, save_state, state_file
from engine.formats.sync.folder import RasaFolder, examples_in, has_domain, markup_in
from engine.formats.sync.merge import Choose, Conflict, Merge
from engine.formats.sync.nlu_edits import FileEdit, NluEditor
from engine.formats.sync.report import SyncReport, describe
from engine.paths import real_path
from engine.project.project import Project, Row
from engine.project.store import ProjectStore
from engine.text import quoted, tidy

MANY_DELETIONS = 10
_NOT_YAML = re.compile("[\x00-\x1f\x7f-\x9f\ufffe\uffff]")


@dataclass(frozen=True)
class SyncPlan:
    path: Path
    folder: RasaFolder
    before: Project
    after: Project
    file_edits: list[FileEdit]
    common: CommonState | None
    """What to go on from if the writing stops. None for a first sync."""
    common_after: CommonState
    report: SyncReport

    def begin(self) -> None:
        """The first of three steps. The second is to save `edit` to the project."""
        with _explained():
            for edit in self.file_edits:
                _check_unchanged(edit.path, edit.before)
                if is_read_only(edit.path):
                    raise InputError(f"{edit.path}: read-only, so nothing was changed; make it writable")
            if self.common and self.report.changed:
                save_state(self.path, self.after.id, self.folder.path, self.common)

    def edit(self, project: Project) -> Project:
        if project != self.before:
            raise InputError(f"{self.path}: has changed since the sync was worked out; sync again")
        return self.after

    def finish(self) -> None:
        with _explained():
            written = {edit.path: edit.before for edit in self.file_edits}
            additions = [(edit.path, edit.grown) for edit in self.file_edits] if len(self.file_edits) > 1 else []
            for path, data in (*additions, *((edit.path, edit.after.data) for edit in self.file_edits)):
                if data != written[path]:
                    self._write(path, data, written[path])
                    written[path] = data
            if self.report.changed or self.common != self.common_after:
                save_state(self.path, self.after.id, self.folder.path, self.common_after)

    def _write(self, path: Path, data: bytes, expected: bytes | None) -> None:
        path.parent.mkdir(exist_ok=True)
        with new_file(path, [self.path] if expected is None else (), lambda: _check_unchanged(path, expected)) as file:
            file.write(data)


def plan_sync(path: Path, project: Project, folder: RasaFolder, choose: Choose = lambda conflict: None) -> SyncPlan:
    stored = load_state(path, project.id, folder.path)
    common = stored or CommonState()
    sides: dict[Side, Examples] = {"project": project_edits.examples_of(project), "rasa": examples_in(folder.files)}
    _check_related(common, sides, path, folder.path, choose)
    merge = Merge(common, sides, markup_in(folder.files), _refusal(project, sides["rasa"]), choose)

    editor = NluEditor(folder.path, folder.files, merge.renames)
    file_edits = editor.edits(merge.changes["rasa"])
    files = {file.path: file for file in folder.files} | {edit.path: edit.after for edit in file_edits}
    files_after = [files[each] for each in sorted(files, key=Path.as_posix)]
    declared = {name: file.content for file in (*files_after, *folder.files) for name in file.content.intents}
    after = project_edits.updated(project, merge, declared)

    sides_after: dict[Side, Examples] = {"project": project_edits.examples_of(after), "rasa": examples_in(files_after)}
    copied = {
        side: list(dict.fromkeys(common.copied[side] + [row.text for row in chain(*merge.changes[side]) if row]))
        for side in SIDES
    }
    edited = {edit.path: edit.after.data for edit in file_edits}
    report = describe(merge, folder, stored, sides, sides_after, edited, editor.lost_annotations)
    unmarked = {intent.name for intent in project.intents if not intent.retrieval}
    marked = [intent.name for intent in after.intents if intent.retrieval and intent.name in unmarked]
    report = replace(report, lost_tests=len(project.tests) - len(after.tests), marked=marked)
    common_after = merge.common_state(sides_after, markup_in(files_after))
    return SyncPlan(
        path, folder, project, after, file_edits, stored and replace(stored, copied=copied), common_after, report
    )


def sync(path: Path, folder: Path, prefer: Side | None = None, *, dry_run: bool = False) -> SyncReport:
    """The project is made if it is absent. `prefer` wins every conflict."""
    if path.suffix.lower() != ".toml" and not path.is_file():
        raise InputError(f"{path}: a project is a .toml file; name it first, and then the Rasa folder")
    store = ProjectStore.open(path) if path.exists() else None
    project = store.project if store else Project(id=secrets.token_hex(8))  # so that it inherits no common state
    plan = plan_sync(path, project, RasaFolder(folder), lambda conflict: prefer)
    if not dry_run:
        plan.begin()
        if store:
            store.apply("sync", plan.edit)
        else:
            ProjectStore.create(path, plan.after, [file.path for file in plan.folder.files])
        plan.finish()
    return plan.report


def remember_import(path: Path, project: Project, content: Content) -> None:
    """An import that leaves the project with a Rasa bot's examples, and no others, counts as their first sync.

    Without that, the first sync would bring back whatever was deleted in between.
    """
    if content.format != READER.title:
        return
    source = real_path(Path(content.name))
    folder = next(filter(has_domain, (source, *source.parents[:3])), source)  # as from data/nlu/faq.yml
    with suppress(InputError):  # no Rasa folder, or one that a sync would refuse too
        plan = plan_sync(path, project, RasaFolder(folder))
        report = plan.report
        if plan.common is None and not (report.changed or report.conflicts or report.not_synced):
            plan.finish()


def _refusal(project: Project, rasa: Examples) -> Callable[[Row], str | None]:
    groups = {retrieval_group(name) for name in rasa if name} - {None}
    reasons = {}
    for intent in project.intents:
        if (name := tidy(intent.name)) in rasa:
            continue
        if is_marker(name):
            reasons[name] = f"the name {quoted(name)} means out of domain in Rasa; rename the intent"
        elif not keeps_its_name(intent) and retrieval_group(name) not in groups:
            remedy = "rename it" + ", or give it `retrieval = true` in the project" * bool(retrieval_group(name))
            reasons[name] = f"in Rasa, the / in {quoted(name)} marks a retrieval intent; {remedy}"

    def refusal(row: Row) -> str | None:
        if _NOT_YAML.search(row.text):
            return "a list of examples cannot hold control characters; remove them"
        return reasons.get(row.label or "")

    return refusal


def _check_related(common: CommonState, sides: dict[Side, Examples], path: Path, folder: Path, choose: Choose) -> None:
    """A side that has lost nine tenths of its examples was more likely replaced, or emptied by mistake, than edited."""
    before = set(chain(*common.examples["rasa"].values()))
    gone = {side: before.difference(chain(*sides[side].values())) for side in SIDES}
    for side, place in zip(SIDES, (path, folder), strict=True):
        lost = len(gone[side] - gone[OTHER[side]])
        if lost >= max(MANY_DELETIONS, 0.9 * len(before)) and choose(Conflict("side", side, "", "")) != side:
            raise InputError(
                f"{place}: lacks {lost:,} of the {len(before):,} examples of the last sync, so nothing was changed; "
                f"restore it, sync with --prefer {side} to delete them, or delete {state_file(path)} to start afresh"
            )


def _check_unchanged(path: Path, expected: bytes | None) -> None:
    if (path.read_bytes() if path.exists() else None) != expected:
        raise InputError(f"{path}: has changed since the sync was worked out; nothing is lost, so sync again")


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"{Path(error.filename).parent if error.filename else 'not written'}: {error.strerror}"
        raise InputError(f"{cause}; nothing is lost, so mend that and sync again") from None
