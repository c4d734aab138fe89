"""How much a sentence is worded as a request, whatever its subject: a logistic regression on words and word pairs.

It needs no vector, so it is the same for every model. `fewshot train detector` makes the weights.
"""

import json
import re
from functools import cache, lru_cache
from itertools import pairwise, repeat
from math import exp, fsum, sqrt
from pathlib import Path

WEIGHTS_FILE = Path(__file__).with_name("request-detector.json")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_WORDS_READ = 40
_FUNCTION_WORDS = frozenset(
    """i im ive id ill we weve you your youre my our me us it its he she they this that there the a an to of in on at
    for with from about by is are am was were be been being have has had do does did dont didnt not no can cant could
    would will wont should may might must what when where why how who which please want need and but so if just very
    really always never last ago since""".split()  # noqa: SIM905
)


@lru_cache(maxsize=1 << 14)
def _shape(word: str) -> str:
    """What is left of a word when its subject is taken away."""
    return word if word in _FUNCTION_WORDS else "-" + next(end for end in ("ed", "ing", "ly", "") if word.endswith(end))


def features(text: str) -> set[str]:
    """Blind to case, apostrophes and full stops, which tell more about the writer than about the sentence."""
    plain = text[: 10 * _WORDS_READ].lower().replace("'", "").replace("’", "")
    words = ["0" if word.isdigit() else word for word in _WORD.findall(plain)[:_WORDS_READ]]
    found = {*words, *map(" ".join, pairwise(["^", *words, "$"]))}
    if _FUNCTION_WORDS.intersection(words):
        shapes = ["^", *map(_shape, words), "$"]
        found.update(map(" ".join, (*pairwise(shapes), shapes[:3], shapes[:4])))
    return found | {"?"} if text.endswith(("?", "？", "؟")) else found


@cache
def _weights() -> dict[str, float]:
    return json.loads(WEIGHTS_FILE.read_bytes())


def request_chance(text: str) -> float:
    """A half for a text with no known word, as in another language."""
    found, weights = features(text), _weights()
    return 1 / (1 + exp(-fsum(map(weights.get, found, repeat(0.0))) / sqrt(len(found))))
