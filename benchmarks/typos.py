"""Text as careless fingers make it."""

import re
import string

from numpy.random import Generator


def with_typo(text: str, random: Generator) -> str:
    """The text with one letter of one word dropped, added, replaced or swapped with the next."""
    words = list(re.finditer(r"[^\W\d_]{3,}", text))
    if not words:
        return text
    start, end = words[random.integers(len(words))].span()
    place, letter = random.integers(start, end - 1), string.ascii_lowercase[random.integers(26)]
    first, second = text[place], text[place + 1]
    slips = (first, first + letter + second, first + letter, second + first)
    return text[:place] + slips[random.integers(len(slips))] + text[place + 2 :]
