"""Giving a model a background and a calibration, so that its scores mean the same in every project.

Many small projects are drawn from labelled tasks. A logistic regression then learns, from the evidence about their
in-domain and out-of-domain texts, the chance that a text is in domain when both kinds are equally common.
"""

import tomllib
from collections.abc import Sequence
from itertools import chain, zip_longest
from pathlib import Path
from typing import get_args

import numpy as np
from numpy.random import Generator

from engine.models.model import Model
from engine.progress import Progress
from engine.project.project import Row, Scoring
from engine.training.episodes import draw_split, gibberish, pick, shuffled, usable_labels
from engine.training.tasks import Split, Task
from engine.training.validation import split_evidence
from engine.vectors import Vectors

BACKGROUND_TEXTS = 800
NOISE_EVERY = 20
PROJECTS = 240
TASKS_A_PROJECT = (1, 1, 1, 2, 4, 7)
"""Tasks are joined to make large projects too, in which a high score by chance is more likely."""
MOST_TASKS, MOST_LABELS, MOST_EXAMPLES = 24, 60, 25
STRANGERS = 60
SHOTS = (1, 2, 3, 3, 5, 5, 10, 20)


def sample_bots() -> list[Task]:
    bots = tomllib.loads(Path(__file__).with_name("sample_bots.toml").read_text("utf-8"))
    return [
        Task(name, [Row(text, intent) for intent, texts in intents.items() for text in texts])
        for name, intents in bots.items()
    ]


def _background_texts(tasks: Sequence[Task], random: Generator) -> list[str]:
    """Tasks take turns and noise is mixed in, so that the first part of the list is as varied as the whole."""
    turns = zip_longest(*(shuffled(task.rows, random)[:BACKGROUND_TEXTS] for task in tasks))
    texts = [row.text for row in chain(*turns) if row][:BACKGROUND_TEXTS]
    return [gibberish(random) if place % NOISE_EVERY == 0 else text for place, text in enumerate(texts)]


def _sample(task: Task, random: Generator) -> Task:
    labels = shuffled(usable_labels(task), random)[:MOST_LABELS]
    rows = [Row(text, label) for label in labels for text in shuffled(task.examples[label], random)[:MOST_EXAMPLES]]
    return Task(task.name, rows)


def _draw_project(tasks: Sequence[Task], bots: Sequence[Task], random: Generator) -> tuple[Split, set[str]]:
    """A project, and the texts that must stay out of its background."""
    order, joined = shuffled(tasks, random), pick(TASKS_A_PROJECT, random)
    task = Task("joined", [row for part in order[:joined] for row in part.rows])
    rest = order[joined:] or bots
    strangers = [pick(pick(rest, random).rows, random).text for _ in range(STRANGERS)]
    size = int(random.integers(max(1, len(task.examples) // 2), len(task.examples) + 1))
    habits = pick((0, 0.7), random), pick((1, 1, 3), random)
    split = draw_split(task, strangers, pick(SHOTS, random), size, random, *habits)
    return split, {row.text for row in (*task.rows, *split.test)}


def _logistic(signs: list[Vectors], in_domain: list[list[bool]]) -> list[float]:
    """The bias, then a weight a sign. Each project counts alike, and so do its two kinds of text."""
    from sklearn.linear_model import LogisticRegression

    weights = [1 / np.bincount(kinds)[np.array(kinds, int)] for kinds in in_domain]
    features = np.concatenate(signs).astype(float)
    centre, spread = features.mean(axis=0), features.std(axis=0) + 1e-3
    fitted = LogisticRegression().fit((features - centre) / spread, np.concatenate(in_domain), np.concatenate(weights))
    slopes = fitted.coef_[0] / spread
    slopes[0] = max(slopes[0], 1e-3)  # a model that learned nothing must still rank by strength
    return np.round([fitted.intercept_[0] - slopes @ centre, *slopes], 4).tolist()


def calibrate(
    model: Model, seen: Sequence[Task], unseen: Sequence[Task], progress: Progress
) -> tuple[Vectors, dict[str, list[float]]]:
    """The background, from all the tasks, and each scoring method's weights.

    Scores on tasks that training has seen are too good, so those serve only where nothing was held out. Held-out
    tasks are few, and take turns with the sample bots.
    """
    random, bots = np.random.default_rng(0), sample_bots()
    tasks = [_sample(task, random) for task in shuffled(unseen or seen, random)[:MOST_TASKS]]
    pools = [tasks, bots] if unseen else [tasks or bots]
    others = _background_texts([*seen, *bots], random)
    texts = list(dict.fromkeys([*others, *(row.text for pool in pools for task in pool for row in task.rows)]))
    known = dict(zip(texts, model.encode(texts, progress), strict=True))

    def encode(texts: Sequence[str]) -> Vectors:
        new = [text for text in texts if text not in known]
        known.update(zip(new, model.encode(new), strict=True))
        return np.array([known[text] for text in texts])

    signs: dict[Scoring, list[Vectors]] = {scoring: [] for scoring in get_args(Scoring)}
    in_domain = []
    for done in range(PROJECTS):
        progress.step("Calibrating", done, PROJECTS)
        split, own = _draw_project(pools[done % len(pools)], bots, random)
        background = encode([text for text in others if text not in own])
        in_domain.append([row.label is not None for row in split.test])
        for scoring, found in signs.items():
            _, evidence = split_evidence(split, encode, scoring, background)
            found.append(np.column_stack([evidence.strength.max(axis=1), evidence.context]))
    return encode(others), {scoring: _logistic(found, in_domain) for scoring, found in signs.items()}
