"""What the Adapt page says, in each of its states."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from textual.content import Content

from engine.corpus.adapt.adaptation import Adaptation, Stage
from engine.corpus.adapt.pipeline import AdaptationReport
from engine.corpus.corpus import Corpus
from engine.text import counted
from fewshot_tui.widgets.text import plain

PAGES = (
    ("Adapt", "fits the classifier to how your users write, or to a new domain."),
    ("Review", "asks about the few lines whose label would help most."),
    ("Discover", "finds what your users ask for and the bot has no intent for."),
)
FAR_CHOICES = (
    ("n", "A new domain for the same labels. Text like it gets them from now on."),
    ("o", "Off-topic, all or in part. What is far stays rejected."),
)
TO_DELETE = "To delete it, press Tab and then u."


class Wording(NamedTuple):
    title: str
    above: Sequence[Content]
    stages: Sequence[Stage] = ()
    below: Sequence[Content] = ()


RUNNING = Wording("Adapting", [plain("Nothing changes until you keep the result. Esc cancels.", "$muted")])


def introduction(*, foreign: bool) -> Wording:
    lines = [Content.assemble(_key(name.ljust(10)), what) for name, what in PAGES]
    lines += [Content(), Content.assemble("To sort a sheet of messages, give it here and then press ", _key("v"), ".")]
    lines += [Content(), plain("Logs may be unbalanced and partly off-topic. They stay on this computer.", "$muted")]
    if foreign:
        warning = f"The adaptation beside this file was made for another project, and is not used. {TO_DELETE}"
        lines += [Content(), plain(warning, "$warning")]
    return Wording("What your logs can do", lines)


def far_question(corpus: Corpus | None) -> Wording:
    question = plain("This corpus is far from your examples. Which is it?", "bold")
    choices = [Content.assemble(_key(key), f"  {meaning}") for key, meaning in FAR_CHOICES]
    return Wording("Off-topic, or a new domain?", [question, Content(), *choices, Content(), *_notes(corpus)])


def damaged(error: str) -> Wording:
    return Wording("Adaptation", [plain(error, "$error"), plain(TO_DELETE, "$muted")])


def proposed(report: AdaptationReport, corpus: Corpus | None, *, earlier: bool) -> Wording:
    conclusion = plain(report.conclusion, "bold $success" if report.gains else "bold $warning")
    if not report.gains and not report.obstacle:
        conclusion += Content.assemble(" A few labels will do more: press ", _key("2"), " for Review.")
    above = [conclusion, plain(report.coverage.summary, "$muted"), *_notes(corpus)]
    if not report.adaptation:
        stays = [plain("The earlier adaptation stays.")] * earlier
        save = Content.assemble(_key("v"), " saves the corpus with its verdicts, as a table.")
        return Wording("Nothing to keep", above, () if report.obstacle else report.stages, [*stays, save])
    replaces = " It takes the place of the one you kept." * earlier
    keys = Content.assemble(_key("k"), " keeps this, ", _key("d"), " discards it.", replaces)
    return Wording("Adapted, not kept yet", above, report.stages, [keys])


def kept(adaptation: Adaptation, file: Path) -> Wording:
    where = (
        f"{file.parent.name}/{file.name} holds {counted(len(adaptation.lines.texts), 'line')} of your logs, so git "
        "ignores it. To ship it, copy it with the project or use git add --force."
    )
    return Wording("Kept", [plain(adaptation.summary)], adaptation.stages, [plain(where, "$muted")])


def _key(key: str) -> tuple[str, str]:
    return key, "bold $primary"


def _notes(corpus: Corpus | None) -> list[Content]:
    notes = (corpus.left_out, corpus.language and f"{corpus.language} F7 switches.") if corpus else ()
    return [plain(note, "$warning") for note in notes if note]
