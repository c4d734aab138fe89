"""A long stream of texts, shared with further processes. Reading a text is Python, which threads can't share."""

import pickle
import signal
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Self

from engine.classifier.prediction import Prediction
from engine.classifier.predictor import Predictor
from engine.threads import cores, on_cores, one_blas_thread

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

MOST_PROCESSES = 6
"""Each holds the model, and the one that writes the results keeps up with no more."""
LEAST_SHARE, START_AFTER = 4_000, 150_000
"""In characters: of one batch for each process, and of all such batches before any process is started."""


def _work(connection: "Connection", own_cores: int) -> None:
    """Ends with the connection, and so also when the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, OSError), one_blas_thread(), on_cores(own_cores):
        predictor: Predictor = pickle.loads(connection.recv_bytes())
        connection.send(predictor.predict("hello"))
        while True:
            connection.send(predictor.predict_many(connection.recv()))


def _block_ctrl_c() -> None:
    """In this thread, and so in a process that it starts, which could not ignore the signal until its imports end."""
    from multiprocessing import resource_tracker

    if hasattr(signal, "pthread_sigmask"):
        resource_tracker.ensure_running()  # Starting it lifts the block.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


class Workers:
    """Works alone until the others are ready, and again in place of one that has died."""

    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor
        self._processes = min(cores(), MOST_PROCESSES)
        self._characters = 0
        self._ready: list[Connection] = []
        self._starting: list[threading.Thread] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for thread in self._starting:
            thread.join()
        while self._ready:
            self._ready.pop().close()

    def predict_many(self, texts: Sequence[str]) -> list[Prediction]:
        characters = sum(map(len, texts))
        others = self._ready[: max(0, min(len(texts), characters // LEAST_SHARE) - 1)]
        self._characters += characters if characters >= 2 * LEAST_SHARE else 0
        if self._characters > START_AFTER and self._processes > 1 and not self._starting:
            pickled = pickle.dumps(self._predictor)
            self._starting = [threading.Thread(target=self._start, args=(pickled,)) for _ in range(1, self._processes)]
            for thread in self._starting:
                thread.start()
        by_length, count = sorted(texts, key=len), len(others) + 1
        shares = {connection: by_length[at::count] for at, connection in enumerate(others, 1)}
        for connection, share in shares.items():
            with suppress(OSError):  # It shows again when the results are due.
                connection.send(share)
        with on_cores(cores() // count):
            found = self._predictor.predict_many(by_length[::count])
        for connection, share in shares.items():
            try:
                found += connection.recv()
            except (EOFError, OSError):
                self._ready.remove(connection)
                found += self._predictor.predict_many(share)
        by_text = {prediction.text: prediction for prediction in found}
        return [by_text[text] for text in texts]

    def _start(self, pickled: bytes) -> None:
        import multiprocessing

        with suppress(EOFError, OSError):
            _block_ctrl_c()
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            with theirs:
                context.Process(target=_work, args=(theirs, cores() // self._processes), daemon=True).start()
            ours.send_bytes(pickled)
            ours.recv()
            self._ready.append(ours)
