"""What every tab shares: the open project, its classifier, and the one way to change them."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from enum import Flag, auto
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from textual.app import App
from textual.signal import Signal
from textual.timer import Timer

from engine.corpus.adapt.location import adaptation_file, version
from engine.progress import Progress
from engine.project.edits import set_ask_band, set_threshold
from engine.project.project import Project
from engine.project.store import ProjectStore
from fewshot_tui.job import Job, explain

if TYPE_CHECKING:
    from engine.classifier.head.fit_head import FitCache
    from engine.classifier.predictor import Predictor
    from engine.models.model import Model

T = TypeVar("T")
THRESHOLD_REST = 0.4
"""Seconds that the threshold must rest before it is saved, so that one drag is one step to undo."""


class Change(Flag):
    PROJECT = auto()
    """Intents, examples, tests or the model. The scores follow a moment later."""
    SCORES = auto()
    """There is a new predictor, or none any more."""
    THRESHOLD = auto()
    STATUS = auto()
    """Saving, progress, failures or the problems."""


def _fit_inputs(project: Project) -> object:
    """The rest of a project changes no score."""
    intents = [(intent.name, intent.examples, intent.description) for intent in project.intents]
    return intents, project.out_of_domain, project.model, project.scoring, project.id


class Problems(NamedTuple):
    total: int = 0
    intents: frozenset[str] = frozenset()


class State:
    def __init__(self, app: App[Any], store: ProjectStore) -> None:
        self.changed: Signal[Change] = Signal(app, "changed")
        self.path = store.path
        self.project = store.project
        self.predictor: Predictor | None = None
        """Carries the threshold on screen. None until the first fit, and while there is a `fit_error`."""
        self.fitted: Project | None = None
        """The project that `predictor` was fitted on."""
        self.fit_error = ""
        self.file_error = ""
        self.progress: tuple[str, int, int] | None = None
        self.problems = Problems()
        self.unsaved = 0
        self._app = app
        self._store = store
        self._chosen = self.project.threshold
        self._resting: Timer | None = None
        self._fit = Job(app, self._show_progress)
        # One thread keeps the edits in order, and those still queued at exit are written before the process ends.
        self._disk = ThreadPoolExecutor(1, "save")
        self._caches: dict[Model, FitCache] = {}
        self._checking = False
        self._adaptation: object = None

    @property
    def threshold(self) -> float | None:
        return self.predictor.threshold if self.predictor else self._chosen

    @property
    def automatic(self) -> bool:
        return (self._chosen, self.project.ask_floor, self.project.ask_margin) == (None, None, None)

    @property
    def is_fitted(self) -> bool:
        """Whether the predictor knows of the last edit."""
        return self.fitted is not None and _fit_inputs(self.fitted) == _fit_inputs(self.project)

    @property
    def saved(self) -> bool:
        return not self.unsaved and not self._resting

    def edit(
        self,
        description: str,
        edit: Callable[[Project], Project],
        then: Callable[[], object] | None = None,
        failed: Callable[[], object] | None = None,
    ) -> None:
        """Save the edit, publish it and refit. Returns at once; a refusal is shown to the user.

        `description` completes "Undid: …". `then` or `failed` is called once the outcome is known.
        """
        switched = ""

        def in_its_language(project: Project) -> Project:
            from engine.classifier.language import with_suited_model

            nonlocal switched
            edited = edit(project)
            suited = with_suited_model(project, edited)
            switched = suited.model if suited.model != edited.model else ""
            return suited

        def done(_: None) -> None:
            if switched:
                self._app.notify(f"Switched to the model {switched}, for the language of the examples")
            if then:
                then()

        self._write(partial(self._store.apply, description, in_its_language), done, failed)

    def undo(self) -> None:
        self._write(self._store.undo, lambda done: self._app.notify(f"Undid: {done}" if done else "Nothing to undo"))

    def redo(self) -> None:
        self._write(self._store.redo, lambda done: self._app.notify(f"Redid: {done}" if done else "Nothing to redo"))

    def set_threshold(self, threshold: float | None) -> None:
        """Move the threshold on screen now, and save it once it rests. None is the automatic one."""
        self._choose(None if threshold is None else min(1.0, max(0.0, threshold)))
        if self._resting:
            self._resting.stop()
        self._resting = self._app.set_timer(THRESHOLD_REST, self.flush)
        self.changed.publish(Change.THRESHOLD | Change.STATUS)

    def flush(self) -> None:
        """Save a threshold that has just moved."""
        if self._resting:
            self._resting.stop()
            self._resting = None
            chosen = self._chosen
            name = "automatic" if chosen is None else f"{chosen:.2f}"

            def edit(project: Project) -> Project:
                return set_threshold(set_ask_band(project, None, None) if chosen is None else project, chosen)

            self.edit(f"set the threshold to {name}", edit)

    def set_problems(self, problems: Problems) -> None:
        self.problems = problems
        self.changed.publish(Change.STATUS)

    def refit(self, *, interrupt: bool = False) -> None:
        """Fit again. Edits do so by themselves; call this when something beside the project has changed."""
        project = self.project
        self._adaptation = self._adaptation_version()

        def fit(progress: Progress) -> "Predictor":
            from engine.api import build

            return build(project, self.path, progress, caches=self._caches)

        self._fit.start(
            fit, partial(self._publish_fit, project), partial(self._publish_fit, None, None), interrupt=interrupt
        )

    def check_disk(self) -> None:
        """Take up what another program has written to the file, or to the adaptation beside it."""
        if self._adaptation != self._adaptation_version():
            self.refit()
        if not self._checking:
            self._checking = True
            self._app.run_worker(self._reload(self._submit(self._store.refresh)), group="disk")

    def close(self) -> None:
        self.flush()
        self._fit.cancel()
        self._disk.shutdown()

    def _adaptation_version(self) -> object:
        try:
            return version(adaptation_file(self.path))
        except OSError as error:
            return error.errno  # The fit meets the same error, and reports it.

    def _submit(self, action: Callable[[], T]) -> Future[tuple[T, Project]]:
        return self._disk.submit(lambda: (action(), self._store.project))

    def _write(
        self, action: Callable[[], T], then: Callable[[T], object], failed: Callable[[], object] | None = None
    ) -> None:
        self.flush()
        self.unsaved += 1
        self._app.run_worker(partial(self._written, self._submit(action), then, failed), group="disk")  # type: ignore[arg-type]

    async def _written(
        self, future: Future[tuple[T, Project]], then: Callable[[T], object], failed: Callable[[], object] | None
    ) -> None:
        try:
            result, project = await asyncio.shield(asyncio.wrap_future(future))
        except Exception as error:
            self.unsaved -= 1
            self._adopt(self._store.project)
            self._app.notify(explain(error), title="Not changed", severity="error")
            if failed:
                failed()
        else:
            self.unsaved -= 1
            self._forget_file_error()
            self._adopt(project)
            then(result)

    async def _reload(self, future: Future[tuple[bool, Project]]) -> None:
        try:
            reloaded, project = await asyncio.wrap_future(future)
        except Exception as error:
            if self.file_error != explain(error):
                self.file_error = explain(error)
                self._app.notify(self.file_error, title="The file cannot be read", severity="error")
                self.changed.publish(Change.STATUS)
        else:
            if reloaded or self.file_error:
                self._forget_file_error()
                self._adopt(project)
                self._app.notify(f"Reloaded {self.path.name}, which changed on disk")
        finally:
            self._checking = False

    def _forget_file_error(self) -> None:
        if self.file_error:
            self.file_error = ""
            self._app.clear_notifications()

    def _adopt(self, project: Project) -> None:
        before, self.project = self.project, project
        change = Change.STATUS
        if self.saved and project.threshold != self._chosen:
            self._choose(project.threshold)
            change |= Change.THRESHOLD
        if replace(before, threshold=project.threshold) != project:
            change |= Change.PROJECT | Change.THRESHOLD
            self._choose(self._chosen)
            if _fit_inputs(before) != _fit_inputs(project):
                self.refit(interrupt=before.model != project.model)
        self.changed.publish(change)

    def _choose(self, threshold: float | None) -> None:
        self._chosen = threshold
        if self.predictor:
            from engine.classifier.fit import decision_rule

            shown = self.predictor.auto_threshold if threshold is None else threshold
            self.predictor = replace(self.predictor, threshold=shown, settings=decision_rule(self.project))

    def _show_progress(self, stage: str, done: int, total: int) -> None:
        self.progress = stage, done, total
        self.changed.publish(Change.STATUS)

    def _publish_fit(self, project: Project | None, predictor: "Predictor | None", error: str = "") -> None:
        self.fitted, self.predictor, self.fit_error, self.progress = project, predictor, error, None
        self._choose(self._chosen)
        self.changed.publish(Change.SCORES | Change.THRESHOLD | Change.STATUS)
