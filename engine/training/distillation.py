"""Teaching a small encoder to give the vectors that a larger, trained one gives."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from engine.classifier.support import name_as_text
from engine.progress import SILENT, Progress
from engine.text import tidy
from engine.training.encoders.base import Encoder
from engine.training.episodes import gibberish, pick, shuffled
from engine.training.loop import Loop, outline
from engine.training.oproto_settings import OProtoSettings
from engine.training.tasks import Task

TEXTS_A_VARIANT = 4
READ_TOGETHER, READ_TOGETHER_ON_CPU = 8192, 512
ALIGNED_ON = 60_000
CHECKPOINT_EVERY = 2000


def corpus_of(tasks: Sequence[Task], unlabeled: Sequence[str]) -> list[str]:
    """The distinct ones among the tasks' label names, their texts and the unlabeled texts."""
    names = [name_as_text(label) for task in tasks for label in task.examples]
    texts = [*names, *(row.text for task in tasks for row in task.rows), *unlabeled]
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


def alignment(teacher: Tensor, student: Tensor) -> Tensor:
    """(teacher's width, student's): keeps the teacher's main directions, turned to lie nearest the student's own."""
    place, teacher, student = teacher.device, teacher.cpu(), student.cpu()  # Apple's GPUs lack these factorisations
    main = torch.linalg.eigh(teacher.T @ teacher).eigenvectors[:, -student.shape[1] :]
    left, _, right = torch.linalg.svd((teacher @ main).T @ student, full_matrices=False)
    turned: Tensor = main @ left @ right
    return turned.to(place)


@torch.no_grad()
def _read(encoder: Encoder, texts: Sequence[str], progress: Progress) -> Iterator[Tensor]:
    """Unit vectors, a part at a time, on the encoder's device."""
    size = READ_TOGETHER if next(encoder.parameters()).is_cuda else READ_TOGETHER_ON_CPU
    for start in range(0, len(texts), size):
        progress.step("Reading the corpus", start, len(texts))
        yield functional.normalize(encoder.embed(texts[start : start + size]))


class Distillation(Loop):
    """The student trains all its weights, the embedding table too, since it sees every word."""

    STAGE = "Distilling"

    def __init__(self, student: Encoder, teacher: Encoder, corpus: Sequence[str], settings: OProtoSettings) -> None:
        steps, rate = settings.student_steps, settings.student_rate
        own = replace(settings, steps=steps, learning_rate=rate, validate_every=CHECKPOINT_EVERY)
        super().__init__(student.requires_grad_(), (corpus, outline(teacher.parameters())), (), own)
        self.teacher, self.corpus = teacher, corpus

    def prepare(self, progress: Progress = SILENT) -> None:
        """Have the teacher read the texts. This comes before `resume`, as the targets fit the untrained student."""
        random = np.random.default_rng(self.settings.seed)
        words = sorted(filter(str.isalpha, self.encoder.tokenizer.get_vocab()))
        variants = [variant(self.corpus, random) for _ in range(len(self.corpus) // TEXTS_A_VARIANT)]
        texts = shuffled([*self.corpus, *words, *variants], random)
        first, rest = texts[:ALIGNED_ON], texts[ALIGNED_ON:]
        own = torch.cat(list(_read(self.encoder, first, progress)))
        taught = torch.cat(list(_read(self.teacher, first, progress.part(0, len(texts)))))
        turn = alignment(taught, own)
        parts = chain([taught], _read(self.teacher, rest, progress.part(len(first), len(texts))))
        self._targets = torch.cat([functional.normalize(part @ turn).half() for part in parts])
        chunks = (texts[start : start + READ_TOGETHER] for start in range(0, len(texts), READ_TOGETHER))
        self._ids = list(chain.from_iterable(map(self.encoder.tokenize, chunks)))
        lengths = np.array([len(ids) for ids in self._ids])
        self._by_length = np.argsort(lengths + random.uniform(0, 3, len(lengths)))

    def loss(self, random: Generator) -> Tensor:
        """The mean distance to the teacher's vectors, over texts of like length, which need little padding."""
        size = self.settings.student_batch
        start = int(random.integers(len(self._ids))) - size // 2
        rows = self._by_length[max(0, start) : start + size]
        vectors = functional.normalize(self.encoder.embed_ids([self._ids[row] for row in rows]))
        distances: Tensor = (vectors - self._targets[torch.from_numpy(rows).to(vectors.device)]).norm(dim=1)
        return distances.mean()
