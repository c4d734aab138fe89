"""`fewshot eval`, `fewshot diff` and `fewshot check`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from engine.errors import InputError
from engine.evaluation.problems.problem import Kind
from fewshot_tui.cli.console import (
    JsonOption,
    LabelColumnOption,
    ProjectArgument,
    TextColumnOption,
    one_column,
    progress_bar,
    say,
    show,
    show_json,
    show_table,
)

if TYPE_CHECKING:
    from engine.evaluation.report.document import Document

LISTED, LONGEST_CELL = 10, 60

TestOption = Annotated[Path | None, typer.Option("--test", metavar="FILE", help="Measure on this labelled file.")]
FullOption = Annotated[bool, typer.Option("--full", help="List every row, not only the first ten.")]
ReportOption = Annotated[
    Path | None, typer.Option("--report", metavar="OUT", help="Also write a report: OUT.html, or OUT.md.")
]


def _fraction(value: float | None) -> float | None:
    if value is not None and not 0 <= value <= 1:
        raise InputError(f"{value:g} is not a fraction from 0 to 1; write 90% as 0.9")
    return value


def _option(text: str) -> Any:
    return typer.Option(metavar="FRACTION", callback=_fraction, help=text)


def evaluate(
    project: ProjectArgument,
    test: TestOption = None,
    estimate: Annotated[bool, typer.Option("--estimate", help="Cross-validate, even with saved tests.")] = False,
    threshold: Annotated[float | None, _option("Try this threshold in place of the project's.")] = None,
    set_goal: Annotated[float | None, _option("Save the thresholds that make this share of answers right.")] = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="OLD", help="Fail on a real loss against this file, or REV:PATH in git.")
    ] = None,
    min_accuracy: Annotated[float | None, _option("Fail if the accuracy is lower.")] = None,
    min_f1: Annotated[float | None, _option("Fail if the macro F1 is lower.")] = None,
    min_recall: Annotated[float | None, _option("Fail if any intent's recall is lower.")] = None,
    max_eer: Annotated[float | None, _option("Fail if the equal error rate is higher.")] = None,
    max_far: Annotated[float | None, _option("Fail if more out-of-domain text is accepted.")] = None,
    max_frr: Annotated[float | None, _option("Fail if more in-domain text is rejected.")] = None,
    text_column: TextColumnOption = None,
    label_column: LabelColumnOption = None,
    full: FullOption = False,
    report: ReportOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure how good the classifier is.

    It is measured on a file, else on the saved tests, else by cross-validating its examples. The saved tests always
    run. Exit 1 if one fails, if a minimum or maximum is missed, or on a loss against OLD.
    """
    from engine.api import build
    from engine.evaluation.assessment import Request, assess
    from engine.evaluation.figures import answers_summary
    from engine.evaluation.gates import Limits
    from engine.evaluation.goal import settings_of, with_rule
    from engine.evaluation.report.file import check_report_path
    from engine.evaluation.report.sections import assessment_document
    from engine.evaluation.versions.version import Version, read_version
    from engine.formats.options import Options
    from engine.project.file import read_project, require_intents

    _check_source(test, estimate)
    if threshold is not None and set_goal is not None:
        raise InputError("--set-goal finds the threshold itself; leave out --threshold")
    loaded = require_intents(read_project(project), project)
    if threshold is not None:
        loaded = replace(loaded, threshold=threshold)
    old = None if baseline is None else read_version(baseline)
    sources = [path for path in (project, test, old and old.path) if path]
    if report:
        check_report_path(report, sources)
    limits = Limits(min_accuracy, min_f1, max_eer, max_far, max_frr, min_recall)
    options = Options(text_column=one_column(text_column), label_column=label_column)
    with progress_bar() as progress:
        request = Request(test, options, estimate, limits, old, set_goal)
        assessment = assess(Version(project.name, loaded, project), request, build, progress)
    if set_goal is not None:
        from engine.project.store import ProjectStore

        rule = assessment.rule
        ProjectStore.open(project).apply("meet a goal", lambda now: with_rule(now, rule))
        say(f"{project}: saved {settings_of(rule)}. {answers_summary(assessment.evaluation.outcomes, rule)}")
    if report:
        _write_report(report, assessment_document(assessment), sources)
    if as_json:
        show_json(assessment.to_dict())
    else:
        _show_document(assessment_document(assessment), full=full)
    for failure in assessment.failures:
        say(f"{project}: {failure}")
    if assessment.failures:
        raise typer.Exit(1)


def diff(
    old: Annotated[str, typer.Argument(metavar="OLD", help="A project file, or REV:PATH in git.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The same, for the later version.")],
    test: TestOption = None,
    estimate: Annotated[bool, typer.Option("--estimate", help="Use OLD's examples, even with saved tests.")] = False,
    text_column: TextColumnOption = None,
    label_column: LabelColumnOption = None,
    full: FullOption = False,
    report: ReportOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare two versions of a project.

    It lists the edits, the figures, and the rows that were fixed and broken. Both versions are measured on the same
    rows: the file, else the saved tests of both, else folds of OLD's examples.
    """
    from engine.api import build
    from engine.evaluation.report.file import check_report_path
    from engine.evaluation.report.sections import comparison_document
    from engine.evaluation.versions.compare import compare
    from engine.evaluation.versions.version import read_version
    from engine.formats.options import Options
    from engine.project.file import require_intents

    _check_source(test, estimate)
    before, after = read_version(old), read_version(new)
    require_intents(after.project, after.path)
    sources = [path for path in (before.path, after.path, test) if path]
    if report:
        check_report_path(report, sources)
    options = Options(text_column=one_column(text_column), label_column=label_column)
    with progress_bar() as progress:
        comparison = compare(before, after, build, progress, test, options, folds=estimate)
    if report:
        _write_report(report, comparison_document(comparison), sources)
    if as_json:
        show_json(comparison.to_dict())
    else:
        _show_document(comparison_document(comparison), full=full)


def check(
    project: ProjectArgument,
    ignore: Annotated[list[Kind] | None, typer.Option(help="Leave out this kind of problem. Can be repeated.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List the problems in a project's examples. The most harmful come first. Exit 1 if there are any."""
    from engine.evaluation.problems.find import find_problems
    from engine.models.lookup import find_model
    from engine.project.file import read_project, require_intents

    loaded = require_intents(read_project(project), project)
    with progress_bar() as progress:
        found = find_problems(loaded, find_model(loaded.model, project), progress)
    problems = [problem for problem in found if problem.kind not in (ignore or ())]
    if as_json:
        show_json({"problems": [problem.to_dict() for problem in problems]})
    else:
        for problem in problems:
            show(f"{problem.kind.value:<11}{problem.message}")
            keep = " If the labels are right, keep them with k in the app." if problem.doubted else ""
            show(f"{'':<11}Fix: {problem.fix.description}.{keep}")
        if not problems:
            show("No problems found.")
    if problems:
        say(f"{project}: {len(problems):,} to fix. In the app's Evaluate tab, f fixes one, and F all of a kind.")
        raise typer.Exit(1)


def _check_source(test: Path | None, estimate: bool) -> None:
    if test and estimate:
        raise InputError("--test and --estimate are two different measurements; choose one")


def _write_report(path: Path, document: "Document", sources: Sequence[Path]) -> None:
    from engine.evaluation.report.file import write_report

    write_report(path, document, sources)
    say(f"Wrote {path}")


def _show_document(document: "Document", *, full: bool) -> None:
    """Without the chart and the matrix, which need a report's room, and the failures, which go to stderr."""
    from engine.evaluation.report.document import Table
    from engine.evaluation.report.sections import FAILURES

    for place, (title, paragraphs, body) in enumerate(document.sections):
        if title == FAILURES or not isinstance(body, Table | None):
            continue
        for line in [""] * bool(place) + [title] * bool(title) + list(paragraphs):
            show(line)
        if body:
            rows, more = body.cut(None if full else LISTED, LONGEST_CELL)
            header, *lines = ([f"  {first}", *rest] for first, *rest in (body.header, *rows))
            show_table(header, lines, right=body.numbers)
            if more:
                show(f"  ... and {more:,} more; --full lists them all")
