"""`fewshot eval`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from engine.errors import InputError
from fewshot_tui.cli.console import JsonOption, ProjectArgument, progress_bar, say, show_json

if TYPE_CHECKING:
    from engine.evaluation.metrics import Outcomes


def _fraction(value: float | None) -> float | None:
    if value is not None and not 0 <= value <= 1:
        raise InputError(f"{value:g} is not a fraction from 0 to 1; write 90% as 0.9")
    return value


def _option(text: str) -> Any:
    return typer.Option(metavar="FRACTION", callback=_fraction, help=text)


def evaluate(
    project: ProjectArgument,
    test: Annotated[Path | None, typer.Option(metavar="FILE", help="Measure on this labelled file.")] = None,
    estimate: Annotated[bool, typer.Option("--estimate", help="Cross-validate, even with saved tests.")] = False,
    threshold: Annotated[float | None, _option("Try this threshold in place of the project's.")] = None,
    min_accuracy: Annotated[float | None, _option("Fail if the accuracy is lower.")] = None,
    min_f1: Annotated[float | None, _option("Fail if the macro F1 is lower.")] = None,
    max_eer: Annotated[float | None, _option("Fail if the equal error rate is higher.")] = None,
    max_far: Annotated[float | None, _option("Fail if more out-of-domain text is accepted.")] = None,
    max_frr: Annotated[float | None, _option("Fail if more in-domain text is rejected.")] = None,
    text_column: Annotated[str | None, typer.Option(metavar="COLUMN", help="The file's column of texts.")] = None,
    label_column: Annotated[str | None, typer.Option(metavar="COLUMN", help="The file's column of intents.")] = None,
    full: Annotated[bool, typer.Option("--full", help="List every intent, pair and mistake.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Measure the classifier: on a file, else on the saved tests, else by cross-validating its examples.

    The saved tests always run. Exit 1 if one fails, or if a given minimum or maximum is missed.
    """
    from engine.api import build
    from engine.evaluation.crossval import cross_validate
    from engine.evaluation.labelled import evaluate_file, evaluate_tests
    from engine.formats.options import Options
    from engine.project.file import read_project
    from engine.threads import one_blas_thread
    from fewshot_tui.cli.evaluation_report import show_evaluation, show_tests

    if test and estimate:
        raise InputError("--test and --estimate are two different measurements; choose one")
    loaded = read_project(project)
    if threshold is not None:
        loaded = replace(loaded, threshold=threshold)
    with progress_bar() as progress:
        predictor = build(loaded, project, progress)
        evaluation = tests = evaluate_tests(loaded, predictor, progress)
        if test:
            options = Options(text_column=text_column, label_column=label_column)
            evaluation = evaluate_file(loaded, predictor, test, progress, options)
        elif estimate or not loaded.tests:
            with one_blas_thread():  # the folds already fill the cores
                evaluation = cross_validate(loaded, predictor, progress)
    at = predictor.threshold
    failed = tests.mistakes(at)
    missed = _missed(evaluation.outcomes, at, (min_accuracy, min_f1), (max_eer, max_far, max_frr))
    if as_json:
        saved = {"total": len(loaded.tests), "failed": [case.to_dict(at) for case in failed]}
        show_json({**evaluation.to_dict(at), "tests": saved, "missed": missed})
    else:
        show_evaluation(evaluation, at, full=full)
        show_tests(tests, at)
    if failed:
        say(f"{project}: {len(failed):,} of {len(loaded.tests):,} saved tests failed")
    for message in missed:
        say(f"{project}: {message}")
    if failed or missed:
        raise typer.Exit(1)


def _missed(
    outcomes: "Outcomes", threshold: float, minima: tuple[float | None, ...], maxima: tuple[float | None, ...]
) -> list[str]:
    """A figure that cannot be measured misses its limit: a gate must not pass for lack of rows."""
    floors = {"accuracy": outcomes.accuracy, "macro F1": outcomes.macro_f1()}
    ceilings = {"EER": outcomes.eer, "FAR": outcomes.far(threshold), "FRR": outcomes.frr(threshold)}
    missed = []
    for figures, limits, sign, side in (
        (floors, minima, 1, "under the minimum"),
        (ceilings, maxima, -1, "over the maximum"),
    ):
        for (name, value), limit in zip(figures.items(), limits, strict=True):
            if limit is not None and value is None:
                missed.append(f"{name} has a limit, but the rows to measure it on are lacking")
            elif limit is not None and value is not None and sign * (limit - value) > 1e-9:
                missed.append(f"{name} is {value:.4f}, {side} of {limit:g}")
    return missed
