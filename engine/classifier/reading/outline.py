"""The parts of a message that are scored, and what speaks against its whole."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import log
from typing import Literal, NamedTuple

from engine.classifier.reading.passages import Span, clauses, sentences, trimmed, without_small_talk
from engine.classifier.reading.refusals import (
    NEGATION,
    RETRACTION,
    Negation,
    asserted_words,
    could_refuse,
    find_negation,
)
from engine.classifier.reading.request_detector import request_chance
from engine.classifier.reading.small_talk import COURTESY, OPENING

PRIOR_WEIGHT, WEIGHT_A_CLAUSE = 2.5, 0.45
"""How far a clause is held back for being less like a request than the likeliest. Few clauses have few asides."""
SURE_REQUEST, CONCESSION = 0.6, 0.9
"""Chances, by the request detector."""
FREE_PASSAGES, CROWD_WEIGHT, MOST_CROWD = 4.0, 1.0, 8.0
"""Each passage past the first four is one more chance of a false accept, and all pay for it, up to a bound."""
CUT_COST = 3.0
COMMA_COST = 1.2
"""A bare comma more often parts a request from its reason than from another request."""
LEAST_PRIOR = -5.0
"""No score makes up for less, so such a passage is not encoded."""

LONGEST_PLAIN = 200
_INNER_MARK = re.compile(r"[.?!,;:&\n。？！，；؟।]\W*+\w")
_CUE = re.compile(
    r"(?:(?<![a-z])(?=\w)|(?=不))"  # this first look spares most characters the rest
    r"(?:\b(?:and|but|also|then|plus|so|because|as well|additionally|remind\w*|note|saying"
    r"|y|pero|und|aber|et|mais|e|ma|и|но)\b"
    f"|{NEGATION.pattern}|{COURTESY.pattern})"
)
"""For text in lower case, which is searched several times faster."""
_FIRST_WORD = re.compile(r"[^\W\d_]{3,}")
_BUT = re.compile(r"[ ,.]*+(?:but|however)\b(?!,? (?:\w+ )?also)", re.IGNORECASE)
_SEQUEL = re.compile(r"[ ,]*(?:thanks|thank you|but)\b", re.IGNORECASE)
"""These make refusals of "no refund" and "I was going to cancel"."""
_QUOTING = re.compile(
    r"\b(?:remind (?:me|us|him|her|them)|(?:a|new) (?:reminder|note)|note to self)"
    r"(?: [\w:]+){0,5}?(?: to| that| saying|:) "
    r"|^(?:please )?(?:send|write|text|email|message)(?: \w+){1,5}? (?:saying|that says) ",
    re.IGNORECASE,
)


class Passage(NamedTuple):
    span: Span
    prior: float
    """Added to its log-odds: 0 for the one request of a message, and less for what is likely an aside."""
    may_ask: bool
    """Whether it can be one request among several. A concession can't, nor can a passage that joins clauses."""


class Exclusion(NamedTuple):
    """A wording whose intent a passage around `span` may score high for, and does not ask for."""

    kind: Literal["negation", "quotation", "courtesy", "reply"]
    span: Span
    wording: str
    negation: Negation | None = None


class Outline(NamedTuple):
    passages: list[Passage]
    """The first is the whole message."""
    exclusions: list[Exclusion]
    has_request: bool
    """Whether something beside the small talk is worded as a request."""
    cut_cost: float
    """Off a passage that would decide alone, in a short text whose other clauses also read as part of the request."""


@dataclass(frozen=True)
class Wording:
    """What the project's folded examples say about where to look. Each is worked out when a text first needs it."""

    examples: Sequence[str]

    @cached_property
    def openers(self) -> set[str]:
        return {found[0] for text in self.examples if (found := _FIRST_WORD.match(text))} - {"the"}

    @cached_property
    def asserted(self) -> set[str]:
        return asserted_words(self.examples)

    @cached_property
    def has_small_talk(self) -> bool:
        return not self.examples or any(text in ("yes", "no") or OPENING.fullmatch(text) for text in self.examples)


def is_plain(text: str) -> bool:
    """True of most short texts, which are then scored as they are at no further cost."""
    return len(text) <= LONGEST_PLAIN and not (_INNER_MARK.search(text) or _CUE.search(text.lower()))


def outline(text: str, wording: Wording) -> Outline | None:
    """None for a text that is one passage."""
    text = text.replace("*", " ")  # Markdown's emphasis
    whole = trimmed(text, 0, len(text))
    if whole is None or OPENING.fullmatch(text):
        return None
    exclusions: list[Exclusion] = []
    groups = [found for sentence in sentences(text) if (found := _clauses(text, sentence, wording, exclusions))]
    parts = [clause for group in groups for clause in group]
    exclusions += _negations(text, parts, wording)
    if not parts or (len(parts) == 1 and not exclusions and len(text) - (whole.end - whole.start) < 4):
        return None
    chances = {span: request_chance(text[slice(*span)]) for span in parts}
    priors = _priors({text[slice(*span)]: chance for span, chance in chances.items()})
    passages = [Passage(span, priors[text[slice(*span)]], _may_ask(text, span, chances[span])) for span in parts]
    passages += _joined(passages, groups)
    if not any(exclusion.negation for exclusion in exclusions):
        spliced = {span for pair in pairwise(parts) if text[pair[0].end : pair[1].start] == ", " for span in pair}
        passages = [each._replace(prior=each.prior - COMMA_COST * (each.span in spliced)) for each in passages]
    kept = {
        text[slice(*each.span)]: each for each in reversed(passages) if each.prior > LEAST_PRIOR and each.span != whole
    }
    has_request = any(chance > SURE_REQUEST and len(text[slice(*span)].split()) > 2 for span, chance in chances.items())
    is_short = 1 < len(parts) < FREE_PASSAGES and not exclusions
    cut_cost = CUT_COST * sorted(chances.values())[-2] if is_short else 0.0
    return Outline([Passage(whole, 0.0, False), *sorted(kept.values())], exclusions, has_request, cut_cost)


def _clauses(text: str, sentence: Span, wording: Wording, exclusions: list[Exclusion]) -> list[Span]:
    rest, formulas = without_small_talk(text, sentence)
    for span in formulas if formulas and wording.has_small_talk else ():
        formula = text[slice(*span)].strip(" ,")
        exclusions.append(Exclusion("courtesy" if COURTESY.search(formula) else "reply", span, formula))
    if rest and (frame := _QUOTING.search(text[slice(*rest)])):
        quoted = Span(rest.start + frame.end(), rest.end)
        *before, last = clauses(text, Span(rest.start, quoted.start - 1), wording.openers)
        exclusions.append(Exclusion("quotation", quoted, text[slice(*quoted)]))
        return [*before, last]
    return list(clauses(text, rest, wording.openers)) if rest else []


def _may_ask(text: str, clause: Span, chance: float) -> bool:
    """A statement that "but" follows is a concession: the parcel came quickly, but why was I charged twice?"""
    return chance > CONCESSION or not _BUT.match(text, clause.end)


def _negations(text: str, parts: list[Span], wording: Wording) -> Iterator[Exclusion]:
    if not NEGATION.search(text):
        return
    for span in parts:
        sequel = _SEQUEL.match(text, span.end)
        negation = find_negation(text[span.start : sequel.end() if sequel else span.end])
        if negation and any(map(str.isalpha, negation.affirmed)) and could_refuse(negation, wording.asserted):
            yield Exclusion("negation", span, negation.affirmed, negation)
    for found in RETRACTION.finditer(text):
        if before := bisect_left(parts, (found.start(),)):
            span = Span(parts[before - 1].start, found.end())
            clause = text[span.start : min(parts[before - 1].end, found.start())]
            yield Exclusion("negation", span, clause, Negation("refusal", clause, clause))


def _priors(chances: dict[str, float]) -> dict[str, float]:
    likeliest = max(SURE_REQUEST, *chances.values())
    weight = min(PRIOR_WEIGHT, WEIGHT_A_CLAUSE * len(chances))
    shares = {text: (chance / likeliest) ** weight for text, chance in chances.items()}
    crowd = min(MOST_CROWD, max(1.0, sum(shares.values()) / FREE_PASSAGES))
    return {text: log(share) - CROWD_WEIGHT * log(crowd) for text, share in shares.items()}


def _joined(passages: list[Passage], groups: list[list[Span]]) -> list[Passage]:
    """A request may be spread over the clauses of a sentence, or over two sentences."""
    prior = {each.span: each.prior for each in passages}
    whole = [
        Passage(Span(group[0].start, group[-1].end), max(map(prior.__getitem__, group)), False) for group in groups
    ]
    joined = [
        sentence for sentence, group in zip(whole, groups, strict=True) if 1 < len(group) <= 4 and len(groups) > 1
    ]
    if len(whole) > 2:
        best = max(range(len(whole)), key=lambda at: whole[at].prior)
        for first, second in zip(whole[max(0, best - 1) : best + 1], whole[max(1, best) :], strict=False):
            joined.append(Passage(Span(first.span.start, second.span.end), (first.prior + second.prior) / 2, False))
    return joined
