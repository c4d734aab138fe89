"""Simulated projects of many sizes and habits, each with in-domain and out-of-domain texts to test on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from engine.classifier.reading.reader import Encode
from engine.project.project import Row
from engine.training.sampling import gibberish, pick, shuffled
from engine.training.tasks import Split, Task, by_label, rows_of

JOINED = (1, 1, 1, 1, 2, 4, 7)
"""Sources are joined to make large projects too, in which a high score by chance is more likely."""
SHOTS = (1, 2, 3, 3, 5, 5, 10, 20)
FINISHED = (0.2, 0.7, 1, 1)
"""Shares of a bot's intents that its builder has written so far."""
NARROWED = 0.4
MOST_IN_DOMAIN, MOST_NEAR = 150, 60
NEAR_PER_OFF_TOPIC = 3
"""Most of what a bot must reject is on its own topic."""
DESCRIBED_LABELS, DESCRIBED_QUERIES = (6, 12, 25, 60), 8
BROAD_LABELS, BROAD_SHOTS = (2, 2, 3, 4, 6, 10, 20), (2, 3, 5, 8, 8, 16)
RANDOM_LABELS = 0.25


def draw_split(task: Task, shots: int, intents: int, random: Generator, spread: float = 0, choice: int = 1) -> Split:
    """A project of up to `intents` of the task's labels. Its other labels are out of domain.

    As in projects that people write, intents differ in size, by a log-normal `spread`, and examples are shorter
    than real queries: each is the shortest of `choice` texts.
    """
    labels = shuffled(task.usable_labels, random)
    train, test = [], []
    for label in labels[:intents]:
        texts = shuffled(task.examples[label], random)
        shown = int(np.clip(round(shots * random.lognormal(0, spread)), 1, len(texts) - 1))
        shortest = sorted(texts[: shown * choice], key=len)
        train += [Row(text, label) for text in shortest[:shown]]
        test += [Row(text, label) for text in [*texts[shown * choice :], *shortest[shown:]][:10]]
    return Split(
        task.name, train, test + [Row(text, None) for label in labels[intents:] for text in task.examples[label]]
    )


def _narrowed(task: Task, encode: Encode, random: Generator) -> Task:
    """Of each label, the half that is nearest to one of its texts: intents that are asked for in few ways."""
    kept = {}
    for label, texts in task.examples.items():
        vectors = encode(texts)
        order = np.argsort(-vectors @ vectors[random.integers(len(texts))], kind="stable")
        kept[label] = [texts[place] for place in order[: max(2, len(texts) // 2)]]
    return Task(task.name, rows_of(kept))


def _with_off_topic(split: Split, others: Sequence[Task], random: Generator) -> Split:
    """Trims the test rows, and adds texts on other subjects."""
    rows = shuffled(split.test, random)
    near = [row for row in rows if row.label is None][:MOST_NEAR]
    count = len(near) // NEAR_PER_OFF_TOPIC or MOST_NEAR
    off_topic = [Row(pick(pick(others, random).rows, random).text, None) for _ in range(count)]
    return replace(split, test=[row for row in rows if row.label][:MOST_IN_DOMAIN] + near + off_topic)


def task_project(tasks: Sequence[Task], off_topic: Sequence[Task], encode: Encode, random: Generator) -> Split:
    """Examples and queries come from one pool of texts."""
    chosen = shuffled(tasks, random)[: pick(JOINED, random)]
    task = Task("joined", [row for part in chosen for row in part.rows])
    if random.random() < NARROWED:
        task = _narrowed(task, encode, random)
    intents = max(2, round(len(task.examples) * random.uniform(0.4, 0.9)))
    split = draw_split(task, pick(SHOTS, random), intents, random, pick((0, 0.7), random), pick((1, 1, 3), random))
    return _with_off_topic(split, off_topic, random)


def bot_project(bots: Sequence[Split], off_topic: Sequence[Task], random: Generator) -> Split:
    """A builder's examples meet users' own words. The bots may be unfinished, in intents and in examples."""
    chosen, shots = shuffled(bots, random)[: pick(JOINED, random)], pick(SHOTS, random)
    examples = by_label([row for bot in chosen for row in bot.train])
    asked = [row for bot in chosen for row in bot.test]
    labels = shuffled(list(examples), random)[: max(1, round(len(examples) * pick(FINISHED, random)))]
    kept = {label: shuffled(examples[label], random)[:shots] for label in labels}
    lacking = shuffled([Row(text, None) for text, label in asked if label and label not in kept], random)
    test = [row for row in asked if row.label is None or row.label in kept] + lacking[: len(labels)]
    return _with_off_topic(Split("joined", rows_of(kept), test), off_topic, random)


def described_project(task: Task, off_topic: Sequence[Task], random: Generator) -> Split:
    """Intents with no examples. Where the task has no descriptions, up to two of a label's texts stand for one."""
    labels = shuffled(list(task.examples), random)[: pick(DESCRIBED_LABELS, random)]
    texts, wordings = {label: shuffled(task.examples[label], random) for label in labels}, random.integers(3)
    kept = {
        label: task.descriptions.get(label, ", ".join(texts[label][DESCRIBED_QUERIES:][:wordings]))
        for label in labels[: max(2, len(labels) * 3 // 4)]
    }
    asked = [(text, label) for label in labels for text in texts[label][:DESCRIBED_QUERIES]]
    test = [Row(text, label if label in kept else None) for text, label in asked]
    return _with_off_topic(Split(task.name, [], test, kept), off_topic, random)


def documents(name: str, groups: dict[str, list[str]], count: int, random: Generator) -> Task:
    """For each label, texts that are several of its own joined."""
    joined = {
        label: [". ".join(shuffled(texts, random)[: random.integers(2, 6)]) for _ in range(count)]
        for label, texts in groups.items()
    }
    return Task(name, rows_of(joined))


def broad_project(task: Task, off_topic: Sequence[Task], random: Generator) -> Split:
    """Every text of the task's kind is in domain, and only other kinds of text and noise are not.

    Some projects get their labels at random. They stand for distinctions that the model can't see.
    """
    labels = shuffled(task.usable_labels, random)[: pick(BROAD_LABELS, random)]
    rows = [Row(text, label) for label in labels for text in task.examples[label]]
    if random.random() < RANDOM_LABELS:
        rows = [Row(row.text, other.label) for row, other in zip(rows, shuffled(rows, random), strict=True)]
    split = draw_split(Task(task.name, rows), pick(BROAD_SHOTS, random), len(labels), random)
    noise = [Row(gibberish(random), None) for _ in range(MOST_NEAR)]
    split = _with_off_topic(split, off_topic, random)
    return replace(split, test=split.test + noise)
