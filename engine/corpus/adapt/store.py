"""The adaptation that a project has on disk: saving it, loading it, rebuilding it and deleting it.

`path` is the project's throughout.
"""

import json
import re
import shlex
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from zlib import crc32

import numpy as np

from engine.classifier.predictor import Predictor
from engine.classifier.verdict import AUTO_THRESHOLD
from engine.corpus.adapt.adaptation import Adaptation, unadapted
from engine.corpus.adapt.file_format import read_adaptation, to_bytes
from engine.corpus.adapt.lines import Lines
from engine.corpus.adapt.location import adaptation_file, owner_file, rebuilt_file, version
from engine.corpus.adapt.owner import Owner
from engine.corpus.corpus import Corpus
from engine.corpus.scores import TopScores
from engine.errors import InputError
from engine.files import restrict
from engine.progress import SILENT, Progress
from engine.project.project import Project
from engine.project.sidecar import delete_sidecars, write_sidecar

DRIFT = 0.1
"""Once edits have changed this share of a project's texts, its adaptation notes them, and so follows it."""
SAMPLED = 300
_FORMAT_1_SUMMARY = re.compile(r"In domain: [\d,]+ \((\d+)%\), over [\d,]+ of ([\d,]+) intents")
_unwritten: dict[Path, Adaptation] = {}
"""Rebuilt adaptations, for a folder that cannot be written."""


def keep(path: Path, adaptation: Adaptation, corpus_file: Path | None = None) -> Path:
    """Takes the place of any earlier adaptation, and returns its file.

    That is no more readable than the project and the corpus. With no `corpus_file`, only its owner reads it.
    """
    file = adaptation_file(path)
    try:
        write_sidecar(file, to_bytes(adaptation), [path, corpus_file])
        delete_sidecars(rebuilt_file(path), owner_file(path))
    except OSError as error:
        raise InputError(f"{file}: the adaptation cannot be saved ({error.strerror}); nothing has changed") from None
    return file


def undo(path: Path) -> bool:
    """Delete the adaptation and all that it retains. False if there was none."""
    existed = adaptation_file(path).exists()
    delete_sidecars(rebuilt_file(path), owner_file(path), adaptation_file(path))
    return existed


def load(path: Path, project: Project, predictor: Predictor, progress: Progress = SILENT) -> Adaptation | None:
    """The adaptation for the predictor's model. None if there is none, or it was made for another project."""
    remedy = f"adapt again, or remove it with `fewshot adapt {shlex.quote(str(path))} --undo`"
    original = _read(adaptation_file(path), remedy) if predictor.intents else None
    if original is None or not _belongs(original, path, project, predictor):
        return None
    if original.model == predictor.model.card.fingerprint:
        return original
    wanted, file = (predictor.model.card.fingerprint, _checksum(original)), rebuilt_file(path)
    with suppress(InputError):
        if (rebuilt := _unwritten.get(file) or _read(file, remedy)) and (rebuilt.model, rebuilt.origin) == wanted:
            return rebuilt
    rebuilt = replace(_rebuild(original, project, predictor, progress), origin=wanted[1])
    try:
        write_sidecar(file, to_bytes(rebuilt), [path, adaptation_file(path)])
        _unwritten.pop(file, None)
    except OSError:
        _unwritten[file] = rebuilt
    return rebuilt


def with_stored_adaptation(
    path: Path, project: Project, predictor: Predictor, progress: Progress = SILENT
) -> Predictor:
    adaptation = load(path, project, predictor, progress)
    return adaptation.apply(project, predictor) if adaptation else predictor


def _belongs(adaptation: Adaptation, path: Path, project: Project, predictor: Predictor) -> bool:
    now, last_seen = Owner.of(project), _last_seen(adaptation, path)
    owners = [owner for owner in (last_seen, adaptation.owner) if owner]
    if owners:
        belongs = any(owner.continues_as(now) for owner in owners)
    else:
        belongs = not project.id and _fits_its_summary(adaptation, project, predictor)
    if belongs and (not owners or len(owners[0].texts ^ now.texts) > DRIFT * len(now.texts)):
        record = {"adaptation": _checksum(adaptation), **now.to_json()}
        with suppress(OSError):
            restrict(adaptation_file(path), [path])  # Files of format 1 were written for all to read.
            write_sidecar(owner_file(path), json.dumps(record).encode(), [path, adaptation_file(path)])
    return belongs


def _last_seen(adaptation: Adaptation, path: Path) -> Owner | None:
    with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
        record = json.loads(owner_file(path).read_bytes())
        if record["adaptation"] == _checksum(adaptation):
            return Owner.from_json(record)
    return None


def _fits_its_summary(adaptation: Adaptation, project: Project, predictor: Predictor) -> bool:
    """Format 1 names no owner, but its summary says how many intents that had, and what share of the lines it accepted.

    Another project accepts far fewer of them.
    """
    if not (found := _FORMAT_1_SUMMARY.search(adaptation.summary)):
        return True
    reading = predictor.read(adaptation.lines.texts[:: len(adaptation.lines.texts) // SAMPLED + 1])
    share = TopScores.of(unadapted(project, predictor), reading).accepted(AUTO_THRESHOLD).mean()
    same_size = int(found[2].replace(",", "")) == len(project.intents)
    return bool(100 * share >= int(found[1]) * (0.4 if same_size else 0.65))


@lru_cache(maxsize=2)
def _checksum(adaptation: Adaptation) -> str:
    return f"{crc32(adaptation.lines.vectors.tobytes()):08x}"


def _rebuild(original: Adaptation, project: Project, predictor: Predictor, progress: Progress) -> Adaptation:
    """Adapt anew to the retained lines. If nothing comes of that, they are kept with no effect."""
    from engine.corpus.adapt.pipeline import adapt

    progress = progress.named("Rebuilding the adaptation")
    corpus = Corpus.read(original.lines.texts, predictor, progress)
    report = adapt(project, predictor, corpus, progress, new_domain=bool(original.boundary), rebuilding=True)
    summary = f"Rebuilt for {predictor.model.card.name} from {report.coverage.summary} {report.obstacle}".strip()
    if report.adaptation:
        return replace(report.adaptation, summary=summary)
    nothing = np.zeros(0, np.float32)
    lines = Lines(list(corpus.reading.spelled), corpus.reading.vectors, nothing, nothing)
    return Adaptation(corpus.model, lines, nothing, summary=summary, stages=report.stages)


def _read(file: Path, remedy: str) -> Adaptation | None:
    current = version(file)
    return _read_version(file.absolute(), current, remedy) if current else None


@lru_cache(maxsize=2)
def _read_version(file: Path, current: tuple[int, ...], remedy: str) -> Adaptation:
    return read_adaptation(file, remedy)
