"""Teaching a small encoder to give the vectors that a larger, trained one gives."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
import torch
from numpy.random import Generator
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from engine.models.card import TOKENIZER_FILE
from engine.models.model import Model
from engine.progress import SILENT, Progress
from engine.training.corpus import in_parts, read_in_parts, with_variants
from engine.training.distill.settings import StudentSettings
from engine.training.encoders.base import Encoder
from engine.training.loop import Loop
from engine.training.sampling import shuffled
from engine.training.tasks import Split
from engine.vectors import Vectors, unit

ALIGNED_ON = 12_000
PROJECTION_RIDGE = 0.1


def alignment(teacher: Vectors, student: Vectors) -> Vectors:
    """(teacher's width, student's): keeps the teacher's main directions, turned to lie nearest the student's own."""
    main = np.linalg.eigh(teacher.T @ teacher).eigenvectors[:, -student.shape[1] :]
    left, _, right = np.linalg.svd((teacher @ main).T @ student, full_matrices=False)
    turn: Vectors = main @ left @ right
    return turn


def least_squares(student: Vectors, targets: Vectors) -> Vectors:
    """The linear map from one to the other, held near the identity in directions that these texts hardly use."""
    prior = PROJECTION_RIDGE * len(student) / student.shape[1] * np.eye(student.shape[1], dtype=np.float32)
    return np.linalg.solve(student.T @ student + prior, student.T @ targets + prior).astype(np.float32)


class Distillation(Loop):
    settings: StudentSettings

    def __init__(
        self,
        student: Encoder,
        teacher: Model,
        corpus: Sequence[str],
        valid: Sequence[Split],
        settings: StudentSettings,
        originals: Mapping[str, str] | None = None,
    ) -> None:
        """`originals` has, for each translated text, the one that the teacher reads in its place."""
        super().__init__(student, (teacher.card.fingerprint, corpus, originals or None), valid, settings)
        self.teacher, self.corpus, self.originals = teacher, corpus, originals or {}

    def _texts(self, random: Generator) -> list[str]:
        """No more than the steps will use."""
        settings = self.settings
        if not self.originals:
            return with_variants(self.corpus, self.encoder.tokenizer, random)[: settings.steps * settings.batch or 1]
        own = with_variants(self.corpus, Tokenizer.from_file(str(self.teacher.folder / TOKENIZER_FILE)), random)
        translated = shuffled(list(self.originals), random)
        count = min(settings.steps * settings.batch or 2, len(own) + len(translated))
        split = round(count * settings.translated)
        return shuffled(translated[:split] + own[: count - split], random)

    def prepare(self, progress: Progress = SILENT) -> None:
        """The teacher reads the corpus, each word of the vocabulary, and variants of the corpus's texts."""
        random = np.random.default_rng(self.settings.seed)
        texts = self._texts(random)
        places: dict[str, int] = {}
        self._target_of = np.array([places.setdefault(self.originals.get(text, text), len(places)) for text in texts])
        own = read_in_parts(self.encoder.encode, texts[:ALIGNED_ON], "Student reading", progress)
        taught = read_in_parts(self.teacher.encode, list(places), "Teacher reading", progress)
        turn = alignment(taught[self._target_of[:ALIGNED_ON]], own)
        self._targets = unit(taught @ turn).astype(np.float16)
        self._ids = list(chain.from_iterable(map(self.encoder.tokenize, in_parts(texts, "Tokenising", progress))))
        lengths = np.array([len(ids) for ids in self._ids])
        self._by_length = np.argsort(lengths + random.uniform(0, 3, len(lengths)))
        if self.settings.project and (layer := getattr(self.encoder, "projection", None)):
            fitted = least_squares(own, self._targets[self._target_of[:ALIGNED_ON]].astype(np.float32))
            layer.weight.data = torch.from_numpy(fitted.T).to(layer.weight) @ layer.weight.data
            layer.bias.data = torch.from_numpy(fitted.T).to(layer.bias) @ layer.bias.data

    def loss(self, random: Generator) -> Tensor:
        """The mean distance to the teacher's vectors, over texts of like length, which need little padding."""
        size = self.settings.batch
        start = int(random.integers(len(self._ids))) - size // 2
        rows = self._by_length[max(0, start) : start + size]
        vectors = functional.normalize(self.encoder.embed_ids([self._ids[row] for row in rows]))
        targets = torch.from_numpy(self._targets[self._target_of[rows]]).to(vectors.device)
        distances: Tensor = (vectors - targets).norm(dim=1)
        return distances.mean()
