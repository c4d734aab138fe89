"""The parts of a report, apart from any format."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.vectors import Floats


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]
    numbers: tuple[int, ...] = ()
    """The columns that hold numbers."""
    literal: tuple[int, ...] = ()
    """The columns that hold users' text."""
    is_list: bool = False
    """A list may be long, and is cut to what the format has room for."""

    def cut(self, most_rows: int | None, longest: int) -> tuple[list[list[str]], int]:
        """The rows to show, with no cell longer than `longest`, and how many are left out."""
        shown = self.rows[:most_rows] if self.is_list else self.rows
        cells = [[cell if len(cell) <= longest else cell[: longest - 3] + "..." for cell in row] for row in shown]
        return cells, len(self.rows) - len(shown)


class Matrix(NamedTuple):
    """The right answers lie on the diagonal. There may be more columns than rows."""

    labels: list[str]
    columns: list[str]
    counts: list[list[int]]


class ScoreChart(NamedTuple):
    in_domain: Floats
    out_of_domain: Floats
    threshold: float
    floor: float

    def histograms(self, bins: int) -> list[tuple[str, list[int]]]:
        """The name and counts of each kind of row that there is."""
        kinds = ("In domain", self.in_domain), ("Out of domain", self.out_of_domain)
        return [(name, np.histogram(scores, bins, (0, 1))[0].tolist()) for name, scores in kinds if len(scores)]


class Section(NamedTuple):
    title: str
    paragraphs: tuple[str, ...] = ()
    body: Table | Matrix | ScoreChart | None = None


class Document(NamedTuple):
    title: str
    sections: list[Section]
