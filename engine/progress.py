"""How long work reports to its caller, and learns that it should stop."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.errors import Cancelled


@dataclass(frozen=True)
class Progress:
    """`report` takes the stage's name, the steps done and the steps in all."""

    report: Callable[[str, int, int], None] = lambda stage, done, total: None
    cancelled: Callable[[], bool] = lambda: False

    def step(self, stage: str, done: int, total: int) -> None:
        if self.cancelled():
            raise Cancelled
        self.report(stage, done, total)

    def part(self, before: int, total: int) -> "Progress":
        """For a piece of the work that begins once `before` of `total` steps are done."""
        return Progress(lambda stage, done, _: self.report(stage, before + done, total), self.cancelled)

    def named(self, stage: str) -> "Progress":
        """Reports every step under one name."""
        return Progress(lambda _, done, total: self.report(stage, done, total), self.cancelled)


SILENT = Progress()
