"""Histograms and curves over the scores from 0 to 1, drawn in characters, with the threshold's line through them."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from textual.content import Content

from engine.vectors import Floats

Cell = tuple[str, str]
"""A character and its style."""
Grid = list[list[Cell]]

BLANK: Cell = (" ", "")
BIN_WIDTH = 2
_EIGHTHS = " ▁▂▃▄▅▆▇█"
_BRAILLE_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))


def column_of(score: float, width: int) -> int:
    return min(width - 1, int(score * width))


def histogram(scores: Floats, width: int, height: int, styles: Sequence[str]) -> Grid:
    """`styles` has one entry a column. A bin with anything in it is at least an eighth of a row tall."""
    bins = np.minimum(scores * width, width - 1).astype(int) // BIN_WIDTH
    counts = np.bincount(bins, minlength=width)[np.arange(width) // BIN_WIDTH]
    eighths = np.ceil(counts / max(1, counts.max()) * height * 8).astype(int)
    return [
        [(_EIGHTHS[level], style) for level, style in zip((eighths - 8 * row).clip(0, 8).tolist(), styles, strict=True)]
        for row in reversed(range(height))
    ]


def curves(lines: Sequence[tuple[Floats, str]], width: int, height: int) -> Grid:
    """Each line has two values from 0 to 1 for each column, and a style."""
    grid = [[BLANK] * width for _ in range(height)]
    dots = [[0] * width for _ in range(height)]
    for values, style in lines:
        levels = np.rint((1 - values) * (4 * height - 1)).astype(int).tolist()
        for x, (before, level) in enumerate(zip([levels[0], *levels], levels, strict=False)):
            for y in range(min(before + 1, level), max(before - 1, level) + 1):
                dots[y // 4][x // 2] |= _BRAILLE_DOTS[y % 4][x % 2]
                grid[y // 4][x // 2] = chr(0x2800 + dots[y // 4][x // 2]), style
    return grid


def write(row: list[Cell], column: int, text: str, style: str) -> None:
    """Put the text over the row, moved as little as it takes to fit."""
    text = text[: len(row)]
    column = max(0, min(len(row) - len(text), column))
    row[column : column + len(text)] = [(character, style) for character in text]


def to_content(grid: Grid) -> Content:
    return Content("\n").join(
        Content.assemble(*(("".join(c for c, _ in run), style) for style, run in groupby(row, lambda cell: cell[1])))
        for row in grid
    )
