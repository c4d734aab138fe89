"""A model's tokenizer, with no padding, and with "[SEP]" in a user's text taken as text.

Both lines of the tokenizers library are in use: transformers holds this package to 0.x, while a standalone export
that is installed on its own gets 1.x.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from itertools import chain
from typing import Any, NamedTuple

import tokenizers

REMEMBERED_WORDS = 1 << 14


class Tokens(NamedTuple):
    ids: Callable[[list[str]], list[list[int]]]
    overflows: Callable[[str], bool]
    find: Callable[[str], int | None]
    """The id of a token."""


def load_tokens(path: str, most: int) -> Tokens:
    tokenizer: Any = tokenizers.Tokenizer.from_file(path)
    splits_at_spaces = type(tokenizer.pre_tokenizer).__name__ == "BertPreTokenizer"
    if truncation := getattr(tokenizers, "Truncation", None):
        tokenizer.padding, tokenizer.truncation = None, truncation(most)
        tokenizer = tokenizer.compile()
        one, many = (partial(call, encode_special_tokens=True) for call in (tokenizer.encode, tokenizer.encode_batch))
    else:
        tokenizer.encode_special_tokens = True
        tokenizer.no_padding()
        tokenizer.enable_truncation(most)
        one, many = tokenizer.encode, tokenizer.encode_batch_fast

    def ids(texts: list[str]) -> list[list[int]]:
        """One text is not worth waking the library's threads for."""
        return [one(texts[0]).ids] if len(texts) == 1 else [encoding.ids for encoding in many(texts)]

    def overflows(text: str) -> bool:
        return len(one(text, truncation=None).ids) > most if truncation else bool(one(text).overflowing)

    by_word = splits_at_spaces and len(one("").ids) in (0, 2)
    return Tokens(_word_by_word(lambda word: one(word).ids, most) if by_word else ids, overflows, tokenizer.token_to_id)


def _word_by_word(encode: Callable[[str], list[int]], most: int) -> Callable[[list[str]], list[list[int]]]:
    """WordPiece never looks past a space, and a word that was seen before is looked up ten times sooner."""
    first, last = encode("")[:1], encode("")[1:]

    @lru_cache(REMEMBERED_WORDS)
    def pieces(word: str) -> list[int]:
        return encode(word)[len(first) : -len(last) or None]

    def ids(text: str) -> list[int]:
        return [*first, *chain.from_iterable(map(pieces, text.split(" ")))][: most - len(last)] + last

    return lambda texts: list(map(ids, texts))
