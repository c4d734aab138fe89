"""Examples whose script or language the model cannot read, or that it reads only the start of."""

from collections.abc import Iterable, Iterator, Sequence

from engine.classifier.language import MULTILINGUAL_MODEL, is_foreign, language_note, model_for
from engine.errors import InputError
from engine.evaluation.problems.problem import Fix, Kind, Problem, named
from engine.models.lookup import installed_models, model_reference
from engine.models.model import Model
from engine.project import edits
from engine.project.project import Project, Row
from engine.text import quoted, some

FEW_LONG, USUALLY_LONG = 3, 0.2
"""Long examples are flagged up to this many, or up to this share."""


def unreadable(rows: Sequence[Row], model: Model) -> Iterator[Problem]:
    """One problem for all such examples, since one change of model mends them all."""
    if not rows:
        return
    able = next((other for other in installed_models() if all(other.can_read(row.text) for row in rows)), None)
    what = some([quoted(row.text) for row in rows], 1)
    remedy = f"{able.card.name} can" if able else "add one that can with `fewshot models add`"

    def switch(project: Project, _: str) -> Project:
        if able is None:
            raise InputError(f"no installed model reads {what}; {remedy}")
        return edits.set_model(project, model_reference(able))

    fix = Fix(f"switch to the model {able.card.name}" if able else "switch to a model that reads it", switch)
    others = tuple(dict.fromkeys(row.label for row in rows if row.label != rows[0].label))
    message = f"The model {model.card.name} cannot read the script of {what}; {remedy}."
    yield Problem(Kind.UNREADABLE, rows[0], message, fix, others, more_rows=tuple(rows[1:]))


def other_language(rows: Sequence[Row], model: Model) -> Iterator[Problem]:
    """Examples in a script that the model knows, but, in numbers, in a language that it does not."""
    texts = [row.text for row in rows]
    if (note := language_note(model, texts)) and model_for(texts) == MULTILINGUAL_MODEL:
        fix = Fix(
            f"switch to the model {MULTILINGUAL_MODEL}", lambda project, _: edits.set_model(project, MULTILINGUAL_MODEL)
        )
        first = next(row for row in rows if is_foreign(row.text))
        yield Problem(Kind.UNREADABLE, Row("", first.label), note.replace("these texts", "the examples"), fix)


def overlong(rows: Iterable[Row], model: Model) -> Iterator[Problem]:
    """None where long examples are usual, as reviews and mails are: cutting them by hand would mend nothing."""
    is_long = {row: model.truncates(row.text) for row in rows}
    long = [row for row in is_long if is_long[row]]
    if len(long) <= max(FEW_LONG, USUALLY_LONG * len(is_long)):
        yield from (_overlong(row, model) for row in long)


def _overlong(row: Row, model: Model) -> Problem:
    limit = f"{model.card.max_tokens} tokens"
    fix = Fix(
        f"shorten {quoted(row.text)}",
        lambda project, text: edits.edit_example(project, row, text),
        f"Keep the words that carry the intent. The model reads the first {limit}.",
        row.text,
    )
    return Problem(
        Kind.LONG, row, f"Only the first {limit} of {quoted(row.text)}, under {named(row.label)}, are read.", fix
    )
