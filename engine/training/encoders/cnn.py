"""One convolution over word vectors, pooled over the text: the encoder of both papers."""

import copy
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.training.encoders.base import Encoder, mean_pool
from engine.training.encoders.word_vectors import WordVectors


class CNNEncoder(Encoder):
    """`filters` for each width. Mean pooling follows a tanh, as in O-Proto; max pooling a ReLU, as in DBA."""

    def __init__(
        self,
        words: WordVectors,
        max_tokens: int = 40,
        filters: int = 200,
        widths: tuple[int, ...] = (3,),
        pooling: Literal["mean", "max"] = "mean",
        train_words: bool = False,
    ) -> None:
        super().__init__(copy.copy(words.tokenizer), filters * len(widths), max_tokens)
        self.widths, self.pooling = widths, pooling
        self.words = words.embedding(train_words)
        # A convolution is a linear layer over windows. Written so, it exports as a MatMul, which runs in int8.
        self.convolutions = nn.ModuleList(nn.Linear(width * self.words.embedding_dim, filters) for width in widths)

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        words = self.words(ids)
        if mask is not None:
            words = words * mask.unsqueeze(-1)
        features = torch.cat(
            [layer(_windows(words, width)) for width, layer in zip(self.widths, self.convolutions, strict=True)], dim=-1
        )
        if self.pooling == "mean":
            return mean_pool(features.tanh(), mask)
        features = features.relu()
        return (features if mask is None else features * mask.unsqueeze(-1)).max(dim=1).values


def _windows(words: Tensor, width: int) -> Tensor:
    """(batch, tokens, d) -> (batch, tokens, width * d): each word among its neighbours, with zeros past the ends."""
    padded = functional.pad(words, (0, 0, (width - 1) // 2, width // 2))
    return torch.cat([padded[:, start : (start + 1 - width) or None] for start in range(width)], dim=-1)
