"""The encoder that a name and the settings call for."""

import torch

from engine.models.lookup import own_model
from engine.training.encoders.base import Encoder
from engine.training.encoders.bilstm import BiLSTMEncoder
from engine.training.encoders.cnn import CNNEncoder
from engine.training.encoders.restore import restore_encoder
from engine.training.encoders.transformer import TransformerEncoder
from engine.training.encoders.word_vectors import load_word_vectors
from engine.training.settings import EncoderName, Settings


def new_encoder(name: EncoderName, source: str, settings: Settings) -> Encoder:
    """`source` is a model of ours to go on from, whatever its encoder, or a sentence-transformers model.

    A new CNN or BiLSTM takes its word vectors from the latter, or from a GloVe file.
    """
    if (model := own_model(source)) or name == "transformer":
        tokens = settings.max_tokens
        encoder = restore_encoder(model, tokens) if model else TransformerEncoder.pretrained(source, tokens)
        table = encoder.get_submodule("table" if isinstance(encoder, TransformerEncoder) else "words")
        table.requires_grad_(settings.train_words)
        return encoder.eval()  # dropout stays off in training too
    words = load_word_vectors(source, settings.word_dimensions)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(settings.seed)
        if name == "cnn":
            return CNNEncoder(words, settings.max_tokens, settings.dimensions, train_words=settings.train_words)
        return BiLSTMEncoder(words, settings.max_tokens, settings.dimensions // 2, train_words=settings.train_words)
