"""From the scores of a message's passages to those of the message. Every constant here is in log-odds."""

from collections.abc import Callable, Container
from typing import NamedTuple

import numpy as np

from engine.classifier.exclusions import IN_PLAY, LogOdds, apply_exclusions
from engine.classifier.reading.outline import Outline
from engine.classifier.reading.passages import Span
from engine.classifier.reading.refusals import Polarity

SUREST = 6.0
"""An aside that happens to be an example must not outrank the request."""
PASSAGE_COST = 0.5
"""The whole text decides unless a passage does clearly better."""
SEEN_COST = 0.5
"""Off a passage that is most of the text, whose whole has had its chance, and in proportion off a shorter one."""
SEVERAL_BONUS = 1.2
"""Beside one request that is in domain, another is likelier to be."""
WHOLE_LEAD = 2.5
"""If the whole text scores higher for an intent than its best clause does by this much, the clauses are one request."""
RUNNER_UP_GAP = 1.0
"""A further request must prefer its own intent to the first request's by this much."""


class Found(NamedTuple):
    intent: int
    log_odds: float
    span: Span


class Message(NamedTuple):
    log_odds: LogOdds
    """(intents,): those of the deciding passage."""
    span: Span
    requests: list[Found]
    """Empty unless there are several."""
    refused: list[int]
    doubted: int | None
    """The top intent, if the deciding passage may be a refusal of it."""


def judge_message(outline: Outline, scored: LogOdds, polarity: Callable[[int], Polarity]) -> Message:
    """`scored` has a row for each passage, and then one for each exclusion's wording."""
    passages, count = outline.passages, len(outline.passages)
    typed = scored[:count].clip(max=SUREST)
    odds = typed + np.array([passage.prior for passage in passages])[:, None]
    lengths = np.array([passage.span.end - passage.span.start for passage in passages])
    odds[1:] -= (SEEN_COST * lengths / lengths[0])[1:, None]
    refused, doubted = apply_exclusions(outline, odds, scored[:count], scored[count:], polarity)
    requests = _requests(outline, odds, doubted)
    if requests:
        main = _main(requests, int(odds[0].argmax()), outline)
        best = next(at for at, passage in enumerate(passages) if passage.span == main.span)
        odds[best] += main.log_odds - odds[best].max()
    else:
        odds[1:] -= outline.cut_cost
        best = int((odds.max(axis=1) - PASSAGE_COST * (np.arange(count) > 0)).argmax())
        odds[best] = np.maximum(odds[best], odds[0])
    unchanged = best == 0 and np.array_equal(odds[0], typed[0])
    asked = {int(odds[best].argmax()), *(found.intent for found in requests)} if odds[best].max() > IN_PLAY else set()
    refused = [intent for intent in dict.fromkeys(refused) if intent not in asked]
    in_order = sorted(requests, key=lambda found: found.span)
    return Message(scored[0] if unchanged else odds[best], passages[best].span, in_order, refused, doubted.get(best))


def _main(requests: list[Found], whole: int, outline: Outline) -> Found:
    """What the text asks for outranks what it declines. Then the whole text's intent leads, and then the best."""
    declined = [each.span for each in outline.exclusions if each.negation and each.negation.kind == "refusal"]
    return max(requests, key=lambda each: (each.log_odds > 0, each.span not in declined, each.intent == whole))


def _requests(outline: Outline, odds: LogOdds, doubted: Container[int]) -> list[Found]:
    """The best clause for each intent, best first, if there are several and they are not parts of one request."""
    best: dict[int, int] = {}
    tops = odds.max(axis=1)
    for at in np.argsort(-tops, kind="stable").tolist():
        if outline.passages[at].may_ask and tops[at] > IN_PLAY and at not in doubted:
            best.setdefault(int(odds[at].argmax()), at)
    if len(best) < 2 or tops[list(best.values())].max() < 0:
        return []
    (first, row), *others = best.items()
    found = [Found(first, float(tops[row]), outline.passages[row].span)]
    for intent, at in others:
        if tops[at] - odds[at, first] > RUNNER_UP_GAP:
            found.append(
                Found(intent, min(float(tops[at]) + SEVERAL_BONUS, found[0].log_odds), outline.passages[at].span)
            )
    whole = int(odds[0].argmax())
    if all(each.intent != whole or each.log_odds <= 0 for each in found) and tops[0] > tops[row] - outline.cut_cost:
        return []
    return found if len(found) > 1 and tops[0] - odds[1:, whole].max() <= WHOLE_LEAD else []
