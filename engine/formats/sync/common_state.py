"""The examples that both sides had after the last sync, kept beside the project for each Rasa folder."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine.errors import InputError
from engine.files import PRIVATE
from engine.formats.sync.changes import SIDES, Examples, Side
from engine.paths import real_path
from engine.project.sidecar import sidecar_file, write_sidecar

FORMAT = 1


@dataclass(frozen=True)
class CommonState:
    examples: dict[Side, Examples] = field(default_factory=lambda: {side: {} for side in SIDES})
    """The same examples, in each side's own order."""
    markup: dict[str, list[str]] = field(default_factory=dict)
    """How Rasa writes each text that has entities."""
    copied: dict[Side, list[str]] = field(default_factory=lambda: {side: [] for side in SIDES})
    """While a sync writes: the texts that it changes on each side, which are not that side's own edits."""


def state_file(project: Path) -> Path:
    return sidecar_file(project, "sync")


def synced_folders(project: Path, project_id: str) -> list[Path]:
    """The latest last."""
    return [real_path(real_path(project).parent / key) for key in _stored(project, project_id)]


def load_state(project: Path, project_id: str, folder: Path) -> CommonState | None:
    if (stored := _stored(project, project_id).get(_key(project, folder))) is None:
        return None
    try:
        examples = {side: dict(stored["examples"][side]) for side in SIDES}
        return CommonState(examples, dict(stored["markup"]), {side: stored["copied"][side] for side in SIDES})
    except (LookupError, TypeError, ValueError):
        raise _damaged(project) from None


def save_state(project: Path, project_id: str, folder: Path, state: CommonState) -> None:
    folders, key = _stored(project, project_id), _key(project, folder)
    folders.pop(key, None)
    examples = {side: list(state.examples[side].items()) for side in SIDES}
    folders[key] = {"examples": examples, "markup": state.markup, "copied": state.copied}
    data = json.dumps({"format": FORMAT, "id": project_id, "folders": folders}).encode()
    write_sidecar(state_file(project), data, PRIVATE)


def _stored(project: Path, project_id: str) -> dict[str, Any]:
    """Nothing, if it was left by another project of the same name: that one's examples would all seem deleted."""
    try:
        stored = json.loads(state_file(project).read_bytes())
        if stored["format"] != FORMAT:
            raise _damaged(project)
        return dict(stored["folders"]) if stored["id"] == project_id else {}
    except FileNotFoundError:
        return {}
    except (LookupError, TypeError, ValueError):
        raise _damaged(project) from None


def _damaged(project: Path) -> InputError:
    return InputError(f"{state_file(project)}: damaged, or from a later version; delete it to start with a first sync")


def _key(project: Path, folder: Path) -> str:
    """Relative, so that the two can be moved or copied together."""
    try:
        return Path(os.path.relpath(real_path(folder), real_path(project).parent)).as_posix()
    except ValueError:  # on another drive
        return real_path(folder).as_posix()
