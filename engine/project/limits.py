"""How large a project may be, and what may stand in it as a name or a text."""

import re

from engine.errors import InputError
from engine.project.project import Project
from engine.text import quoted, tidy

MAX_INTENTS = 2_500
MAX_EXAMPLES = 125_000
MAX_TESTS = 50_000
MAX_NAME_LENGTH = 200
MAX_TEXT_LENGTH = 50_000
MAX_FILE_BYTES = 64_000_000

_SURROGATE = re.compile("[\ud800-\udfff]")


def check_size(project: Project) -> Project:
    examples = len(project.out_of_domain) + sum(len(intent.examples) for intent in project.intents)
    for what, count, limit in (
        ("intents", len(project.intents), MAX_INTENTS),
        ("examples", examples, MAX_EXAMPLES),
        ("tests", len(project.tests), MAX_TESTS),
    ):
        if count > limit:
            raise InputError(f"{count:,} {what} are more than the {limit:,} that a project holds; split the project")
    return project


def clean_text(text: str, what: str = "an example", limit: int = MAX_TEXT_LENGTH) -> str:
    """The text as a project stores it: on one line, with something to see."""
    text = tidy(text)
    if not text:
        raise InputError(f"{what} cannot be empty")
    if len(text) > limit:
        raise InputError(f"{what} has at most {limit:,} characters, and {quoted(text)} has {len(text):,}; shorten it")
    if not text.isascii() and _SURROGATE.search(text):
        raise InputError(f"{quoted(text)} holds bytes that are not text; type it again")
    return text


def clean_name(name: str) -> str:
    return clean_text(name, "an intent's name", MAX_NAME_LENGTH)
