"""Terms that this project adds to O-Proto's objective. None is in the paper, and `settings.PAPER` turns them off."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from engine.classifier.head.head import SHARPNESS
from engine.errors import InputError
from engine.progress import Progress
from engine.training.corpus import read_in_parts, with_variants
from engine.training.encoders.base import Encoder
from engine.training.oproto.equations import in_domain_loss
from engine.training.oproto.settings import OProtoSettings
from engine.vectors import unit

EPISODE_RIDGE = 0.15


def ridge_scores(queries: Tensor, support: Tensor) -> Tensor:
    """(queries, labels): the classifier's kernel ridge regression, less its letters term."""
    labels, shots, _ = support.shape
    anchors = functional.normalize(support.flatten(0, 1), dim=-1)

    def kernel(vectors: Tensor) -> Tensor:
        return torch.exp(SHARPNESS * (functional.normalize(vectors, dim=-1) @ anchors.T - 1))

    targets = torch.eye(labels, device=anchors.device).repeat_interleave(shots, dim=0)
    ridge = EPISODE_RIDGE * torch.eye(len(anchors), device=anchors.device)
    return kernel(queries) @ torch.linalg.solve(kernel(anchors) + ridge, targets)


def ridge_correction(
    queries: Tensor, support: Tensor, cosines: Tensor, labels: Tensor, settings: OProtoSettings
) -> Tensor:
    """Added to Eq. 4, this moves Eq. 1 from the cosines alone to the blend that the classifier ranks by."""
    blend = cosines.lerp(ridge_scores(queries, support), settings.ridge)
    return in_domain_loss(blend, labels, settings.alpha) - in_domain_loss(cosines, labels, settings.alpha)


class Retention:
    """Holds texts to the vectors that they had, so that a model keeps what it knows while it learns other tasks.

    With an `ancestor`, the model that the encoder was once made from, both the weights and those vectors first move a
    share of the way back to it. That restores knowledge which the earlier training wore away.
    """

    def __init__(self, encoder: Encoder, texts: Sequence[str], ancestor: Encoder | None, settings: OProtoSettings):
        if ancestor and [each.shape for each in ancestor.parameters()] != [each.shape for each in encoder.parameters()]:
            raise InputError("--ancestor has another architecture than --base; name the model that --base came from")
        self.encoder, self.texts, self.ancestor, self.settings = encoder, texts, ancestor, settings

    def prepare(self, progress: Progress) -> None:
        settings = self.settings
        texts = with_variants(self.texts, self.encoder.tokenizer, np.random.default_rng(settings.seed))
        texts = texts[: settings.steps * settings.keep_batch]
        vectors = read_in_parts(self.encoder.encode, texts, "Reading the texts to keep", progress)
        if self.ancestor:
            earlier = read_in_parts(self.ancestor.encode, texts, "The ancestor reading them", progress)
            vectors = unit(vectors + settings.ancestor_share * (earlier - vectors))
        self._ids, self._vectors = self.encoder.tokenize(texts), torch.from_numpy(vectors).half()

    def move_back(self) -> None:
        if self.ancestor:
            for own, earlier in zip(self.encoder.parameters(), self.ancestor.parameters(), strict=True):
                own.data.lerp_(earlier.data, self.settings.ancestor_share)

    def loss(self, random: Generator) -> Tensor:
        """The mean cosine distance of some texts from their vectors."""
        rows = random.integers(len(self._ids), size=self.settings.keep_batch)
        vectors = self.encoder.embed_ids([self._ids[row] for row in rows])
        return (1 - functional.cosine_similarity(vectors, self._vectors[rows].to(vectors))).mean()
