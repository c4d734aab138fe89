"""The `fewshot` command. Only the module of the command that runs is imported."""

import atexit
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Any

import typer
from typer.core import TyperGroup

from engine.errors import Cancelled, InputError
from fewshot_tui.cli.console import HELP_OPTIONS, VersionOption, open_closed_streams, say

# In the order of `fewshot --help`. Each is a function, or a Typer group.
COMMANDS: dict[str, str] = {
    "import": "fewshot_tui.cli.transfer:import_files",
    "export": "fewshot_tui.cli.transfer:export",
    "sync": "fewshot_tui.cli.sync:sync",
    "predict": "fewshot_tui.cli.predict:predict",
    "eval": "fewshot_tui.cli.evaluate:evaluate",
    "check": "fewshot_tui.cli.evaluate:check",
    "diff": "fewshot_tui.cli.evaluate:diff",
    "adapt": "fewshot_tui.cli.adapt:adapt",
    "discover": "fewshot_tui.cli.discover:discover",
    "serve": "fewshot_tui.cli.serve:serve",
    "models": "fewshot_tui.cli.models:models_app",
    "train": "fewshot_tui.cli.train:train_app",
}


def main(args: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status: 1 for a failed check, 2 for bad input."""
    args = list(sys.argv[1:] if args is None else args)
    open_closed_streams()
    atexit.register(gc.freeze)  # The collector's last pass would be a tenth of a short command.
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A file or a pipe gets UTF-8, since Windows's legacy code page would lose most scripts. A terminal has its own
        # encoding, and a text that this lacks is no reason to stop.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    if args and args[0].lower().endswith(".toml"):
        say(f"error: {args[0]} is no command; open it with fewshot-tui, or put a command first, as in fewshot predict")
        return 2
    app = build_app(args[:1] if args and args[0] in COMMANDS else COMMANDS)
    try:
        with _tidy_termination():
            app(args, prog_name="fewshot")
    except SystemExit as exit:
        return int(exit.code or 0)
    return 0


class _Terminated(SystemExit):
    """A signal, as an exception, so that half-written files are removed on the way out."""


@contextmanager
def _tidy_termination() -> Iterator[None]:
    """The process still ends by the signal, as its caller expects."""

    def terminate(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        raise _Terminated(number)

    numbers = (number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP"))
    in_main = threading.current_thread() is threading.main_thread()
    ours = [number for number in numbers if in_main and signal.getsignal(number) == signal.SIG_DFL]
    for number in ours:
        signal.signal(number, terminate)
    try:
        yield
    except _Terminated as ending:
        signal.raise_signal(ending.args[0])
    finally:
        for number in ours:
            signal.signal(number, signal.SIG_DFL)


class _Commands(TyperGroup):
    """Turns each failure that is not a bug into one line and an exit status."""

    def invoke(self, ctx: Any) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except BrokenPipeError:
            _drop_output()
            raise typer.Exit from None
        except InputError as error:
            say(f"error: {error}")
        except OSError as error:
            say(f"error: {error.filename or 'input or output'}: {error.strerror or error}")
            if not error.filename:
                _drop_output()
        except Cancelled:
            raise typer.Exit(130) from None
        raise typer.Exit(2)


def build_app(names: Iterable[str]) -> typer.Typer:
    app = typer.Typer(
        cls=_Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    app.callback(context_settings=HELP_OPTIONS)(_fewshot)
    for name in names:
        command = resolve_name(COMMANDS[name])
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _fewshot(version: VersionOption = False) -> None:
    """Few-shot intent classifiers that reject out-of-domain text. To open the app, run fewshot-tui."""


def _drop_output() -> None:
    """The reader has gone, or the disk is full. Python flushes once more at exit, and must not fail there."""
    if sys.__stdout__ and sys.stdout is sys.__stdout__:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.__stdout__.fileno())
