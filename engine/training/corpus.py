"""The unlabelled texts on which an encoder is held to given vectors, its teacher's or its own earlier ones."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator
from tokenizers import Tokenizer

from engine.classifier.head.support import name_as_text
from engine.classifier.reading.reader import Encode
from engine.progress import Progress
from engine.text import tidy
from engine.training.bots import sample_bots
from engine.training.sampling import gibberish, pick, shuffled
from engine.training.tasks import Task
from engine.vectors import Vectors

TEXTS_A_VARIANT = 4
READ_TOGETHER = 1024


def corpus_of(tasks: Sequence[Task], unlabeled: Sequence[str]) -> list[str]:
    """The distinct texts. The sample bots are among them, since a model's background and calibration use their like."""
    names = [name_as_text(label) for task in tasks for label in task.examples]
    bots = [row.text for bot in sample_bots("training") for row in bot.pooled().rows]
    texts = [*names, *(row.text for task in tasks for row in task.rows), *unlabeled, *bots]
    return list(filter(None, dict.fromkeys(map(tidy, texts))))


def variant(texts: Sequence[str], random: Generator) -> str:
    """A fragment, a run-on, a splice or noise: what users send and a corpus of whole requests lacks."""
    first, second, third = (pick(texts, random).split() for _ in range(3))
    cut, kind = int(random.integers(len(first))), random.random()
    if kind < 0.55:
        return " ".join(first[cut : cut + int(random.integers(1, 6))])
    if kind < 0.75:
        return " ".join(first + second + (third if kind < 0.6 else []))
    if kind < 0.97:
        return " ".join(first[: cut + 1] + second[int(random.integers(len(second))) :])
    return gibberish(random)


def with_variants(corpus: Sequence[str], tokenizer: Tokenizer, random: Generator) -> list[str]:
    """The corpus, each word of the vocabulary, and variants of the corpus's texts, shuffled."""
    words = sorted(filter(str.isalpha, tokenizer.get_vocab()))
    variants = [variant(corpus, random) for _ in range(len(corpus) // TEXTS_A_VARIANT)]
    return shuffled([*corpus, *words, *variants], random)


def read_in_parts(encode: Encode, texts: list[str], stage: str, progress: Progress) -> Vectors:
    return np.concatenate(list(map(encode, in_parts(texts, stage, progress))))


def in_parts(texts: list[str], stage: str, progress: Progress) -> Iterator[list[str]]:
    for start in range(0, len(texts), READ_TOGETHER):
        progress.step(stage, start, len(texts))
        yield texts[start : start + READ_TOGETHER]
