"""`fewshot train detector`."""

import json
from pathlib import Path
from typing import Annotated

import typer


def train_request_detector(
    requests: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Labelled files of requests to bots.")],
    documents: Annotated[list[Path], typer.Option(metavar="FILE", help="One of reviews or news. Can be repeated.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the weights, as JSON.")],
) -> None:
    """Learn which sentences of a message are worded as requests. The package has its own weights."""
    from engine.files import write_atomically
    from engine.formats.reading import read_rows
    from engine.formats.replacing import would_replace
    from engine.training.request_detector import train_detector
    from engine.training.tasks import Task

    would_replace(out, [*requests, *documents])  # Earlier weights may go, but not a project or an input.
    asked, told = ([Task(path.stem, read_rows(path)) for path in paths] for paths in (requests, documents))
    weights = json.dumps(train_detector(asked, told), separators=(",", ":"))
    write_atomically(out, weights.encode(), [*requests, *documents])
