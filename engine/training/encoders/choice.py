"""The encoder that a name and the settings call for."""

import torch

from engine.training.encoders.base import Encoder
from engine.training.encoders.bilstm import BiLSTMEncoder
from engine.training.encoders.cnn import CNNEncoder
from engine.training.encoders.transformer import TransformerEncoder
from engine.training.encoders.word_vectors import load_word_vectors
from engine.training.settings import EncoderName, Settings


def new_encoder(name: EncoderName, source: str, settings: Settings) -> Encoder:
    """`source` is the model to start from or, for the CNN and the BiLSTM, to take word vectors from."""
    if name == "transformer":
        transformer = TransformerEncoder(source, settings.max_tokens)
        transformer.table.requires_grad_(settings.train_words)
        return transformer.eval()  # dropout stays off in training too
    words = load_word_vectors(source, settings.word_dimensions)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(settings.seed)
        if name == "cnn":
            return CNNEncoder(words, settings.max_tokens, settings.dimensions, train_words=settings.train_words)
        return BiLSTMEncoder(words, settings.max_tokens, settings.dimensions // 2, train_words=settings.train_words)
