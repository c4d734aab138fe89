"""The stored results: one JSON line a job."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

RESULTS = Path(__file__).resolve().parents[1] / "results"


def read_results(path: Path) -> dict[str, Any]:
    """Each job's result, by its name. A line that another worker is still writing has no end yet."""
    lines = path.read_text("utf-8").split("\n")[:-1] if path.exists() else []
    return {record["job"]: record["result"] for record in map(json.loads, lines)}


def under(results: dict[str, Any], prefix: str) -> dict[str, Any]:
    """The jobs that are named `prefix` or start with it and a slash, by the rest of their names."""
    return {name[len(prefix) + 1 :]: each for name, each in results.items() if f"{name}/".startswith(f"{prefix}/")}


def mean(rows: Iterable[Sequence[float]]) -> list[float]:
    """Column by column."""
    return [fmean(column) for column in zip(*rows, strict=True)]
