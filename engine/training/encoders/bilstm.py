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
        ahead = _states(self.forwards, self.words(ids))
        behind = _states(self.backwards, self.words(_reversed(ids, mask)))
        return mean_pool(torch.cat([ahead, behind], dim=-1), mask)


def _reversed(ids: Tensor, mask: Tensor | None) -> Tensor:
    """Each text back to front, with its padding still at the end."""
    if mask is None:
        return ids.flip(1)
    places = mask.sum(dim=1, keepdim=True).long() - 1 - torch.arange(ids.shape[1], device=ids.device)
    return ids.gather(1, places.clamp_min(0))


def _states(layer: nn.LSTM, words: Tensor) -> Tensor:
    """(texts, tokens, d) -> (texts, tokens, hidden). Export names ONNX's own LSTM: tracing can fix the length."""
    if not torch.onnx.is_in_onnx_export():
        return layer(words)[0]

    def onnx_order(weight: Tensor) -> Tensor:
        """torch's gates are input, forget, cell, output; ONNX has the output second."""
        size = layer.hidden_size
        return torch.cat([weight[:size], weight[3 * size :], weight[size : 3 * size]])[None]

    weights, recurrent, *biases = map(onnx_order, layer.parameters())
    inputs = [words.transpose(0, 1), weights, recurrent, torch.cat(biases, dim=1)]
    shape = words.shape[1], 1, words.shape[0], layer.hidden_size
    states = torch.onnx.ops.symbolic(
        "::LSTM", inputs, {"hidden_size": layer.hidden_size}, dtype=words.dtype, shape=shape
    )
    return states[:, 0].transpose(0, 1)
