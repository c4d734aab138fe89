"""Problems that the vectors show: examples that lie nearer another intent than their own."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from engine.classifier.fit import example_as_read
from engine.classifier.head.support import name_as_text
from engine.evaluation.problems.problem import Fix, Kind, Problem
from engine.models.cache import encode_cached
from engine.models.model import Model
from engine.progress import Progress
from engine.project import bulk, edits
from engine.project.project import Project, Row
from engine.text import quoted
from engine.vectors import group_sums, unit

MISLABEL_LEAD = 0.25
"""Chosen on validation and training tasks: lower flags many clean examples, higher misses swapped labels."""
PRIOR_EXAMPLES = 3
"""A small intent's spread is uncertain, so it is averaged with this many examples' worth of the typical one."""
OVERLAP_SHARE = 0.3
OVERLAP_EXAMPLES = 3
CHUNK_ROWS = 2048


class Misfit(NamedTuple):
    text: str
    label: str
    rival: str
    lead: float
    """How much nearer the rival is, as a share of the usual distance from an example to another intent.

    In an intent that is more spread out than the typical one, the difference in spread is taken off.
    """

    @property
    def row(self) -> Row:
        return Row(self.text, self.label)


def find_misfits(project: Project, rows: Sequence[Row], model: Model, progress: Progress) -> list[Misfit]:
    """The examples that are nearer another intent's mean than the mean of the rest of their own, the clearest first.

    Plain means beat the classifier's own held-out scores at this: a wrong label bends them least.
    """
    names = sorted({label for _, label in rows if label is not None})
    if len(names) < 2:
        return []
    place = {name: at for at, name in enumerate(names)}
    about = [Row(text, i.name) for i in project.intents for text in (name_as_text(i.name), i.description) if text]
    examples = [row for row in rows if row.label in place]
    evidence = examples + [row for row in about if row.label in place]
    vectors = encode_cached(model, [example_as_read(row.text, model) for row in evidence], progress)
    labels = np.array([place[str(row.label)] for row in evidence])
    sums = group_sums(vectors, labels, len(names))
    prototypes = unit(sums)
    rivals, rival_cosines, own_cosines, unrelated = [], [], [], 0.0
    for start in range(0, len(examples), CHUNK_ROWS):
        progress.step("Checking", start, len(examples))
        end = min(start + CHUNK_ROWS, len(examples))
        chunk, own = vectors[start:end], labels[start:end]
        cosines = chunk @ prototypes.T
        unrelated += float(cosines.sum() - cosines[np.arange(len(own)), own].sum())
        cosines[np.arange(len(own)), own] = -np.inf
        rivals += cosines.argmax(axis=1).tolist()
        rival_cosines += cosines.max(axis=1).tolist()
        own_cosines += np.einsum("ij,ij->i", chunk, unit(sums[own] - chunk)).tolist()
    excess = _excess_spread(examples, own_cosines)
    distance = max(1 - unrelated / len(examples) / (len(names) - 1), 1e-6)
    misfits = [
        Misfit(text, str(label), names[rival], (theirs - ours - excess[label]) / distance)
        for (text, label), rival, theirs, ours in zip(examples, rivals, rival_cosines, own_cosines, strict=True)
        if theirs > ours
    ]
    return sorted(misfits, key=lambda misfit: (-misfit.lead, misfit.text))


def _excess_spread(examples: Sequence[Row], own_cosines: Sequence[float]) -> dict[str | None, float]:
    """How much further each intent's examples lie from their mean than those of the typical intent do, or 0."""
    distances: dict[str | None, list[float]] = {}
    for row, cosine in zip(examples, own_cosines, strict=True):
        distances.setdefault(row.label, []).append(1 - cosine)
    spreads = {label: median(group) for label, group in distances.items()}
    typical = median(spreads.values())
    return {
        label: max(0.0, spreads[label] - typical) * len(group) / (len(group) + PRIOR_EXAMPLES)
        for label, group in distances.items()
    }


def mislabel(misfit: Misfit) -> Problem:
    row, rival = misfit.row, misfit.rival
    description = f"move {quoted(row.text)} to {rival}"
    fix = Fix(description, lambda project, _: bulk.move_examples(project, [row], rival), target=Row(row.text, rival))
    message = f"{quoted(row.text)} is under {row.label}, but reads like {rival}."
    return Problem(Kind.MISLABEL, row, message, fix, (rival,), (row,))


def overlaps(rows: Sequence[Row], misfits: Sequence[Misfit]) -> Iterator[Problem]:
    """Pairs of intents that each lose examples to the other, the worst first."""
    sizes = Counter(label for _, label in rows)
    lost: dict[tuple[str, str], list[Row]] = {}
    for misfit in misfits:
        lost.setdefault((misfit.label, misfit.rival), []).append(misfit.row)
    found = []
    for (small, large), there in lost.items():
        back = lost.get((large, small), [])
        share = (len(there) / sizes[small] + len(back) / sizes[large]) / 2
        mutual = back and len(there + back) >= OVERLAP_EXAMPLES and share >= OVERLAP_SHARE
        if mutual and (sizes[small], large) < (sizes[large], small):
            found.append((-share, small, large, there + back))
    for _, small, large, crossed in sorted(found):
        yield _overlap(small, large, crossed, sizes[small] + sizes[large])


def _overlap(small: str, large: str, crossed: list[Row], total: int) -> Problem:
    message = f"{small} and {large} overlap: {len(crossed):,} of their {total:,} examples are nearer the other intent."
    fix = Fix(f"merge {small} into {large}", lambda p, _: edits.merge_intents(p, small, large), target=Row("", large))
    return Problem(Kind.OVERLAP, Row("", small), message, fix, (large,), tuple(crossed))
