"""Everything that is wrong with a project's examples, ranked."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import inf

from engine.evaluation.problems.mislabels import CHUNK_ROWS, MISLABEL_LEAD, find_misfits, mislabel, overlaps
from engine.evaluation.problems.problem import Fix, Kind, Problem, named
from engine.evaluation.problems.unreadable import other_language, overlong, unreadable
from engine.models.model import Model
from engine.progress import SILENT, Progress
from engine.project import bulk, edits
from engine.project.bulk import wording
from engine.project.project import Intent, Project, Row, confirmed_among
from engine.text import fold, quoted

LEAST_EXAMPLES = 3


def find_problems(project: Project, model: Model, progress: Progress = SILENT) -> list[Problem]:
    """In the order of `Kind`, and within a kind the clearest case first."""
    rows = list(project.rows())
    legible = {row: model.can_read(row.text) for row in _paced(rows, progress)}
    known = [row for row in legible if legible[row]]
    # A counter-example in a script that the model lacks is rejected, as it should be.
    foreign = [row for row in rows if not legible[row] and row.label is not None]
    misfits = find_misfits(project, known, model, progress)
    confirmed = {Row(text, i.name) for i in project.intents for text in confirmed_among(i, i.examples)}
    leads = {misfit.row: misfit.lead for misfit in misfits} | dict.fromkeys(confirmed, -inf)
    conflicts = list(_conflicts(_paced(rows, progress), leads))
    disputed = {fold(problem.row.text) for problem in conflicts}
    broad = {intent.name for intent in project.intents if intent.broad}
    misfits = [misfit for misfit in misfits if fold(misfit.text) not in disputed and misfit.label not in broad]
    return [
        *(unreadable(foreign, model) if foreign else other_language([r for r in known if r.label is not None], model)),
        *conflicts,
        *(mislabel(misfit) for misfit in misfits if misfit.lead > MISLABEL_LEAD and misfit.row not in confirmed),
        *(overlap for overlap in overlaps(known, misfits) if not confirmed.issuperset(overlap.doubted)),
        *(_too_few(i) for i in sorted(project.intents, key=lambda i: len(i.examples)) if _is_thin(i)),
        *_duplicates(_paced(rows, progress)),
        *overlong(_paced(known, progress), model),
    ]


def _paced(rows: Sequence[Row], progress: Progress) -> Iterator[Row]:
    """The rows, with a chance to stop or to give way after every few."""
    for start in range(0, len(rows), CHUNK_ROWS):
        progress.step("Checking", start, len(rows))
        yield from rows[start : start + CHUNK_ROWS]


def _conflicts(rows: Iterable[Row], leads: Mapping[Row, float]) -> Iterator[Problem]:
    """The text stays where it is confirmed, or fits best. Marking it out of domain is a deliberate act, and so wins."""
    copies = defaultdict(list)
    for row in rows:
        copies[fold(row.text)].append(row)
    for same in copies.values():
        if len(same) > 1 and len({row.label for row in same}) > 1:
            yield _conflict(sorted(same, key=lambda row: (row.label is not None, leads.get(row, 0.0))))


def _conflict(rows: list[Row]) -> Problem:
    kept = rows[0]
    labels = list(dict.fromkeys(row.label for row in rows))
    message = f"{quoted(kept.text)} is under both {' and '.join(map(named, labels))}."
    description = f"keep {quoted(kept.text)} under {named(kept.label)} alone"
    blamed = next(row for row in reversed(rows) if row.label != kept.label)
    others = tuple(label for label in labels if label != blamed.label)
    fix = Fix(description, lambda project, _: bulk.teach_rows(project, [kept]), target=kept)
    return Problem(Kind.CONFLICT, blamed, message, fix, others)


def _duplicates(rows: Iterable[Row]) -> Iterator[Problem]:
    copies = defaultdict(list)
    for row in rows:
        copies[wording(row.text), row.label].append(row)
    return (_duplicate(same) for same in sorted(copies.values(), key=len, reverse=True) if len(same) > 1)


def _duplicate(rows: list[Row]) -> Problem:
    text = quoted(rows[0].text)
    fix = Fix(f"keep one copy of {text}", lambda project, _: bulk.drop_copies(project, rows), target=rows[0])
    return Problem(Kind.DUPLICATE, rows[-1], f"{text} is under {named(rows[0].label)} {len(rows):,} times.", fix)


def _is_thin(intent: Intent) -> bool:
    """An intent that has a description and no examples is meant to go by its description."""
    return len(intent.examples) < LEAST_EXAMPLES if intent.examples else not intent.description


def _too_few(intent: Intent) -> Problem:
    has = ("no examples", "only one example", "only two examples")[len(intent.examples)]
    fix = Fix(
        f"add an example to {intent.name}",
        lambda project, text: edits.add_examples(project, intent.name, [text]),
        f"Type something that a user might say to mean {intent.name}.",
    )
    remedy = "give it at least three" + ("" if intent.examples else ", or a description")
    return Problem(Kind.FEW, Row("", intent.name), f"{intent.name} has {has}; {remedy}.", fix)
