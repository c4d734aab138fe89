"""Giving a model a background and a calibration, so that its scores mean the same in every project.

Many small projects are drawn from labelled tasks. For each kind of project, a logistic regression then learns, from the
evidence about in-domain and out-of-domain texts, the chance that a text is in domain.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import chain, zip_longest
from typing import get_args

import numpy as np
from numpy.random import Generator

from engine.classifier.reading.reader import Encode
from engine.models.card import NOISE_EVERY, Regressions
from engine.models.model import Model
from engine.progress import Progress
from engine.project.project import Row, Scoring
from engine.training.bots import sample_bots
from engine.training.packaging.simulation import bot_project, broad_project, described_project, documents, task_project
from engine.training.sampling import gibberish, pick, shuffled
from engine.training.tasks import Split, Task
from engine.training.validation import split_evidence
from engine.vectors import Vectors

BACKGROUND_TEXTS, BACKGROUND_BOTS = 800, 24
OFF_TOPIC_A_BOT = 8
PROJECTS = 480
MOST_TASKS, MOST_LABELS, MOST_EXAMPLES = 24, 60, 25
MOST_BROAD_TASKS, TOPIC_BOTS, DOCUMENTS_A_LABEL = 12, 12, 20

_SIMILARITIES = ("similarity", "background_similarity", "noise_similarity", "between_similarity", "within_similarity")
FEATURES: dict[Scoring, dict[str, tuple[str, ...]]] = {
    "blend": {
        "requests": ("strength", "leave_one_out", "held_out_strength", "log_bytes"),
        "descriptions": ("strength", "held_out_strength", "log_intents"),
        "broad": ("strength", *_SIMILARITIES, "log_intents"),
    },
    "prototype": {
        "requests": ("strength", "intents_per_example", "log_intents"),
        "descriptions": ("strength", "log_intents"),
        "broad": ("strength", *_SIMILARITIES, "log_intents"),
    },
}
IS_BROAD_FEATURES = ("within_similarity", "between_similarity", "log_characters", "log_intents")
IN_DOMAIN_ODDS = {"requests": 1, "descriptions": 1.5, "broad": 4}
"""How many texts are in domain for each that is not. Broad labels are meant to cover nearly all that they are sent, and
real descriptions lie further from their requests than simulated ones do."""


def _background_texts(tasks: Sequence[Task], random: Generator) -> list[str]:
    """Tasks take turns and noise is mixed in, so that the first part of the list is as varied as the whole."""
    turns = zip_longest(*(shuffled(task.rows, random)[:BACKGROUND_TEXTS] for task in tasks))
    texts = [row.text for row in chain(*turns) if row][:BACKGROUND_TEXTS]
    return [gibberish(random) if place % NOISE_EVERY == 0 else text for place, text in enumerate(texts)]


def _sample(task: Task, random: Generator) -> Task:
    labels = shuffled(task.usable_labels, random)[:MOST_LABELS]
    rows = [Row(text, label) for label in labels for text in shuffled(task.examples[label], random)[:MOST_EXAMPLES]]
    return Task(task.name, rows, task.descriptions)


def _calibration_tasks(seen: Sequence[Task], unseen: Sequence[Task], random: Generator) -> list[Task]:
    """Scores on tasks that training has seen are too good, so they are no more than half, where any were held out.

    They stand for the projects that a model finds easy, of which a few held-out tasks may have none.
    """
    held = shuffled(unseen, random)[: MOST_TASKS // 2]
    return [_sample(task, random) for task in held + shuffled(seen, random)[: len(held) or MOST_TASKS]]


@dataclass(frozen=True)
class Simulated:
    """A project's features, one value a test text, and which of those texts are in domain."""

    kind: str
    features: dict[str, Vectors]
    in_domain: Vectors


def _logistic(features: dict[str, Vectors], outcomes: Vectors, weights: Vectors) -> dict[str, float]:
    from sklearn.linear_model import LogisticRegression

    columns = np.column_stack(list(features.values())).astype(float)
    centre, spread = columns.mean(axis=0), columns.std(axis=0) + 1e-3
    fitted = LogisticRegression().fit((columns - centre) / spread, outcomes, weights)
    slopes = dict(zip(features, fitted.coef_[0] / spread, strict=True))
    if "strength" in slopes:
        slopes["strength"] = max(slopes["strength"], 1e-3)  # a model that learned nothing must still rank by strength
    bias = fitted.intercept_[0] - np.dot(list(slopes.values()), centre)
    return {name: round(float(weight), 4) for name, weight in {"bias": bias, **slopes}.items()}


def fit_regressions(projects: Sequence[Simulated], scoring: Scoring) -> Regressions:
    """Each project counts alike."""
    regressions = {}
    for kind, names in FEATURES[scoring].items():
        own = [project for project in projects if project.kind == kind]
        features = {name: np.concatenate([project.features[name] for project in own]) for name in names}
        odds = np.array([1, IN_DOMAIN_ODDS[kind]])
        weights = [(odds / np.bincount(each.in_domain, minlength=2).clip(min=1))[each.in_domain] for each in own]
        outcomes = np.concatenate([project.in_domain for project in own])
        regressions[kind] = _logistic(features, outcomes, np.concatenate(weights))
    told = [project for project in projects if project.kind != "descriptions"]
    features = {name: np.array([project.features[name][0] for project in told]) for name in IS_BROAD_FEATURES}
    is_broad = np.array([project.kind == "broad" for project in told])
    return regressions | {"is_broad": _logistic(features, is_broad, np.full(len(told), 10.0))}


def _draw_projects(
    tasks: Sequence[Task], broad: Sequence[Task], off_topic: Sequence[Task], encode: Encode, random: Generator
) -> Iterator[tuple[str, Split]]:
    """Documents made from the sample bots give every model broad labels and long requests."""
    bots = sample_bots("calibration")
    pooled = [bot.pooled() for bot in bots]
    described = [task for task in tasks if task.descriptions]
    requests = [task for task in tasks if not task.descriptions] or pooled
    for number in range(PROJECTS):
        yield (
            "requests",
            bot_project(bots, off_topic, random) if number % 2 else task_project(requests, off_topic, encode, random),
        )
    subjects = {bot.name: [row.text for row in bot.rows if row.label] for bot in pooled[:TOPIC_BOTS]}
    broad = [*broad, documents("topics", subjects, DOCUMENTS_A_LABEL, random)]
    tickets = [documents(bot.name, bot.examples, 6, random) for bot in pooled[-3:]]
    for number in range(PROJECTS // 3):
        yield "broad", broad_project(pick(broad, random), off_topic, random)
        source = described if described and number % 4 == 0 else pooled
        yield "descriptions", described_project(pick(source, random), off_topic, random)
        if number % 4 == 0:
            yield "long requests", task_project([pick(tickets, random)], off_topic, encode, random)


def simulate(
    encode: Encode, seen: Sequence[Task], unseen: Sequence[Task], broad: Sequence[Task], progress: Progress
) -> tuple[Vectors, dict[Scoring, list[Simulated]]]:
    """The background, from the seen tasks and some sample bots, and the simulated projects under each scoring."""
    random, names = np.random.default_rng(0), {task.name for task in broad}
    described = [task for task in (*seen, *unseen) if task.descriptions]
    seen, unseen = (
        [task for task in part if task.name not in names and task not in described] for part in (seen, unseen)
    )
    tasks = _calibration_tasks(seen, unseen, random) + described
    others = [bot.pooled() for bot in shuffled(sample_bots("training"), random)]
    common = _background_texts([*seen, *others[:BACKGROUND_BOTS]], random)
    off_topic = [Task(bot.name, shuffled(bot.rows, random)[:OFF_TOPIC_A_BOT]) for bot in others[BACKGROUND_BOTS:]]
    apart = np.random.default_rng(1)  # so that broad tasks change nothing in the calibration of bots
    broad = [_sample(task, apart) for task in shuffled(broad, apart)[:MOST_BROAD_TASKS]]

    projects: dict[Scoring, list[Simulated]] = {scoring: [] for scoring in get_args(Scoring)}
    for done, (kind, split) in enumerate(_draw_projects(tasks, broad, off_topic, encode, random)):
        progress.step("Calibrating", done, PROJECTS * 7 // 4)
        own = {row.text for row in split.pooled().rows}
        background = encode([text for text in common if text not in own])
        in_domain = np.array([row.label is not None for row in split.test], int)
        for scoring, found in projects.items():
            _, statistics, evidence = split_evidence(split, encode, scoring, background)
            features = {name: np.full(len(in_domain), value) for name, value in asdict(statistics).items()}
            features |= evidence._replace(strength=evidence.strength.max(axis=1))._asdict()
            found.append(Simulated(kind, features, in_domain))
    return encode(common), projects


def calibrate(
    model: Model, seen: Sequence[Task], unseen: Sequence[Task], broad: Sequence[Task], progress: Progress
) -> tuple[Vectors, dict[str, Regressions]]:
    """The model's background, and each scoring method's regressions. With no tasks, the sample bots stand in."""
    known: dict[str, Vectors] = {}

    def encode(texts: Sequence[str]) -> Vectors:
        new = list(dict.fromkeys(text for text in texts if text not in known))
        known.update(zip(new, model.encode(new), strict=True))
        return np.array([known[text] for text in texts])

    background, projects = simulate(encode, seen, unseen, broad, progress)
    return background, {scoring: fit_regressions(found, scoring) for scoring, found in projects.items()}
