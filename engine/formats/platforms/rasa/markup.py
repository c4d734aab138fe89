"""What is not plain text to Rasa 3.6: entity markup, backslash escapes, and the slash of a retrieval intent."""

import re
from itertools import pairwise

from engine.project.project import Intent

BLOCKS = {"synonym": "synonyms", "regex": "regular expressions", "lookup": "lookup tables"}

BRACKET = "[[][]"
"""Rasa has no escape for `[`. This is a `[` that is annotated with no entity, which it reads as the bracket alone."""
# [text](entity), [text](entity:value), [text]{"entity": ...} and [text][{"entity": ...}, ...]
_MARKUP = re.compile(re.escape(BRACKET) + r"|\[([^\[\]]+)\](?:\([^)]{1,500}\)|\{[^}]{1,500}\}|\[\s*\{[^\]]{1,2000}\])")
_ESCAPE = re.compile(r"\\[uU]")
_NO_ESCAPES = "# Keep this line: in a file with no character such as é, Rasa takes backslashes for escapes."


def plain_text(markup: str) -> str:
    return _MARKUP.sub(lambda match: match[1] or "[", markup) if "[" in markup else markup


def annotations(markup: str) -> list[tuple[str, str]]:
    """Each annotated text, with its markup."""
    return [(match[1], match[0]) for match in _MARKUP.finditer(markup) if match[1]] if "[" in markup else []


def as_markup(text: str) -> str:
    """Markup that Rasa reads as this text, with no entities."""
    parts = pairwise([*text.split("]"), ""])
    return "]".join(part.replace("[", BRACKET) if after.startswith(("(", "[", "{")) else part for part, after in parts)


def reworded(markup: str, text: str) -> str:
    """Markup for a new wording, with each annotation whose words are still there."""
    spans: dict[range, str] = {}
    for words, annotation in annotations(markup):
        for match in re.finditer(rf"(?<!\w){re.escape(words)}(?!\w)", text):
            if not any(match.start() < span.stop and span.start < match.end() for span in spans):
                spans[range(*match.span())] = annotation
                break
    pieces: list[str] = []
    at = 0
    for span in sorted(spans, key=lambda span: span.start):
        # Beside an annotation, any opening bracket could be taken for the start of it.
        pieces += text[at : span.start].replace("[", BRACKET), spans[span]
        at = span.stop
    return "".join(pieces) + as_markup(text[at:])


def unescaped(file: str) -> str:
    """Rasa resolves `\\u00e9` before it parses a YAML file, wherever it stands, if the file is all ASCII."""
    if not (file.isascii() and _ESCAPE.search(file)):
        return file
    try:
        return file.encode().decode("raw_unicode_escape").encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeError:  # as with C:\Users, which Rasa cannot load, and which can only mean itself
        return file


def escaped(text: str) -> str:
    """The ASCII that `unescaped` turns into this text."""

    def escape(match: re.Match[str]) -> str:
        return "".join(f"\\u{unit}" for unit in match[0].encode("utf-16-be").hex(" ", 2).split())

    return re.sub(r"[^\x00-\x7f]|\\", escape, text)


def without_escapes(file: str, newline: str = "\n") -> str:
    """A YAML file in which Rasa takes each backslash as it stands."""
    return _NO_ESCAPES + newline + file if file.isascii() and _ESCAPE.search(file) else file


def retrieval_group(name: str) -> str | None:
    """`faq` for `faq/cost`, which Rasa takes as the intent `faq` and a choice of response."""
    group, _, key = name.partition("/")
    return group if group and key and "/" not in key else None


def keeps_its_name(intent: Intent) -> bool:
    return "/" not in intent.name or (intent.retrieval and retrieval_group(intent.name) is not None)
