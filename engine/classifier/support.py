"""The texts that a classifier is fitted on, in an order that does not depend on the file's."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.project.project import Project
from engine.vectors import Indices

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
SHORTEST, LONGEST = 12, 100
"""Bytes. Calibration sees few examples beyond these, so a length past them counts as they do."""


def mean_length(texts: Sequence[str]) -> float:
    """The mean log length. Users stray further from terse examples. Bytes differ less by script than words do."""
    sizes = np.array([len(text.encode(errors="replace")) for text in texts])
    return float(np.log(sizes.clip(SHORTEST, LONGEST)).mean())


def name_as_text(name: str) -> str:
    """`Orders.trackParcel` and `ORDERS_TRACK_PARCEL` both read as `orders track parcel`."""
    return " ".join(re.sub(r"[-_./:#]", " ", _WORD_START.sub(" ", name)).lower().split()) or name


@dataclass(frozen=True)
class Support:
    intents: tuple[str, ...]
    texts: list[str]
    labels: Indices
    """Each text's place in `intents`, ascending. Counter-examples come last, with the label `len(intents)`."""

    @classmethod
    def of(cls, project: Project) -> "Support":
        """Names and descriptions count as examples, except under the paper's own rule."""
        intents = sorted(project.intents, key=lambda intent: intent.name)
        groups = []
        for intent in intents:
            about = [name_as_text(intent.name), intent.description]
            counted = about if project.scoring == "blend" or not intent.examples else []
            groups.append(sorted({*intent.examples, *filter(None, counted)}))
        groups.append(sorted(set(project.out_of_domain)))
        labels = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        return cls(tuple(intent.name for intent in intents), [text for group in groups for text in group], labels)
