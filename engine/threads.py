"""Sharing the cores: work side by side, with numpy's idle BLAS threads, which spin, kept off them."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_lock = threading.Lock()
_limit = ExitStack()
_callers = 0
_share: ContextVar[int] = ContextVar("cores", default=0)


def cores() -> int:
    """Those that this thread may use: all, unless it is one of several workers."""
    return _share.get() or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    token = _share.set(max(1, count))
    try:
        yield
    finally:
        _share.reset(token)


def in_threads(work: Callable[[Item], Result], items: Sequence[Item], threads: int) -> Iterator[Result]:
    """The results in order. Once the caller stops taking them, no more are begun."""
    if (threads := min(len(items), threads)) <= 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads, initializer=_share.set, initargs=(-(-cores() // threads),))
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(cancel_futures=True)


@cache
def _controller() -> Any:
    import numpy  # noqa: F401 (the controller sees only libraries that are loaded)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit holds for the whole process, so the last thread to leave puts the program's own setting back."""
    global _callers
    with _lock:
        if not _callers:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _callers += 1
    try:
        yield
    finally:
        with _lock:
            _callers -= 1
            if not _callers:
                _limit.close()
