"""The one runtime for every model folder."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from engine.models.card import NETWORK_FILE, TOKENIZER_FILE, VECTORS_FILE, ModelCard, damaged
from engine.models.characters import share_in_scripts, spell_symbols
from engine.models.tokens import Tokens, load_tokens
from engine.progress import SILENT, Progress
from engine.tensors import load as load_tensors
from engine.threads import cores, in_threads
from engine.vectors import Vectors, unit

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

# Unless told so before it loads, onnxruntime stores a device id and uploads usage events.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

T = TypeVar("T")

BATCH_TOKENS = 512
"""Enough to fill the matrix kernels, and few enough to stay in the processor's cache."""
CHUNK_TEXTS = 4096
CHARACTERS_PER_TOKEN = 12
"""More than real text has, so that cutting a long text before it is tokenised loses nothing."""
LEAST_READABLE = 0.5
"""The share of a text's letters that the model must know for its score to count."""


class Model:
    """Turns texts into vectors. Its files load on first use; it is thread-safe, and pickles as its folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.card = ModelCard.read(folder)
        self.max_characters = self.card.max_tokens * CHARACTERS_PER_TOKEN

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.folder,)

    @cached_property
    def tokens(self) -> Tokens:
        return self._load(TOKENIZER_FILE, lambda path: load_tokens(path, self.card.max_tokens))

    @cached_property
    def session(self) -> "InferenceSession":
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # whole batches side by side beat threads within one
        options.log_severity_level = 4
        providers, slower = ["CPUExecutionProvider"], ["SkipLayerNormFusion"]  # its kernel is not vectorised
        start = partial(onnxruntime.InferenceSession, providers=providers, disabled_optimizers=slower)
        return self._load(NETWORK_FILE, lambda path: start(path, options))

    @cached_property
    def background(self) -> Vectors:
        """Vectors of texts on all kinds of topics, which stand in for out-of-domain examples in a fit."""
        stored = self._load(VECTORS_FILE, lambda path: load_tensors(Path(path).read_bytes())["background"])
        return unit(stored.astype(np.float32))

    def encode(self, texts: Sequence[str], progress: Progress = SILENT) -> Vectors:
        """One unit vector a text, whatever else is in the batch."""
        vectors = np.zeros((len(texts), self.card.dimensions), np.float32)
        for start in range(0, len(texts), CHUNK_TEXTS):
            chunk = [self._prepare(text) for text in texts[start : start + CHUNK_TEXTS]]
            done = start
            for rows, encoded in self._encode_chunk(chunk):
                vectors[start:][rows] = encoded
                done += len(rows)
                progress.step("Encoding", done, len(texts))
        return vectors

    def truncates(self, text: str) -> bool:
        """Whether the model reads only the start of this text."""
        if len(text) > self.max_characters:
            return True
        text = self._prepare(text)
        return len(text) + 2 > self.card.max_tokens and self.tokens.overflows(text)

    def has_word(self, word: str) -> bool:
        """Whether the word is one token, under any of the three ways that tokenizers mark a word's start."""
        find = self.tokens.find
        return find(word) is not None or find(f"▁{word}") is not None or find(f"Ġ{word}") is not None

    def readable(self, text: str) -> float:
        """The share of the letters that are in scripts that the model knows."""
        return share_in_scripts(text[: self.max_characters], self.card.scripts)

    def can_read(self, text: str) -> bool:
        return self.readable(text) >= LEAST_READABLE

    def _prepare(self, text: str) -> str:
        return self.card.prompt + spell_symbols(text[: self.max_characters])

    def _encode_chunk(self, texts: list[str]) -> Iterator[tuple[list[int], Vectors]]:
        """Batches hold texts of one length, so that nothing is spent on padding."""
        ids = self.tokens.ids(texts)
        by_length = defaultdict(list)
        for row, tokens in enumerate(ids):
            if tokens:
                by_length[len(tokens)].append(row)
        batches = [
            rows[start : start + size]
            for length, rows in sorted(by_length.items(), reverse=True)
            for size in [max(1, BATCH_TOKENS // length)]
            for start in range(0, len(rows), size)
        ]
        session = self.session

        def run(rows: list[int]) -> tuple[list[int], Vectors]:
            return rows, unit(session.run(None, {"ids": np.array([ids[row] for row in rows], np.int64)})[0])

        return in_threads(run, batches, cores())

    def _load(self, name: str, load: Callable[[str], T]) -> T:
        try:
            return load(str(self.folder / name))
        except Exception as error:  # none of the three libraries has a narrower class for a bad file
            raise damaged(self.folder / name) from error
