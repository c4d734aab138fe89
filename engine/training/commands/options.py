"""A command's options from the fields of a dataclass."""

import inspect
import shlex
from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields
from functools import wraps
from inspect import Parameter
from typing import Annotated, Any, Optional

import typer

from engine.training.options import flag

Command = Callable[..., None]


def as_options(values: Mapping[str, Any]) -> str:
    """The settings as they would be typed."""
    words = []
    for name, value in values.items():
        words += [flag(name if value else f"no_{name}")] if isinstance(value, bool) else [flag(name), str(value)]
    return shlex.join(words)


def with_settings(defaults: Mapping[str, Any]) -> Callable[[Command], Command]:
    """Give a command one option a field, passed in its `**kwargs` only where the user gave it.

    `defaults` has the settings that apply in each case, by the name that the help gives that case.
    """

    def option(name: str, kind: Any, help: str) -> Parameter:
        values = {case: getattr(settings, name) for case, settings in defaults.items()}
        same = len(set(values.values())) == 1
        shown = str(next(iter(values.values()))) if same else ", ".join(f"{k}: {v}" for k, v in values.items())
        annotation = Annotated[Optional[kind], typer.Option(help=help, show_default=shown)]  # noqa: UP045
        return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)

    def decorate(command: Command) -> Command:
        *own, _ = inspect.signature(command).parameters.values()
        added = [option(each.name, each.type, each.metadata["help"]) for each in fields(next(iter(defaults.values())))]
        names = {parameter.name for parameter in added}

        @wraps(command)
        def run(**values: Any) -> None:
            command(**{name: value for name, value in values.items() if value is not None or name not in names})

        return _with_parameters(run, [*own, *added])

    return decorate


def with_shared(kind: type) -> Callable[[Command], Command]:
    """Put an option for each field of `kind` in the place of the command's parameter of that type."""
    added = [
        Parameter(each.name, Parameter.KEYWORD_ONLY, default=_default(each.default), annotation=each.type)
        for each in fields(kind)
    ]

    def decorate(command: Command) -> Command:
        own = list(inspect.signature(command).parameters.values())
        at = next(at for at, parameter in enumerate(own) if parameter.annotation is kind)

        @wraps(command)
        def run(**values: Any) -> None:
            shared = kind(**{parameter.name: values.pop(parameter.name) for parameter in added})
            command(**{own[at].name: shared}, **values)

        return _with_parameters(run, [*own[:at], *added, *own[at + 1 :]])

    return decorate


def _default(value: object) -> object:
    return Parameter.empty if value is MISSING else value


def _with_parameters(command: Command, parameters: list[Parameter]) -> Command:
    """Typer reads a command's options from these two."""
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command
