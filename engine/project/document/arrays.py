"""Changing an array of texts and keeping its layout and comments."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from engine.project.document.alignment import align
from engine.project.document.syntax import FILLER, STRING, comment_lines, write_string

EMPTY = "[\n]"
"""On two lines, so that the first example is a one-line diff too."""

_ITEM = re.compile(rf"({FILLER})({STRING})((?:{FILLER},)?)((?:[ \t]*+#.*+)?)")
_OPENING = re.compile(r"\[(?:[ \t]*+#.*+)?")


class _Item(NamedTuple):
    lead: str
    literal: str
    comma: str
    remark: str
    """The comment that ends the item's line."""


def remarks(array: str, texts: Sequence[str]) -> dict[str, str]:
    """The comment that ends each text's line, for when the text moves to another array."""
    if "#" not in array:
        return {}
    return {text: item.remark for text, item in zip(texts, _split(array)[1], strict=True) if item.remark}


def rewrite(array: str, old: Sequence[str], new: Sequence[str], moved: Mapping[str, str]) -> str:
    """The array, which holds `old`, changed to hold `new`. `moved` has the remarks that new texts bring along."""
    opening, items, closing = _split(array)
    sources = align(old, new)
    added = [text for text, source in zip(new, sources, strict=True) if source is None]
    if "\n" not in array and (len(added) > 1 or any(text in moved for text in added)):
        items, closing = [_Item("\n  ", item.literal, ",", "") for item in items], "\n]"
    indents = (item.lead[item.lead.rindex("\n") :] for item in reversed(items) if "\n" in item.lead)
    lead = next(indents, "\n  " if "\n" in closing or any(item.remark for item in items) else " ")
    last_comma = items[-1].comma if items else "," * (lead != " ")

    kept = set(sources)
    orphans = ""  # Whole-line comments outlive the text below them.
    for at, item in enumerate(items):
        if at not in kept:
            orphans += _comments_of(item.lead + item.comma)
        elif orphans:
            items[at], orphans = item._replace(lead=orphans + (item.lead if "\n" in item.lead else "\n  ")), ""
    closing = orphans + (closing if "\n" in closing or not orphans else "\n]")

    parts = [opening]
    after_comment = "#" in opening
    for at, (text, source) in enumerate(zip(new, sources, strict=True)):
        item = _Item(lead, "", "", moved.get(text, "")) if source is None else items[source]
        before = item.lead
        if after_comment and "\n" not in before:
            before = "\n  "
        elif "\n" not in before and (at == 0) != (source == 0):
            before = " " if at else ""
        literal = item.literal if source is not None and old[source] == text else write_string(text)
        comma = item.comma or ("," if last_comma or at < len(new) - 1 else "")
        if at == len(new) - 1 and not last_comma and comma == "," and "\n" not in before:
            comma = ""
        parts += (before, literal, comma, item.remark)
        after_comment = bool(item.remark)
    return "".join(parts) + ("\n]" if after_comment and "\n" not in closing else closing)


def _split(array: str) -> tuple[str, list[_Item], str]:
    opening = _OPENING.match(array)
    assert opening, "the value is not an array"
    items, at = [], opening.end()
    while match := _ITEM.match(array, at):
        items.append(_Item(*match.groups()))
        at = match.end()
    return opening[0], items, array[at:]


def _comments_of(filler: str) -> str:
    return "".join(f"\n{line}" for line in comment_lines(filler).split("\n")[:-1])
