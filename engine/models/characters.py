"""What a tokenizer would lose: symbols that it has no token for, and scripts that it never learned."""

import unicodedata
from collections.abc import Collection
from functools import lru_cache

_SKIN_TONES = range(0x1F3FB, 0x1F400)


@lru_cache(maxsize=4096)
def _spelled(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Cs" or ord(character) in _SKIN_TONES:
        return ""
    return f" {unicodedata.name(character, '').lower()} " if category == "So" else character


def spell_symbols(text: str) -> str:
    """Emoji as their Unicode names. WordPiece would give all of them the same unknown token."""
    return text if text.isascii() else "".join(map(_spelled, unicodedata.normalize("NFKC", text)))


@lru_cache(maxsize=4096)
def script(letter: str) -> str:
    return unicodedata.name(letter, "UNKNOWN").replace("-", " ").split()[0]


def share_in_scripts(text: str, scripts: Collection[str]) -> float:
    """The share of the text's letters that belong to one of the scripts; 1 when it has no letters."""
    if text.isascii() and "LATIN" in scripts:
        return 1.0
    known = [script(letter) in scripts for letter in unicodedata.normalize("NFKC", text) if letter.isalpha()]
    return sum(known) / len(known) if known else 1.0
