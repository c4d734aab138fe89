"""Sentences on scattered subjects, which few bots should accept. No fit sees them."""

from pathlib import Path


def generic_sentences() -> list[str]:
    return Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines()
