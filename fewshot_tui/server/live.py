"""The predictor of a project that may change while it is served."""

import time
import uuid
from collections.abc import Callable
from pathlib import Path

from engine.api import build
from engine.corpus.adapt.location import adaptation_file, version
from engine.errors import Cancelled, InputError
from engine.formats.platforms.rasa.markup import retrieval_group
from engine.progress import SILENT, Progress
from engine.project.file import require_intents
from engine.project.project import Project
from engine.project.store import ProjectStore

RETRY_SECONDS = 10.0
"""What a failed build lacked, such as a model, can arrive with no change to the project."""


class LivePredictor:
    """`predictor` is always the last version that worked, and `problem` says why it is not the latest."""

    def __init__(self, path: Path, log: Callable[[str], None], progress: Progress = SILENT) -> None:
        self.path = path
        self._store = ProjectStore.open(path)
        self._log = log
        self._built = self._tried = self._version()
        self._retry_at = 0.0
        self._load(progress)
        self.problem: str | None = None

    def update(self, progress: Progress = SILENT) -> None:
        try:
            self._store.refresh()
            latest = self._version()
            if latest != self._built:
                if latest == self._tried and time.monotonic() < self._retry_at:
                    return
                self._tried, self._retry_at = latest, time.monotonic() + RETRY_SECONDS
                self._load(progress)
                self._built = latest
            elif not self.problem:
                return
            self.problem = None
            self._log(f"reloaded {self.path}")
        except Cancelled:
            return
        except Exception as error:  # whatever the new version does, the old one must keep answering
            problem = str(error) if isinstance(error, InputError) else repr(error)
            if problem != self.problem:
                self._log(f"still serving the last good version: {problem}")
            self.problem = problem

    def _load(self, progress: Progress) -> None:
        project = require_intents(self._store.project, self.path)
        predictor = build(project, self.path, progress)
        predictor.predict("ready")  # the model loads on first use, and a damaged one should fail now
        groups = {
            each.name: group for each in project.intents if each.retrieval and (group := retrieval_group(each.name))
        }
        self.predictor, self.retrieval_groups, self.build_id = predictor, groups, uuid.uuid4().hex

    def _version(self) -> tuple[Project, object]:
        return self._store.project, version(adaptation_file(self.path))
