"""Slow work, kept off the UI thread."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

from textual.dom import DOMNode

from engine.errors import Cancelled, InputError
from engine.progress import Progress
from fewshot_tui.type_ahead import TypeAheadApp

T = TypeVar("T")
REPORT_EVERY = 0.1
LULL = 0.25
"""Seconds without a key, for which patient work waits."""


def explain(error: Exception) -> str:
    """The failure in one line."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"Unexpected {type(error).__name__}: {error}"


@dataclass(frozen=True)
class _Request:
    work: Callable[[Progress], Any]
    done: Callable[[Any], object]
    failed: Callable[[str], object] | None
    stop: threading.Event = field(default_factory=threading.Event)


class Job:
    """Runs one piece of work at a time in a thread. Of the requests that arrive meanwhile, only the last is run.

    Every callback is called on the UI thread. The work is cancelled when `owner` is removed or the app quits.
    `patient` is for work that nobody asked for. Threads share one interpreter, so it waits for a lull in the typing,
    both before it starts and at each step of its progress.
    """

    def __init__(
        self, owner: DOMNode, report: Callable[[str, int, int], object] | None = None, *, patient: bool = False
    ) -> None:
        self._owner = owner
        self._patient = patient
        self._report = report
        self._current: _Request | None = None
        self._next: _Request | None = None
        self._draining = False
        # Not a shared pool: long work would take the probe's turn, and each thread would keep the memory of a fit.
        self._thread = ThreadPoolExecutor(1)

    @property
    def running(self) -> bool:
        """Whether a result is still to come."""
        return self._next is not None or (self._current is not None and not self._current.stop.is_set())

    def start(
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        failed: Callable[[str], object] | None = None,
        *,
        interrupt: bool = True,
    ) -> None:
        """`failed` takes the message, which is otherwise shown as a notification.

        Work under way is cancelled and its result dropped, unless `interrupt` is false.
        """
        if interrupt:
            self.cancel()
        self._next = _Request(work, done, failed)
        if not self._draining:
            self._draining = True
            self._owner.run_worker(self._drain, group="jobs")  # type: ignore[arg-type]

    def cancel(self) -> None:
        self._next = None
        if self._current:
            self._current.stop.set()

    async def _drain(self) -> None:
        try:
            while request := self._next:
                self._current, self._next = request, None
                await self._run(request)
        finally:
            self.cancel()
            self._draining = False

    async def _run(self, request: _Request) -> None:
        progress = self._progress(request)

        def work() -> Any:
            if self._patient:
                request.stop.wait(LULL)
                progress.step("", 0, 0)
            return request.work(progress)

        try:
            result = await asyncio.wrap_future(self._thread.submit(work))
        except Cancelled:
            request.stop.set()
        except Exception as error:
            if self._finish(request):
                (request.failed or self._notify)(explain(error))
        else:
            if self._finish(request):
                request.done(result)

    def _finish(self, request: _Request) -> bool:
        """Mark the request as over, and tell whether anyone still waits for it."""
        wanted = not request.stop.is_set() and self._owner.is_attached and self._owner.app.is_running
        request.stop.set()
        return wanted

    def _notify(self, message: str) -> None:
        self._owner.app.notify(message, severity="error")

    def _progress(self, request: _Request) -> Progress:
        loop, app = asyncio.get_running_loop(), self._owner.app
        # Work that ends within the first interval never reports, so quick work does not make a bar flicker.
        reported = time.monotonic()

        def deliver(stage: str, done: int, total: int) -> None:
            if self._report and not request.stop.is_set():
                self._report(stage, done, total)

        def report(stage: str, done: int, total: int) -> None:
            nonlocal reported
            while self._patient and isinstance(app, TypeAheadApp) and time.monotonic() < app.last_key_at + LULL:
                if request.stop.wait(LULL / 5):
                    raise Cancelled
            if self._report and time.monotonic() - reported >= REPORT_EVERY:
                reported = time.monotonic()
                loop.call_soon_threadsafe(deliver, stage, done, total)

        return Progress(report, request.stop.is_set)
