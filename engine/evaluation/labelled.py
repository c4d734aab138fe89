"""Evaluation on labelled rows that the fit has not seen: the saved tests, or a file."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from engine.classifier.language import language_note
from engine.classifier.predictor import Predictor
from engine.classifier.verdict import MOST_OPTIONS, Ranked, rankings
from engine.errors import InputError
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.metrics import Outcomes
from engine.formats.options import AUTOMATIC, Options
from engine.models.cache import encode_cached
from engine.models.model import Model
from engine.progress import SILENT, Progress
from engine.project.project import Project, Row
from engine.text import fold, quoted

CHUNK_ROWS = 512
"""Bounds the score matrix, which has a column for each intent, and the time until cancelled work stops."""
FEW_ROWS = 30


def judge(predictor: Predictor, rows: Sequence[Row], progress: Progress = SILENT) -> Outcomes:
    ranked: list[tuple[Ranked, ...]] = []
    for start in range(0, len(rows), CHUNK_ROWS):
        progress.step("Scoring", start, len(rows))
        texts = [row.text for row in rows[start : start + CHUNK_ROWS]]
        reading = predictor.read(
            texts, partial(encode_cached, predictor.model, progress=progress.part(start, len(rows)))
        )
        ranked += rankings(predictor.intents, predictor.score(reading), MOST_OPTIONS)
    return Outcomes.from_rankings([row.label for row in rows], ranked)


def evaluate_tests(project: Project, predictor: Predictor, progress: Progress = SILENT) -> Evaluation:
    outcomes, notes = judge(predictor, project.tests, progress), tuple(caveats(project, predictor.model, project.tests))
    return Evaluation("tests", [row.text for row in project.tests], outcomes, notes)


def evaluate_file(
    project: Project, predictor: Predictor, path: Path, progress: Progress = SILENT, options: Options = AUTOMATIC
) -> Evaluation:
    """Rows of an intent that the project lacks count as mistakes."""
    rows, notes = read_labelled(path, predictor.intents, options)
    outcomes = judge(predictor, rows, progress)
    return Evaluation("file", [row.text for row in rows], outcomes, (*notes, *caveats(project, predictor.model, rows)))


def read_labelled(path: Path, intents: Sequence[str], options: Options = AUTOMATIC) -> tuple[list[Row], list[str]]:
    """The rows, each label spelled as its intent is whatever its letter case, and a note on those of no intent."""
    from engine.formats.content import no_known_label
    from engine.formats.reading import read_rows

    rows, known = _spelled_as(intents, read_rows(path, options, keep_lines=True)), set(intents)
    labelled = [label for _, label in rows if label is not None]
    unknown = [label for label in labelled if label not in known]
    if unknown and len(unknown) == len(labelled):
        raise no_known_label(path, unknown[0])
    notes = []
    if unknown:
        notes.append(
            f"Labels that are not intents here, such as {quoted(unknown[0])}, make mistakes of {len(unknown):,} "
            f"of the {len(rows):,} rows. If those are out of domain, label them out_of_scope.",
        )
    return rows, notes


def pasted_rows(lines: Sequence[str], intents: Sequence[str]) -> list[Row] | None:
    """The rows of a pasted table of texts and intents. None if the lines are plain texts, whatever commas they have."""
    from engine.formats.reading import read_source
    from engine.formats.sources.source import Source

    has_tabs = all("\t" in line.strip() for line in lines)
    try:
        content = read_source(Source("the paste", "\n".join(lines).encode))
    except InputError:
        if has_tabs and lines:
            raise
        return None
    rows, known = _spelled_as(intents, [Row(entry.text, entry.label) for entry in content.entries]), {None, *intents}
    unknown = [row.label for row in rows if row.label not in known]
    if len(unknown) == len(rows) and not has_tabs:
        return None
    if unknown:
        raise InputError(f"the paste has the label {quoted(str(unknown[0]))}, which is no intent of this project")
    if content.skipped:
        reason, places = next(iter(content.skipped.items()))
        raise InputError(f"{places[0]}: {reason}")
    return rows


def _spelled_as(intents: Sequence[str], rows: Sequence[Row]) -> list[Row]:
    names = {fold(intent): intent for intent in intents}
    exact = {None, *intents}  # a file edited by hand may have names that differ only in case
    return [row if row.label in exact else Row(row.text, names.get(fold(str(row.label)), row.label)) for row in rows]


def caveats(project: Project, model: Model, rows: Sequence[Row]) -> Iterator[str]:
    if not rows:
        return
    if note := language_note(model, [row.text for row in rows if row.label is not None]):
        yield note
    examples = {fold(row.text) for row in project.rows()}
    if seen := sum(fold(row.text) in examples for row in rows):
        yield f"The examples include {seen:,} of these {len(rows):,} texts, which flatters the figures."
    if all(row.label is not None for row in rows):
        yield "FAR and EER need out-of-domain rows, and there are none."
    if all(row.label is None for row in rows):
        yield "Every row is out of domain, so only FAR can be measured."
    if len(rows) < FEW_ROWS:
        yield f"Figures from fewer than {FEW_ROWS} rows are rough."
