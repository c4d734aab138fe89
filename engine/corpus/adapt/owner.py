"""Which project an adaptation was made for, so that another one under the same file name does not inherit it."""

from dataclasses import dataclass
from typing import Any
from zlib import crc32

from engine.project.project import Project

LEAST_OF_SMALLER, LEAST_OF_OWNER = 0.5, 0.1
"""The shares of texts that two versions of one project have in common."""


@dataclass(frozen=True)
class Owner:
    id: str
    """The project's own. It has one only if it was created beside the adaptation of an earlier project."""
    texts: frozenset[int]
    """The hashes of its intents' names, descriptions and examples."""

    @classmethod
    def of(cls, project: Project) -> "Owner":
        texts = (text for each in project.intents for text in (each.name, *each.texts))
        return cls(project.id, frozenset(crc32(text.encode("utf-8", "replace")) for text in texts))

    def continues_as(self, other: "Owner") -> bool:
        """Whether the other is this project, edited."""
        if other.id:
            return other.id == self.id
        shared, smaller = len(self.texts & other.texts), min(len(self.texts), len(other.texts))
        return shared >= max(1, LEAST_OF_SMALLER * smaller, LEAST_OF_OWNER * len(self.texts))

    def to_json(self) -> dict[str, Any]:
        return {"id": self.id, "texts": sorted(self.texts)}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "Owner":
        return cls(str(record["id"]), frozenset(record["texts"]))
