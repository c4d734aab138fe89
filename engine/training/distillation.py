"""Teaching a small encoder to give the vectors that a larger, trained one gives."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from engine.classifier.support import name_as_text
from engine.progress import SILENT, Progress
from engine.text import tidy
from engine.training.bots import sample_bots
from engine.training.encoders.base import Encoder
from engine.training.episodes import gibberish, pick, shuffled
from engine.training.loop import Loop
from engine.training.oproto_settings import OProtoSettings
from engine.training.tasks import Task
from engine.training.typos import with_typo

TEXTS_A_VARIANT = 4
READ_TOGETHER = 8192
ALIGNED_ON = 60_000
CHECKPOINT_EVERY = 2000


def corpus_of(tasks: Sequence[Task], unlabeled: Sequence[str], settings: OProtoSettings) -> list[str]:
    """The distinct texts and label names that the teacher was trained on, and the unlabeled texts."""
    seen = [*tasks, *(bot.pooled() for bot in sample_bots("training") if settings.bots)]
    names = [name_as_text(label) for task in seen for label in task.examples]
    texts = [*names, *(row.text for task in seen for row in task.rows), *unlabeled]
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
    main = torch.linalg.eigh(teacher.T @ teacher).eigenvectors[:, -student.shape[1] :]
    left, _, right = torch.linalg.svd((teacher @ main).T @ student, full_matrices=False)
    turned: Tensor = main @ left @ right
    return turned


@torch.no_grad()
def _read(encoder: Encoder, texts: Sequence[str], progress: Progress) -> Tensor:
    """Unit vectors in half precision, on the encoder's device."""
    parts = []
    for start in range(0, len(texts), READ_TOGETHER):
        progress.step("Reading the corpus", start, len(texts))
        parts.append(functional.normalize(encoder.embed(texts[start : start + READ_TOGETHER])).half())
    return torch.cat(parts)


class Distillation(Loop):
    """The student trains all its weights, the embedding table too, since a corpus has most words."""

    STAGE = "Distilling"

    def __init__(
        self,
        student: Encoder,
        teacher: Encoder,
        corpus: Sequence[str],
        settings: OProtoSettings,
        progress: Progress = SILENT,
    ) -> None:
        own = replace(
            settings,
            steps=settings.student_steps,
            learning_rate=settings.student_rate,
            validate_every=CHECKPOINT_EVERY,
        )
        super().__init__(student.requires_grad_(), corpus, (), own)
        random = np.random.default_rng(settings.seed)
        words = sorted(filter(str.isalpha, student.tokenizer.get_vocab()))
        variants = [variant(corpus, random) for _ in range(len(corpus) // TEXTS_A_VARIANT)]
        texts = shuffled([*corpus, *words, *variants], random)

        taught = _read(teacher, texts, progress)
        turn = alignment(taught[:ALIGNED_ON].float(), _read(student, texts[:ALIGNED_ON], progress).float())
        targets = torch.cat([functional.normalize(part.float() @ turn).half() for part in taught.split(READ_TOGETHER)])
        typos = [with_typo(text, random) for text in texts[: int(len(texts) * settings.student_typos)]]
        self._targets = torch.cat([targets, targets[: len(typos)]])
        self._ids = student.tokenize(texts + typos)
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
