"""`fewshot predict`: one line out for each text in, as soon as it can be given; or the table again, with verdicts."""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engine.errors import InputError
from engine.progress import Progress
from engine.text import printable
from fewshot_tui.cli.console import JsonOption, ProjectArgument, progress_bar, say, show, to_json

if TYPE_CHECKING:
    from engine.classifier.prediction import Prediction
    from engine.classifier.predictor import Predictor

Predict = Callable[[Sequence[str]], list["Prediction"]]

REJECTED = "(out of domain)"
REMEMBERED_TEXTS, REMEMBERED_LENGTH = 5_000, 60
SHOWN_LENGTH = 120


def predict(
    project: ProjectArgument,
    texts: Annotated[list[str] | None, typer.Argument(metavar="[TEXT]...", help="Texts, each in quotes.")] = None,
    file: Annotated[
        Path | None, typer.Option(metavar="FILE|-", help="One text a line, or a table; - is standard input.")
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="The column or key that holds the texts. Repeat it to join several."),
    ] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The workbook's sheet to read.")] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Write FILE's table here, with intent, score and verdict: .csv, .xlsx, .jsonl."
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the --out file if it exists.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Give each text its verdict and score."""
    from engine.api import build
    from engine.classifier.workers import Workers
    from engine.project.file import read_project, require_intents
    from engine.threads import one_blas_thread

    # These are said before the fit, which can take a while.
    if not texts and file is None and sys.stdin.isatty():
        raise InputError('nothing to predict; give a "text" in quotes, or --file FILE')
    path, columns = None if str(file) == "-" else file, column or []
    if path and not path.exists():
        raise InputError(f"{file}: no such file; check the path")
    if out:
        _check_out(out, path, force=force, alone=not (texts or as_json))
    with progress_bar() as progress:
        predictor = build(require_intents(read_project(project), project), project, progress)

    on_terminal = sys.stdout.isatty() and not out
    # Verdicts that scroll past are their own progress, and a bar would be drawn among them.
    with progress_bar(hidden=on_terminal) as progress, one_blas_thread(), Workers(predictor) as workers:
        total = len(texts or ()) + _line_count(path) if sys.stderr.isatty() and not on_terminal else 0
        predict_batch = _reporting(workers.predict_many, progress, total)
        if out:
            from engine.formats.texts import open_table
            from engine.formats.verdict_table import write_verdicts

            with open_table(path, columns, sheet) as (source, table):
                summary = write_verdicts(source, table, out, predict_batch, (path, project), replace=force)
        else:
            line = _line_writer(predictor, as_json=as_json, on_terminal=on_terminal)
            for batch in _batches(texts, file is not None or not texts, path, columns, sheet):
                sys.stdout.write("".join([line(prediction) + "\n" for prediction in predict_batch(batch)]))
                sys.stdout.flush()
    if out:
        show(f"Wrote {out}, {summary}")


def _check_out(out: Path, path: Path | None, *, force: bool, alone: bool) -> None:
    from engine.formats.replacing import check_free
    from engine.formats.verdict_table import check_suffix

    if not alone:
        raise InputError("--out writes the table that --file names; leave out --json and any texts")
    check_suffix(out)
    check_free(out, [path], replace=force)


def _batches(
    texts: list[str] | None, from_file: bool, path: Path | None, columns: list[str], sheet: str | None
) -> Iterator[list[str]]:
    if texts:
        yield texts
    if from_file:
        from engine.formats.texts import stream_batches

        yield from stream_batches(path, columns, sheet)


def _line_count(file: Path | None) -> int:
    """For the progress bar; 0 where lines are not texts, or can be read only once."""
    if file is None or not file.is_file() or file.suffix.lower() in (".xlsx", ".json", ".yml", ".yaml", ".zip"):
        return 0
    with file.open("rb") as stream:
        return sum(block.count(b"\n") for block in iter(partial(stream.read, 1 << 20), b""))


def _reporting(predict_many: Predict, progress: Progress, total: int) -> Predict:
    """Moves the bar, and says each of the model's notes once. Logs repeat themselves, so short texts are remembered."""
    said: set[str] = set()
    known: dict[str, Prediction] = {}
    done = 0

    def predict_batch(texts: Sequence[str]) -> list["Prediction"]:
        nonlocal done
        unknown = list(dict.fromkeys(text for text in texts if text not in known))
        new = dict(zip(unknown, predict_many(unknown), strict=True))
        predictions = [new.get(text) or known[text] for text in texts]
        if len(known) < REMEMBERED_TEXTS:
            known.update((text, each) for text, each in new.items() if len(text) <= REMEMBERED_LENGTH)
        for text, prediction in new.items():
            for note in prediction.notes:
                if note not in said:
                    said.add(note)
                    say(f"note, from text {done + texts.index(text) + 1:,}: {note}")
        done += len(texts)
        progress.step("Predicting", done, total if done <= total else 0)
        return predictions

    return predict_batch


def _line_writer(predictor: "Predictor", *, as_json: bool, on_terminal: bool) -> Callable[["Prediction"], str]:
    if as_json:
        return lambda prediction: to_json(prediction.to_dict())
    names = {None: REJECTED} | {name: printable(name) for name in predictor.intents}
    if not on_terminal:
        return lambda prediction: f"{names[prediction.intent]}\t{prediction.score:.2f}\t{printable(prediction.text)}"
    width = max(map(len, names.values()))

    def aligned(prediction: "Prediction") -> str:
        remarks = "".join(f"  [{remark}]" for remark in _remarks(prediction))
        shown = printable(_start(prediction.text) + remarks)
        return f"{names[prediction.intent]:{width}}  {prediction.score:.2f}  {shown}"

    return aligned


def _start(text: str) -> str:
    """A terminal gets the start of a mail. Its deciding passage follows among the remarks."""
    return text if len(text) <= SHOWN_LENGTH else text[: SHOWN_LENGTH // 2].rstrip() + "…"


def _remarks(prediction: "Prediction") -> Iterator[str]:
    if prediction.verdict == "ask":
        yield f"ask: {' or '.join(prediction.options)}"
    elif prediction.intent is None and prediction.score > 0 and not prediction.refused:
        yield f"closest: {prediction.best}, needs {prediction.threshold:.2f}"
    if prediction.refused:
        yield f"refuses {', '.join(prediction.refused)}"
    if prediction.may_refuse:
        yield f"may refuse {prediction.may_refuse}"
    if prediction.passage != prediction.text:
        yield f'from "{_start(prediction.passage)}"'
    for request in prediction.requests:
        if request.intent != prediction.intent:
            yield f'also {request.intent} {request.score:.2f}: "{request.text}"'
