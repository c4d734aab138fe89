"""A model's tokenizer, with no padding, and with "[SEP]" in a user's text taken as text.

Both lines of the tokenizers library are in use: transformers holds this package to 0.x, while a standalone export
that is installed on its own gets 1.x.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import tokenizers


class Tokens(NamedTuple):
    ids: Callable[[list[str]], list[list[int]]]
    overflows: Callable[[str], bool]
    find: Callable[[str], int | None]
    """The id of a token."""


def load_tokens(path: str, most: int) -> Tokens:
    tokenizer: Any = tokenizers.Tokenizer.from_file(path)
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

    return Tokens(ids, overflows, tokenizer.token_to_id)
