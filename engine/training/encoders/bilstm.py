"""O-Proto's other encoder: a bidirectional LSTM over word vectors, mean-pooled to the CNN's size."""

import copy

import torch
from torch import Tensor, nn

from engine.training.encoders.base import Encoder, mean_pool
from engine.training.encoders.word_vectors import WordVectors


class BiLSTMEncoder(Encoder):
    def __init__(self, words: WordVectors, max_tokens: int = 40, hidden: int = 100, train_words: bool = False) -> None:
        super().__init__(copy.copy(words.tokenizer), 2 * hidden, max_tokens)
        self.words = words.embedding(train_words)
        # Two one-way layers, because a two-way one would read the padding first, and packing it is slow on a CPU.
        self.forwards = nn.LSTM(self.words.embedding_dim, hidden, batch_first=True)
        self.backwards = nn.LSTM(self.words.embedding_dim, hidden, batch_first=True)

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        ahead, _ = self.forwards(self.words(ids))
        behind, _ = self.backwards(self.words(_reversed(ids, mask)))
        return mean_pool(torch.cat([ahead, behind], dim=-1), mask)


def _reversed(ids: Tensor, mask: Tensor | None) -> Tensor:
    """Each text back to front, with its padding still at the end."""
    if mask is None:
        return ids.flip(1)
    places = mask.sum(dim=1, keepdim=True).long() - 1 - torch.arange(ids.shape[1], device=ids.device)
    return ids.gather(1, places.clamp_min(0))
