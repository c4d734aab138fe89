"""`fewshot predict`."""

from typing import Annotated

import typer

from fewshot_tui.cli.console import JsonOption, ProjectArgument, show_json


def predict(
    project: ProjectArgument, texts: Annotated[list[str], typer.Argument()], as_json: JsonOption = False
) -> None:
    """Give a verdict for each text."""
    from engine.api import Classifier

    for prediction in Classifier.load(project).predict_many(texts):
        show_json(prediction.to_dict())
