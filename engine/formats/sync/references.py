"""The places in a Rasa bot's domain, rules and stories that name an intent. A sync reports them, and edits none."""

import re
from collections.abc import Iterable, Iterator

from engine.errors import InputError
from engine.formats.platforms.rasa.nlu import YAML
from engine.formats.sources.documents import line_of
from engine.formats.sources.source import Place, Source

_NAMING_KEYS = {"intent", "intents", "not_intent", "ignored_intents"}
_PAYLOAD = re.compile(r"/([^{@]+)")


class References:
    def __init__(self, files: Iterable[Source]) -> None:
        self.places: dict[str, list[Place]] = {}
        self.intent_lists: list[Place] = []
        """Each `intents:` of the domain."""
        self.unread: list[str] = []
        """Why a file that may name intents could not be searched."""
        for file in files:
            try:
                if file.suffix in YAML and b"intent" in file.data:
                    self._read(file)
            except InputError as error:
                self.unread.append(str(error))

    def _read(self, file: Source) -> None:
        for key, value in file.root.items():
            if key == "intents":
                self.intent_lists.append(file.place(key))
            for name, line in _names(key, value) if key != "nlu" else ():
                self.places.setdefault(name, []).append(Place(file.name, line))


def _names(key: str, value: object) -> Iterator[tuple[str, int]]:
    if key.startswith("utter_") and "/" in key:  # the response of a retrieval intent
        yield key.removeprefix("utter_"), line_of(key)
    if isinstance(value, list):
        for item in value:
            yield from _names(key if key in _NAMING_KEYS else "", item)
    elif isinstance(value, dict):
        for inner_key, inner in value.items():
            if key == "intents":  # - name: {use_entities: []}
                yield inner_key, line_of(inner_key)
            else:
                yield from _names(inner_key, inner)
    elif isinstance(value, str) and key in _NAMING_KEYS:
        yield value, line_of(value)
    elif isinstance(value, str) and key == "payload" and (payload := _PAYLOAD.match(value)):
        yield payload[1].strip(), line_of(value)
