"""What counts as the same text, and how text is made safe to show."""

import re
import unicodedata
from collections.abc import Sequence

_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_JOINERS = " \u200c\u200d\ufe0f"
_UNSHOWABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def tidy(text: str) -> str:
    """The text on one line, with single spaces. Empty when nothing in it can be seen."""
    if text.isascii():
        return " ".join(text.split())
    text = " ".join(_INVISIBLE.sub("", text).split())
    return text if text.strip(_JOINERS) else ""


def fold(text: str) -> str:
    """A key that is equal for texts that differ only in case, spacing or Unicode form."""
    return tidy(unicodedata.normalize("NFKC", text)).casefold()


def printable(text: str) -> str:
    """The text with each control code spelled out, so that a terminal shows it and does not obey it."""
    return _UNSHOWABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(text: str) -> str:
    """A user's text, short and safe enough for a one-line message."""
    return f'"{printable(text if len(text) <= 60 else text[:57] + "...")}"'


def some(items: Sequence[str], limit: int = 5) -> str:
    return ", ".join(items[:limit]) + (f" and {len(items) - limit:,} more" if len(items) > limit else "")
