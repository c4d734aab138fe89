"""Noticing text that is not English, and choosing the bundled model that reads it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from engine.classifier.reading.spelling import is_english
from engine.models.characters import share_in_scripts
from engine.models.model import Model
from engine.project.project import DEFAULT_MODEL, Project

MULTILINGUAL_MODEL = "intents-multi"
FOREIGN_WORDS = 0.5
"""The share of a text's words that English lacks, from which it counts as another language."""
FOREIGN_TEXTS = 0.25
"""The share of such texts that calls for the multilingual model. Typos, names and jargon stay well under it."""
NOTED_TEXTS = 0.15
READ_CHARACTERS, READ_TEXTS = 300, 300
NEW_PROJECT_EXAMPLES = 12
"""Up to this many examples, a project's model follows their language."""

_WORD = re.compile(r"(?<![\w'’@./])[^\W\d_]{3,}(?![\w@]|['’.]\w)")


def is_foreign(text: str) -> bool:
    """By its script, or by two or more words that are not English. One such word is as likely a name or a typo."""
    text = text[:READ_CHARACTERS]
    if share_in_scripts(text, ["LATIN"]) < 0.5:
        return True
    words = _WORD.findall(text.lower())
    unknown = len(words) - sum(map(is_english, words))
    return unknown >= max(2, FOREIGN_WORDS * len(words))


def foreign_share(texts: Sequence[str]) -> float:
    """Of an even sample."""
    sample = texts[:: len(texts) // READ_TEXTS + 1]
    return sum(map(is_foreign, sample)) / max(1, len(sample))


def model_for(texts: Sequence[str]) -> str:
    """The bundled model for a project with these examples and descriptions."""
    return MULTILINGUAL_MODEL if foreign_share(texts) >= FOREIGN_TEXTS else DEFAULT_MODEL


def _texts(project: Project) -> list[str]:
    return [text for intent in project.intents for text in intent.texts]


def with_suited_model(before: Project, after: Project) -> Project:
    """`after` is `before` edited. A new project's model follows its language, unless someone has chosen another."""
    if after.model != before.model or sum(len(intent.examples) for intent in before.intents) > NEW_PROJECT_EXAMPLES:
        return after
    if before.model != model_for(_texts(before)):
        return after
    return replace(after, model=model_for(_texts(after)))


def language_note(model: Model, texts: Sequence[str]) -> str:
    """What to tell someone who gives these texts to a model that reads only English. Empty if all is well."""
    if model.card.languages != ["en"] or (share := foreign_share(texts)) < NOTED_TEXTS:
        return ""
    what = "This does" if len(texts) == 1 else f"About {round(share, 1):.0%} of these texts do"
    remedy = f"{MULTILINGUAL_MODEL} reads other languages too"
    return f"{what} not look like English, which is all that {model.card.name} reads; {remedy}."
