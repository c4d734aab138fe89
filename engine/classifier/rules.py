"""What the examples' exact wording settles, where vectors are too coarse."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.classifier.reading.refusals import Polarity
from engine.text import fold
from engine.vectors import Floats

TAUGHT_OUT = 1e-10
"""What is left of the scores of a counter-example, which even a project that always answers rejects."""
UNSURE = 0.4
"""The most that a hedge scores: by default, a question and no answer."""
OTHER_IDENTIFIER = 0.2
"""What is left of the score of an intent about one model number, for a text that names another."""

_HEDGE = re.compile(
    r"\b(?:maybe|perhaps|possibly|probably|(?:not|un) ?(?:\w+ )?(?:sure|certain|decided)|i (?:guess|suppose|might)"
    r"|dunno|idk|(?:don['’]?t|do not) know|no idea|depends|(?:me|will|ll) think"
    r"|we['’]?ll see|hmm+|kind of|sort of|could be)\b"
    r"(?! (?:how|what|where|when|why|which|who|if|my|the|about)\b)"
)
LONGEST_HEDGE = 6
"""In words. In a longer text, a hedge only softens the request."""
_DIGIT = re.compile(r"\d")
_IDENTIFIER = re.compile(r"(?<![^\W_])([a-z]{0,6})-?(\d{1,6}[a-z]{0,3})(?![^\W_])")


def _identifiers(text: str) -> set[str]:
    """`x-200` is both `x200` and `200`."""
    return {form for letters, digits in _IDENTIFIER.findall(text) for form in (digits, letters + digits)}


def _shape(identifier: str) -> str:
    return re.sub(r"[a-z]+", "a", _DIGIT.sub("0", identifier))


@dataclass(frozen=True)
class Rules:
    intents: tuple[str, ...]
    taught: dict[str, int]
    """The place in `intents` of each example, by its folded text, and -1 for each counter-example."""

    @cached_property
    def _examples(self) -> list[list[str]]:
        """Each intent's, after its name."""
        examples = [[fold(name.replace("_", " "))] for name in self.intents]
        for text, place in self.taught.items():
            if place >= 0:
                examples[place].append(text)
        return examples

    @cached_property
    def _polarities(self) -> dict[int, Polarity]:
        return {}

    def polarity(self, intent: int) -> Polarity:
        if intent not in self._polarities:
            self._polarities[intent] = Polarity.of(sorted(self._examples[intent]))
        return self._polarities[intent]

    @cached_property
    def _own_identifiers(self) -> dict[int, set[str]]:
        """Those in most of an intent's examples. They tell intents apart only where two intents' differ."""
        owned = {}
        for intent, examples in enumerate(self._examples):
            counts = Counter(found for text in examples if _DIGIT.search(text) for found in _identifiers(text))
            if own := {found for found, count in counts.items() if count > 1 and 2 * count >= len(examples)}:
                owned[intent] = own
        return owned if len(set(map(frozenset, owned.values()))) > 1 else {}

    def apply(self, text: str, scores: Floats) -> bool:
        """Change one text's scores in place. True if it is an example or a counter-example, which settles it."""
        text = fold(text)
        if (taught := self.taught.get(text)) is not None:
            if taught < 0:
                scores *= TAUGHT_OUT
            else:
                scores[taught] = 1
            return True
        if _DIGIT.search(text) and self._own_identifiers:
            scores[self._about_other_identifiers(_identifiers(text))] *= OTHER_IDENTIFIER
        if text.count(" ") < LONGEST_HEDGE and _HEDGE.search(text):
            sure = [at for at in np.flatnonzero(scores > UNSURE) if not any(map(_HEDGE.search, self._examples[at]))]
            scores[sure] *= UNSURE
        return False

    def _about_other_identifiers(self, named: set[str]) -> list[int]:
        matches = {intent: len(own & named) for intent, own in self._own_identifiers.items()}
        if most := max(matches.values()):
            return [intent for intent, count in matches.items() if count < most]
        shapes = set(map(_shape, named))
        return [intent for intent, own in self._own_identifiers.items() if shapes.issuperset(map(_shape, own))]
