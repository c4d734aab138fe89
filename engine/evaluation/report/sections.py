"""What a report says."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from engine.classifier.verdict import DecisionRule
from engine.evaluation.assessment import Assessment
from engine.evaluation.evaluation import Case, Evaluation
from engine.evaluation.figures import (
    answers_summary,
    figures_side_by_side,
    overall_figures,
    percent,
    threshold_figures,
    verdict_figures,
)
from engine.evaluation.goal import settings_of
from engine.evaluation.report.document import Document, Matrix, ScoreChart, Section, Table
from engine.evaluation.versions.comparison import ChangedRow, Comparison, Tally

MATRIX_INTENTS = 24
OUT_OF_DOMAIN, REJECTED = "(out of domain)", "(rejected)"
FAILURES, LOSSES = "Failed checks", "Losses"


def assessment_document(assessment: Assessment) -> Document:
    evaluation, rule = assessment.evaluation, assessment.rule
    sections = [Section("", (*_source(evaluation), *evaluation.notes))]
    if assessment.failures:
        sections.append(Section(FAILURES, tuple(assessment.failures)))
    if len(evaluation.outcomes.top):
        sections += [*_figures(evaluation, rule), *_pictures(evaluation, rule)]
    if comparison := assessment.comparison:
        sections += [Section(f"Against {comparison.old_name}", _overview(comparison)), *_differences(comparison)]
    sections += _breakdown(evaluation, rule)
    if total := len(assessment.tests.texts):
        failed = assessment.failed_tests
        sections += _cases("Failed tests", failed, rule, is_list=False)
        sections.append(Section("", (f"Saved tests: {total - len(failed):,} passed, {len(failed):,} failed",)))
    if comparison and not assessment.failures:
        sections.append(Section("", (f"Passed: no real loss against {comparison.old_name}.",)))
    return Document(f"Evaluation of {assessment.name}", sections)


def comparison_document(comparison: Comparison) -> Document:
    sections = [Section("", _overview(comparison))]
    if losses := tuple(comparison.losses):
        sections.append(Section(LOSSES, losses))
    sections += _differences(comparison)
    if comparison.new.texts:
        new, rule = comparison.new, comparison.new_rule
        sections += [*_pictures(new, rule, " of the new version"), *_cases("Mistakes now", new.mistakes(rule), rule)]
    return Document(f"From {comparison.old_name} to {comparison.new_name}", sections)


def _source(evaluation: Evaluation) -> Iterator[str]:
    outcomes = evaluation.outcomes
    if len(outcomes.top):
        source = {
            "estimate": "An estimate, by cross-validation with simulated out-of-domain text",
            "tests": "Measured on the saved tests",
            "file": "Measured on the file",
        }[evaluation.source]
        yield f"{source}: {len(outcomes.in_scores):,} in domain, {len(outcomes.out_scores):,} out of domain"


def _figures(evaluation: Evaluation, rule: DecisionRule) -> Iterator[Section]:
    outcomes = evaluation.outcomes
    verdicts: list[tuple[str, ...]] = [
        (name, percent(inside), percent(outside), meaning)
        for name, inside, outside, meaning in verdict_figures(outcomes, rule)
    ]
    table = Table(("Verdict", "In domain", "Out of domain", "Meaning"), verdicts, (1, 2))
    yield Section("What becomes of a message", (answers_summary(outcomes, rule),), table)
    for title, figures in (
        ("At any threshold", overall_figures(outcomes)),
        (f"At the threshold, {rule.threshold:.2f}", threshold_figures(outcomes, rule)),
    ):
        rows: list[tuple[str, ...]] = [(figure.name, percent(figure.value), figure.meaning) for figure in figures]
        yield Section(title, (), Table(("Figure", "Value", "Meaning"), rows, (1,)))


def _pictures(evaluation: Evaluation, rule: DecisionRule, whose: str = "") -> Iterator[Section]:
    outcomes = evaluation.outcomes
    chart = ScoreChart(outcomes.in_scores, outcomes.out_scores, rule.threshold_of(None), rule.floor)
    about = f"Each text's top score: in-domain text should score high, the rest low. Set: {settings_of(rule)}."
    yield Section(f"Scores{whose}", (about,), chart)
    rows = evaluation.matrix(rule)
    intents = [row.label for row in rows if row.label is not None]
    named = intents[:MATRIX_INTENTS]
    shown = [row for row in rows if row.label is None or row.label in named]
    counts = [[row.counts[label] for label in (*named, None)] for row in shown]
    columns = [*named, "(no intent)"]
    others = [row.counts.total() - sum(line) for row, line in zip(shown, counts, strict=True)]
    if any(others):
        counts, columns = [[*line, other] for line, other in zip(counts, others, strict=True)], [*columns, "(other)"]
    about = "A row has the texts of one intent, and the columns count what they got."
    about += f" These are the {len(named)} most confused of {len(intents):,} intents." * (len(named) < len(intents))
    matrix = Matrix([row.label or OUT_OF_DOMAIN for row in shown], columns, counts)
    yield Section(f"Confusion matrix{whose}", (about,), matrix)


def _breakdown(evaluation: Evaluation, rule: DecisionRule) -> Iterator[Section]:
    intents = sorted(evaluation.outcomes.per_intent(rule), key=lambda each: each.f1)
    rows = [(each.intent, *map(percent, each[1:4]), f"{each.support:,}") for each in intents]
    yield from _listed("Intents, weakest first", ("Intent", "Precision", "Recall", "F1", "Rows"), rows, (1, 2, 3, 4))
    pairs = [(pair.intent, pair.other, f"{len(pair.cases):,}") for pair in evaluation.confusions]
    yield from _listed("Most confused", ("Intent", "With", "Times"), pairs, (2,))
    if evaluation.source != "tests":
        yield from _cases("Mistakes", evaluation.mistakes(rule), rule)


def _overview(comparison: Comparison) -> tuple[str, ...]:
    rows = {
        "estimate": "folds of the old version's examples, held out of both, and on generic sentences",
        "tests": "the saved tests of both",
        "file": "the file",
    }[comparison.new.source]
    measured = [f"Both versions were measured on {rows}."] if comparison.new.texts else []
    return *measured, comparison.summary, *comparison.notes


def _differences(comparison: Comparison) -> Iterator[Section]:
    kinds = Counter(edit.kind for edit in comparison.edits)
    summary = "; ".join(f"{kind}: {count:,}" for kind, count in kinds.items()).capitalize() or "None"
    edits: list[tuple[str, ...]] = [(edit.kind, edit.place, edit.detail) for edit in comparison.edits]
    table = Table(("Edit", "Intent", "What"), edits, literal=(1, 2), is_list=True)
    if comparison.new.texts and (comparison.edits or comparison.fixed or comparison.broken):
        yield from _measured_differences(comparison)
    yield Section("Edits", (f"{summary}.",), table if edits else None)


def _measured_differences(comparison: Comparison) -> Iterator[Section]:
    sides = (comparison.old.outcomes, comparison.old_rule), (comparison.new.outcomes, comparison.new_rule)
    figures: list[tuple[str, ...]] = [
        (name, percent(old), percent(new), f"{100 * (new - old):+.1f}", meaning)
        for name, old, new, meaning in figures_side_by_side(*sides)
    ]
    yield Section("Figures", (), Table(("Figure", "Old", "New", "Change", "Meaning"), figures, (1, 2, 3)))
    intents = [_tally_row(label, tally) for label, tally in comparison.by_intent.items() if tally.fixed or tally.broken]
    header = "Intent", "Right before", "Right now", "Fixed", "Broken", "Rows"
    yield from _listed("Intents that changed, the greatest loss first", header, intents, (1, 2, 3, 4, 5))
    yield from _changed_rows("Broken", comparison.broken, comparison)
    yield from _changed_rows("Fixed", comparison.fixed, comparison)


def _tally_row(label: str | None, tally: Tally) -> tuple[str, ...]:
    shares = (percent(right / tally.rows) for right in (tally.old_right, tally.new_right))
    return label or OUT_OF_DOMAIN, *shares, *(f"{count:,}" for count in (tally.fixed, tally.broken, tally.rows))


def _changed_rows(title: str, changed: Sequence[ChangedRow], comparison: Comparison) -> Iterator[Section]:
    rows = [
        (new.text, new.label or REJECTED, _got(old, comparison.old_rule), _got(new, comparison.new_rule))
        for old, new in changed
    ]
    return _listed(title, ("Text", "Expected", "Before", "Now"), rows, ())


def _cases(title: str, cases: Sequence[Case], rule: DecisionRule, *, is_list: bool = True) -> Iterator[Section]:
    rows = [(case.text, case.label or REJECTED, _got(case, rule), f"{case.score:.2f}") for case in cases]
    return _listed(title, ("Text", "Expected", "Got", "Score"), rows, (3,), is_list=is_list)


def _got(case: Case, rule: DecisionRule) -> str:
    verdict, intent, _, _ = case.decision(rule)
    if verdict == "ask":
        return f"{intent} (asked)" if intent else "(asked)"
    return intent or REJECTED


def _listed(
    title: str, header: tuple[str, ...], rows: Iterable[tuple[str, ...]], numbers: tuple[int, ...], is_list: bool = True
) -> Iterator[Section]:
    """No section for no rows. Every column but those of numbers holds users' text."""
    literal = tuple(column for column in range(len(header)) if column not in numbers)
    if listed := list(rows):
        yield Section(title, (), Table(header, listed, numbers, literal, is_list))
