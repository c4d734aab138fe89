"""Cutting valid TOML into sections and statements whose texts add up to the original, and writing values."""

import json
import re
import tomllib
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

STRING = "|".join(
    (
        r'"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+"{3,5}',
        r"'''(?:[^']++|'(?!''))*+'{3,5}",
        r'"(?:[^"\\]++|\\.)*+"',
        r"'[^']*+'",
    )
)
FILLER = r"(?:\s++|#.*+)*+"

_LEAD = re.compile(r"(?:[ \t]*+(?:#.*+)?\n)*+[ \t]*+")
_KEY = re.compile(rf"""(?:[^="']++|{STRING})++=[ \t]*+""")
_HEADER = re.compile(rf"""\[(?:[^\]"']++|{STRING})++\]++""")
_SCALAR = re.compile(rf"{STRING}|[^\s#]++")
_TO_BRACKET = re.compile(rf"""(?:[^\[\]{{}}"'#]++|{STRING}|#.*+)*+.""")
_COMMENT = re.compile(rf"{STRING}|(?m:^([ \t]*+#.*+))|(#.*+)")
_UNSHOWABLE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff]")


class Statement(NamedTuple):
    """A table's header, which has no value, or a key with its `=` and value."""

    lead: str
    """The blank lines and comments above, and the indentation."""
    key: str
    value: str = ""
    tail: str = "\n"

    @property
    def path(self) -> tuple[str, ...]:
        return _path(self.key) if self.key else ()


Section = tuple[Statement, ...]
"""A header, then the statements under it. The top level has a blank header."""


def split(text: str) -> tuple[list[Section], str]:
    """The sections of a text that ends in a newline, and the comments that follow the last."""
    sections = [[Statement("", "", "", "")]]
    at = 0
    while (start := _end(_LEAD, text, at)) < len(text):
        if text[start] == "[":
            middle = end = _end(_HEADER, text, start)
            sections.append([])
        else:
            middle = _end(_KEY, text, start)
            end = _end_of_value(text, middle)
        stop = text.index("\n", end) + 1
        sections[-1].append(Statement(text[at:start], text[start:middle], text[middle:end], text[end:stop]))
        at = stop
    return [tuple(section) for section in sections], text[at:]


def join(section: Section) -> str:
    return "".join(map("".join, section))


def comment_lines(text: str, *, trailing: bool = False) -> str:
    """The comments that have a line to themselves and, if `trailing`, those that end a line too."""
    found = (match[1] or (trailing and match[2]) for match in _COMMENT.finditer(text))
    return "".join(f"{comment}\n" for comment in found if comment)


def write_string(text: str) -> str:
    """JSON's escapes are all TOML's too. Codes that a terminal would obey are escaped as well."""
    return _UNSHOWABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", _to_json(text))


def write_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else write_string(name)


_to_json = json.JSONEncoder(ensure_ascii=False).encode


def _end(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    assert match, "the text is not valid TOML"
    return match.end()


def _end_of_value(text: str, at: int) -> int:
    if text[at] not in "[{":
        return _end(_SCALAR, text, at)
    depth = 0
    while True:
        at = _end(_TO_BRACKET, text, at)
        depth += 1 if text[at - 1] in "[{" else -1
        if depth == 0:
            return at


@lru_cache(maxsize=4096)
def _path(key: str) -> tuple[str, ...]:
    return tuple(_nested_keys(tomllib.loads(key if key.startswith("[") else key + "0")))


def _nested_keys(value: object) -> Iterator[str]:
    while isinstance(value, dict) and value:
        ((key, value),) = value.items()
        yield key
