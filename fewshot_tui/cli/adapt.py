"""`fewshot adapt`: adapt a project to a corpus and keep the result, or undo that."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from engine.errors import InputError
from engine.progress import Progress
from fewshot_tui.cli.console import JsonOption, ProjectArgument, progress_bar, say, show, show_json, show_table

if TYPE_CHECKING:
    from engine.classifier.predictor import Predictor
    from engine.corpus.adapt.comparison import Changed, Comparison
    from engine.corpus.adapt.pipeline import AdaptationReport
    from engine.corpus.corpus import Corpus

CORPUS_HELP = "Unlabelled messages, one a line; a chat log; or a CSV, xlsx or JSON file; - is standard input."
ColumnOption = Annotated[str | None, typer.Option(help="The column or key that holds the texts in CORPUS.")]
SHOWN = 12
NO_INTENT = "(below threshold)"
KEPT = "Kept."
KEPT_ANYWAY = "Kept all the same: it does no harm, and a small gain would not show in so few texts. --undo deletes it."


def read_corpus(file: Path, column: str | None, predictor: "Predictor", progress: Progress) -> "Corpus":
    from engine.corpus.corpus import Corpus

    return Corpus.open(None if str(file) == "-" else file, predictor, progress, column)


def corpus_as_json(corpus: "Corpus") -> dict[str, Any]:
    return {"lines": corpus.total, "distinct": corpus.distinct, "read": len(corpus), "notes": corpus.notes}


def adapt(
    project: ProjectArgument,
    corpus: Annotated[Path | None, typer.Argument(metavar="[CORPUS]", help=CORPUS_HELP)] = None,
    new_domain: Annotated[
        bool, typer.Option("--new-domain", help="CORPUS is on another subject than the examples, with the same labels.")
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Delete the adaptation and the lines that it retains.")] = False,
    column: ColumnOption = None,
    as_json: JsonOption = False,
) -> None:
    """Adapt the classifier to how your users write, or to a new domain, with no labels."""
    if undo and (corpus or new_domain):
        raise InputError("--undo takes no corpus; give one or the other")
    if undo:
        _undo(project, as_json)
    elif corpus:
        _adapt(project, corpus, column, new_domain, as_json)
    else:
        raise InputError("nothing to adapt to; give a CORPUS file, or --undo")


def _undo(path: Path, as_json: bool) -> None:
    from engine.corpus.adapt.store import undo

    undone = undo(path)
    if not undone and not path.is_file():
        raise InputError(f"{path}: no such project; check the path")
    if as_json:
        show_json({"undone": undone})
    else:
        show(f"Deleted the adaptation of {path}." if undone else f"{path} has no adaptation.")


def _adapt(path: Path, file: Path, column: str | None, new_domain: bool, as_json: bool) -> None:
    from engine.api import build
    from engine.corpus.adapt.store import keep
    from engine.corpus.adapt.workflow import propose
    from engine.project.file import read_project

    project = read_project(path)
    with progress_bar() as progress:
        predictor = build(project, path, progress, adapted=False)
        corpus = read_corpus(file, column, predictor, progress)
        proposal = propose(path, project, predictor, corpus, progress, new_domain=new_domain)
    report, made = proposal.report, proposal.report.adaptation
    saved = keep(path, made, None if str(file) == "-" else file) if made else None
    opening = [f"{report.conclusion} {_advice(report)}".strip(), report.coverage.summary, *corpus.notes]
    if made:
        closing = (
            f"{KEPT if report.gains else KEPT_ANYWAY} {saved} holds {len(made.lines.texts):,} lines of the corpus, "
            "so git ignores it. To ship it, copy it with the project or add it with `git add --force`."
        )
    else:
        closing = f"Nothing was kept. {proposal.earlier}".strip()
    if as_json:
        say(message := " ".join([*opening, closing]))
        show_json(
            {
                "kept": bool(made),
                "file": saved and str(saved),
                "message": message,
                "gains": report.gains,
                "far": report.coverage.far,
                "corpus": {**corpus_as_json(corpus), "retained": len(made.lines.texts) if made else 0},
                "stages": [asdict(stage) for stage in report.stages],
                **_as_json(proposal.comparison),
            }
        )
        return
    for line in opening:
        show(line)
    if not report.obstacle:
        show()
        show_table(["Stage", "Kept", "Why"], [(s.name, "yes" if s.kept else "no", s.reason) for s in report.stages])
    if made:
        _show(proposal.comparison)
    show()
    show(closing)


def _advice(report: "AdaptationReport") -> str:
    if report.coverage.far and not report.new_domain:
        return "If the corpus is a new domain for the same labels, add --new-domain."
    if report.gains or report.obstacle:
        return ""
    return "A few labels will do more: open the corpus in the app's Review page (F4, then 2)."


def _as_json(comparison: "Comparison") -> dict[str, Any]:
    def changed(change: "Changed") -> dict[str, Any]:
        sides = change.decision._asdict().items()
        return {
            "text": change.text,
            "intent": {side: decision.intent for side, decision in sides},
            "verdict": {side: decision.verdict for side, decision in sides},
            "score": change.score._asdict(),
        }

    return {
        "verdicts": {verdict: shares._asdict() for verdict, shares in comparison.verdicts.items()},
        "accepted": comparison.accepted._asdict(),
        "threshold": comparison.threshold._asdict(),
        "intents": [
            {"intent": intent, "lines": lines._asdict(), "f1": f1 and f1._asdict()}
            for intent, lines, f1 in comparison.intents
        ],
        "changed": [changed(change) for change in comparison.changed],
        "tests": {
            "count": comparison.tests,
            "passed": comparison.passed._asdict(),
            "changed": [{**changed(change), "expected": label} for change, label in comparison.changed_tests],
        },
    }


def _show(comparison: "Comparison") -> None:
    from engine.corpus.adapt.comparison import VERDICT_NAMES

    rows = [(VERDICT_NAMES[key], *(f"{share:.1%}" for share in pair)) for key, pair in comparison.verdicts.items()]
    if comparison.tests:
        rows.append(("Tests passed", *(f"{passed:,}/{comparison.tests:,}" for passed in comparison.passed)))
    show()
    show_table(["", "Before", "After"], rows, right=(1, 2))

    intents = comparison.intents
    if len(intents) > SHOWN:
        intents = sorted(
            intents, key=lambda i: (i.f1.after - i.f1.before if i.f1 else 0, -abs(i.lines[1] - i.lines[0]))
        )
    header = ["Intent", "Lines before", "After", "F1 before", "After"][: 5 if comparison.tests else 3]
    rows = [
        (name or NO_INTENT, *(f"{n:,}" for n in lines), *([f"{f:.2f}" for f in f1] if f1 else ["", ""]))[: len(header)]
        for name, lines, f1 in intents[:SHOWN]
    ]
    show()
    show_table(header, rows, right=range(1, 5))
    _show_rest(len(intents))
    _show_changes("Changed line", comparison.changed)
    _show_changes("Changed test", [change for change, _ in comparison.changed_tests])


def _show_changes(title: str, changes: list["Changed"]) -> None:
    from engine.corpus.adapt.comparison import describe

    if changes:
        show()
        rows = [
            (_cut(text, 44), *(_cut(describe(decision), 32) for decision in decisions))
            for text, decisions, _ in changes[:SHOWN]
        ]
        show_table([title, "Before", "After"], rows)
        _show_rest(len(changes))


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 3] + "..."


def _show_rest(count: int) -> None:
    if count > SHOWN:
        show(f"... and {count - SHOWN:,} more; --json has all")
