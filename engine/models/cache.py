"""Vectors that were computed once, in memory and in the user's cache folder.

The file for a model is a run of records that only grows: a text's hash, its vector, and a checksum. It holds no
text. A record that fails its checksum is ignored, so a damaged cache costs time and never changes a score.
"""

import contextlib
import hashlib
import os
import threading
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import filterfalse
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine.folders import cache_folder
from engine.models.model import CHUNK_TEXTS, Model
from engine.progress import SILENT, Progress
from engine.vectors import Indices, Vectors

MAX_BYTES = 1 << 30
"""A larger file is started afresh, so that old projects' vectors do not pile up."""
FEW_TEXTS = 8
"""So few are encoded sooner than the file is searched. They are not written to it either, as it may have them."""


def _key(text: str) -> int:
    digest = hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, "little")


def _checksums(records: NDArray[np.void]) -> NDArray[np.uint64]:
    return records["vector"].view(np.uint32).sum(axis=1, dtype=np.uint64) + records["key"] + np.uint64(1)


class _Cache:
    def __init__(self, path: Path, dimensions: int) -> None:
        self.path = path
        self.record = np.dtype([("key", "<u8"), ("vector", "<f4", (dimensions,)), ("checksum", "<u8")])
        self.vectors: dict[str, bytes] = {}
        self.keys = np.zeros(0, np.uint64)
        """Of the file's first records, which are scanned only once."""
        self.lock = threading.Lock()

    def remember(self, texts: Iterable[str], vectors: Vectors) -> None:
        self.vectors.update(zip(texts, map(np.ndarray.tobytes, vectors), strict=True))

    def recall(self, texts: list[str]) -> None:
        """Bring into memory what the file has for these texts."""
        wanted = {_key(text): text for text in texts}
        keys = np.sort(np.fromiter(wanted, np.uint64))

        def places(among: NDArray[np.uint64]) -> Indices:
            return np.flatnonzero(keys.take(np.searchsorted(keys, among), mode="clip") == among)

        def take(records: NDArray[np.void]) -> None:
            found = records[places(records["key"])]
            found = found[_checksums(found) == found["checksum"]]
            self.remember(map(wanted.__getitem__, found["key"].tolist()), found["vector"])

        size = self.record.itemsize
        with contextlib.suppress(OSError), self.lock, self.path.open("rb") as file:
            scanned = [self.keys[: os.fstat(file.fileno()).st_size // size]]  # it may have been started afresh
            read = bytearray()
            for place in places(scanned[0]).tolist():
                file.seek(place * size)
                read += file.read(size)
            take(np.frombuffer(read, self.record, len(read) // size))
            file.seek(len(scanned[0]) * size)
            while len(records := np.fromfile(file, self.record, CHUNK_TEXTS)):
                take(records)
                scanned.append(records["key"].copy())
            self.keys = np.concatenate(scanned)

    def append(self, texts: list[str], vectors: Vectors) -> None:
        records = np.zeros(len(texts), self.record)
        records["key"] = [_key(text) for text in texts]
        records["vector"] = vectors
        records["checksum"] = _checksums(records)
        with contextlib.suppress(OSError), self.lock:  # a cache that can't be written only costs time
            self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            self.path.touch(0o600)  # a vector says much about its text
            self.path.chmod(0o600)
            with self.path.open("ab") as file:
                size = os.fstat(file.fileno()).st_size
                if size > MAX_BYTES:
                    file.truncate(0)
                elif torn := size % self.record.itemsize:
                    file.truncate(size - torn)
                file.write(records.tobytes())


@lru_cache(maxsize=4)
def _cache(path: Path, dimensions: int) -> _Cache:
    return _Cache(path, dimensions)


def encode_cached(model: Model, texts: Sequence[str], progress: Progress = SILENT) -> Vectors:
    cache = _cache(cache_folder() / f"{model.card.fingerprint}.vectors", model.card.dimensions)
    missing = list(dict.fromkeys(filterfalse(cache.vectors.__contains__, texts)))
    searched = len(missing) > FEW_TEXTS
    if searched:
        cache.recall(missing)
        missing = [text for text in missing if text not in cache.vectors]
    for start in range(0, len(missing), CHUNK_TEXTS):
        chunk = missing[start : start + CHUNK_TEXTS]
        vectors = model.encode(chunk, progress.part(start, len(missing)))
        cache.remember(chunk, vectors)
        if searched:
            cache.append(chunk, vectors)
    joined = bytearray().join(map(cache.vectors.__getitem__, texts))
    return np.frombuffer(joined, np.float32).reshape(len(texts), model.card.dimensions)
