"""Cutting a message into the sentences and clauses that could each be a request."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from engine.classifier.reading.refusals import NEGATION
from engine.classifier.reading.small_talk import CLOSING, OPENING


class Span(NamedTuple):
    start: int
    end: int


_ABBREVIATION = r"(?<!\b\w)(?<!\b(?:mr|ms|dr|st|vs|rs))(?<!\b(?:mrs|etc|inc|ltd|ref))"
_SENTENCE_END = re.compile(
    r"(?=[.?!؟।。？！\n])"  # this first look spares most characters the rest
    rf"(?:(?:[?!؟।]|\.(?<=\.\.)|{_ABBREVIATION}\.(?<!\bno\.(?= ?\d)))[\"”')]*+(?=\s)|[。？！]++|\n)",
    re.IGNORECASE,
)
_WRAPPED_LINE = re.compile(r"(?:(?<=[^\n]{55}[\w,])|(?<=\bnot|n['’]t|\bthe|\band)|(?<=\bto|\bmy))\r?\n(?=[a-z]|I\b)")
"""Mail programs break a paragraph's lines at about 72 characters."""
_CONNECTIVE = re.compile(
    r"(?:[,;]?\s++(?:(?:and|but|plus|&)\s++)?"
    r"(?P<sure>also|then|plus|as well as|additionally|y también|und auch|et aussi)\b,?"
    r"|[,;]?\s++(?:and|but|so|because|&|y|pero|und|aber|et|mais|e|ma|и|но)|[,;])\s++"
    r"|[，；](?:还有|另外|而且|然后)?",
    re.IGNORECASE,
)
_LEADING_CONNECTIVE = re.compile(r"(?:(?:and|but|also|plus|then|so)\b,?\s++)++", re.IGNORECASE)
_SUBJECT = re.compile(r"the (?:\w+ ){1,2}(?:is|are|was|were|has|have|keeps|does|won)", re.IGNORECASE)
_COMMAND = re.compile(
    r"(?:please )?(?!(?:at|by|for|from|in|of|on|to|with|about|all|both|not|now)\b)[a-z]{3,}(?<!ed)(?<!ing)(?<![^s]s)"
    r" (?:the|my|our|an?|me|us|it|this|some|off|up)\b",
    re.IGNORECASE,
)
"""Two in a row are two clauses, though no example begins with their verbs: dim the lamp and lock the door."""
_INTERRUPTED = re.compile(r"(?:\bnot|n['’]t|\bnever), (?:under|in|at|for|by|i repeat)\b[\w ]{0,24}$", re.IGNORECASE)
"""Do not, under any circumstances, cancel."""
_WORD = re.compile(r"[^\W_]+")
_TOKEN = re.compile(r"\S+")
CLAUSE_OPENERS = frozenset(
    """i im ive id we my how what whats when where wheres why who which can could would will do does did is are am
    has have should may please pls plz tell show give send let help get make set change cancel check find need want
    add book order update remove turn play pay open close call put start stop reset just
    don dont never hi hello hey""".split()  # noqa: SIM905
)
LONGEST_CLAUSE, WINDOW = 40, 12
"""In words. Text that runs on for longer, with no mark to cut it at, is read in overlapping windows."""


def sentences(text: str) -> list[Span]:
    unwrapped = _WRAPPED_LINE.sub(lambda found: " " * len(found[0]), text) if "\n" in text else text
    ends = [found.end() for found in _SENTENCE_END.finditer(unwrapped)]
    return [span for pair in zip([0, *ends], [*ends, len(text)], strict=True) if (span := trimmed(text, *pair))]


def trimmed(text: str, start: int, end: int) -> Span | None:
    """None if it has no word."""
    piece = text[start:end]
    if not _WORD.search(piece):
        return None
    return Span(end - len(piece.lstrip(" \t\r\n,;")), start + len(piece.rstrip(" \t\r\n,;")))


def without_small_talk(text: str, sentence: Span) -> tuple[Span | None, list[Span]]:
    """What is left of the sentence, and the greetings or thanks at its two ends."""
    (start, end), formulas = sentence, []
    if opening := OPENING.match(text, start, end):
        formulas.append(Span(start, start := opening.end()))
    if closing := CLOSING.search(text, max(start, end - 60), end):
        formulas.append(Span(closing.start(), end))
        end = closing.start()
    if connective := _LEADING_CONNECTIVE.match(text, start, end):
        start = connective.end() if sentence.start else start
    return trimmed(text, start, end), formulas


def clauses(text: str, sentence: Span, openers: Collection[str]) -> Iterator[Span]:
    """Cut at "and" or a comma only before a word that opens requests, which keeps "fish and chips" together."""
    start, end = sentence
    for found in _CONNECTIVE.finditer(text, start, end):
        following = _WORD.search(text, found.end(), end)
        if not following or not (clause := trimmed(text, start, found.start())):
            continue
        word, before = following[0].lower(), text[clause.start : min(clause.end, clause.start + 80)]
        goes_on = " " in text[following.end() : following.end() + 40][: end - following.end()]
        opens = (
            word in CLAUSE_OPENERS
            or (goes_on and word in openers)
            or _SUBJECT.match(text, found.end(), end)
            or (_COMMAND.match(text, found.end(), end) and _COMMAND.match(before))
        )
        if _INTERRUPTED.search(before) or _INTERRUPTED.search(before + found[0] + word):
            continue
        stands_alone = len(before.split()) >= (4 if found[0] == ", " else 2) or NEGATION.search(
            before + text[found.start() : min(end, found.end() + 30)]
        )
        ends_negation = ("because" in found[0] or ("," in found[0] and goes_on)) and NEGATION.search(before)
        if found["sure"] or found[0][0] in "，；" or ends_negation or (opens and stands_alone):
            yield from _windows(text, clause)
            start = found.end()
    if last := trimmed(text, start, end):
        yield from _windows(text, last)


def _windows(text: str, clause: Span) -> Iterator[Span]:
    if clause.end - clause.start <= 2 * LONGEST_CLAUSE:
        yield clause
        return
    words = [found.span() for found in _TOKEN.finditer(text, *clause)]
    if clause.end - clause.start > 20 * len(words):  # a script with no spaces
        words = [(at, min(at + 3, clause.end)) for at in range(clause.start, clause.end, 3)]
    if len(words) <= LONGEST_CLAUSE:
        yield clause
        return
    step = WINDOW // 2
    edges = [(0, step - 1), *((at, at + WINDOW) for at in range(0, len(words) - step, step)), (-step + 1, len(words))]
    for first, last in edges:
        yield Span(words[first][0], words[min(last, len(words)) - 1][1])
