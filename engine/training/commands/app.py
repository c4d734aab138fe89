"""`fewshot train`. Its commands import torch only once they run."""

from functools import wraps
from typing import Any

import typer

from engine.training.commands.corpus import train_corpus
from engine.training.commands.dba import train_dba
from engine.training.commands.detector import train_request_detector
from engine.training.commands.oproto import train_oproto
from engine.training.commands.options import Command
from engine.training.commands.student import train_student
from engine.training.extra import require_training


def _needing_the_extra(command: Command) -> Command:
    """The check is in the command and not in its group, so that --help works without the extra."""

    @wraps(command)
    def run(**values: Any) -> None:
        require_training("training")
        command(**values)

    return run


train_app = typer.Typer(help="Train a model by one of the two papers' methods, or distil one.", no_args_is_help=True)
train_app.command("oproto")(_needing_the_extra(train_oproto))
train_app.command("dba")(_needing_the_extra(train_dba))
train_app.command("student")(_needing_the_extra(train_student))
train_app.command("corpus")(_needing_the_extra(train_corpus))
train_app.command("detector")(_needing_the_extra(train_request_detector))
