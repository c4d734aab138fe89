"""Lowering the scores that a message's refusals, quotations and small talk would otherwise get."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.classifier.reading.outline import Exclusion, Outline
from engine.classifier.reading.refusals import Negation, Polarity, content_words

LogOdds = NDArray[np.float64]
"""As is every constant here."""

IN_PLAY = -1.4
"""A lower score is no sign that a wording means the intent."""
A_HINT = -2.5
"""Enough for a clause that only names what is wanted instead."""
IN_DOUBT = -0.3
"""The most for what may be a refusal: by default, a question and no answer."""
OPPOSITE_GAIN = 1.5
"""An intent that gains this much by a negation may be what is asked for, as leaving is by "I don't want to join"."""
RULED_OUT = -9.0
BESIDE_A_REFUSAL = 3.0
"""Off the other intents too: what is left of a refusal is its topic, which is no request."""


class Excluded(NamedTuple):
    refused: list[int]
    """Intents."""
    doubted: dict[int, int]
    """The passages that may be refusals or requests, each with its intent."""


def apply_exclusions(
    outline: Outline, odds: LogOdds, typed: LogOdds, wordings: LogOdds, polarity: Callable[[int], Polarity]
) -> Excluded:
    """Lower `odds` in place. `typed` has the passages' own log-odds, and `wordings` those of each exclusion's."""
    excluded = Excluded([], {})
    for exclusion, wording in zip(outline.exclusions, wordings, strict=True):
        start, end = exclusion.span
        spans = {
            at: each.span for at, each in enumerate(outline.passages) if each.span.start < end and each.span.end > start
        }
        if not (around := list(spans)):
            continue
        if not exclusion.negation:
            odds[np.ix_(around, _yielding(exclusion, wording, odds, outline))] = RULED_OUT
            continue
        own = typed[min(around, key=lambda at: spans[at].end - spans[at].start)]
        sure, doubtful = _refused(exclusion.negation, own, wording, polarity)
        excluded.refused.extend(sure)
        if sure and own[sure].max() > IN_PLAY:  # lower, and the model has understood the negation itself
            loss = np.full(len(own), BESIDE_A_REFUSAL)
            if (own - wording)[top := own.argmax()] > OPPOSITE_GAIN:
                loss[top] = np.clip(own[top] - IN_DOUBT, 0, BESIDE_A_REFUSAL)
            loss[_spared(exclusion.negation, own, wording, polarity, sure[0])] = 0
            odds[around] -= loss
            # In "not a refund, only the status", the second clause says what the whole is about.
            instead = next((typed[at] for at, each in enumerate(outline.passages) if each.span.start >= end), None)
            if instead is not None and instead.max() > A_HINT:
                odds[0, instead.argmax()] += loss[instead.argmax()]
            odds[:, sure] -= BESIDE_A_REFUSAL / 2
        odds[np.ix_(around, sure)] = RULED_OUT
        for at in around:
            if (intent := int(odds[at].argmax())) in doubtful:
                odds[at] -= max(0.0, odds[at].max() - IN_DOUBT)
                excluded.doubted[at] = intent
    return excluded


def _refused(
    negation: Negation, typed: LogOdds, affirmed: LogOdds, polarity: Callable[[int], Polarity]
) -> tuple[list[int], list[int]]:
    """Those that are surely refused, and those that may be.

    If an intent scores higher without the negation, the negation was no part of asking for it.
    """
    sure: list[int] = []
    doubtful: list[int] = []
    for intent in dict.fromkeys((int(affirmed.argmax()), int(typed.argmax()))):
        gain = affirmed[intent] - typed[intent]
        if affirmed[intent] > IN_PLAY and (gains := polarity(intent).gains(negation)) and gain >= gains.doubtful:
            (sure if gain >= gains.sure else doubtful).append(intent)
    return sure, doubtful


def _spared(
    negation: Negation, typed: LogOdds, affirmed: LogOdds, polarity: Callable[[int], Polarity], refused: int
) -> list[int]:
    """The intents that the negation itself asks for, as "don't cancel" does for keeping, or "no problem" for yes."""
    words, spared = content_words(negation.scope), []
    for intent in np.flatnonzero((typed > IN_PLAY) & (typed > affirmed)).tolist():
        own = polarity(intent)
        fits = not own.negated.isdisjoint(words) or polarity(refused).affirmed.isdisjoint(words)
        if (own.has_refusals and fits) or (typed[intent] - affirmed[intent] > BESIDE_A_REFUSAL and not own.is_ending):
            spared.append(intent)
    return spared


def _yielding(exclusion: Exclusion, wording: LogOdds, odds: LogOdds, outline: Outline) -> list[int]:
    """The intent of small talk or of a quoted command, if it gives way to the rest of the message."""
    intent = int(wording.argmax())
    rest = odds[[at for at, passage in enumerate(outline.passages) if passage.may_ask]]
    rest_says = int(rest.max(axis=0).argmax()) if len(rest) and rest.max() > IN_PLAY else None
    if wording[intent] < 0 or rest_says == intent:
        return []
    if exclusion.kind == "quotation" or (exclusion.kind == "courtesy" and outline.has_request):
        return [intent]
    return [intent] if len(rest) and rest.max() > (0 if exclusion.kind == "reply" else IN_PLAY) else []
