"""A Dialogflow CX agent, as its JSON package in a zip or a folder, or its intents as exported to CSV."""

import re
from pathlib import PurePosixPath

from engine.formats.content import Content, Reader
from engine.formats.platforms.dialogflow.es import agent_of
from engine.formats.platforms.languages import chosen_language
from engine.formats.sources.source import Place, Source
from engine.formats.tables import delimited
from engine.formats.tables.columns import key_of_name
from engine.text import fold

_COLUMNS = ("intentdisplayname", "language", "phrase")
_ANNOTATION = re.compile(r"\(([^()]{1,500})\)\[\s*@[^\]]{1,500}\]")  # (green)[@sys.color, color]
_NEGATIVE = "Default Negative Intent"
_LEFT = {"entityTypes": "entities", "flows": "flows"}


def _columns(cells: list[str]) -> list[int]:
    keys = [key_of_name(cell) for cell in cells]
    return [keys.index(name) for name in _COLUMNS] if set(_COLUMNS) <= set(keys) else []


def recognises(source: Source) -> bool:
    rows = (re.split("[,;|\t]", line) for line in source.text[:2_000].split("\n"))
    return "defaultLanguageCode" in agent_of(source) or any(map(_columns, rows))


def _read_csv(source: Source, content: Content) -> None:
    """A row with no name belongs to the intent, and the language, above it."""
    phrases: dict[str, list[tuple[str, str, int]]] = {}
    columns: list[int] = []
    name, language, width = "", "", 0
    for line in delimited.parse(source, source.lines, labelled=True)[0]:
        if found := _columns(line.cells):
            columns, width = found, line.extent
        elif columns and line.filled:
            if line.extent > width:
                raise source.error(line.number, "more cells than columns; put quotes around a phrase with a comma")
            own_name, own_language, phrase = map(line.cell, columns)
            name, language = own_name or name, fold(own_language) or language
            phrases.setdefault(language, []).append((phrase, name, line.number))
    chosen = chosen_language(source, phrases)
    for phrase, name, number in phrases.pop(chosen, ()):
        text, annotations = _ANNOTATION.subn(r"\1", phrase)
        content.add(text, None if name == _NEGATIVE else name, Place(source.name, number))
        content.left_behind["entity annotations"] += annotations
    content.left_behind.update({f"phrases in '{other}' (see --language)": len(rows) for other, rows in phrases.items()})


def _read_agent(source: Source, content: Content) -> None:
    """Each intent has `intents/<name>/<name>.json`, and `trainingPhrases/<language>.json` beside it."""
    files = {PurePosixPath("_/_", path): file for path, file in source.members.items() if file.suffix == ".json"}
    labels: dict[PurePosixPath, str | None] = {}
    for path, file in files.items():
        if (kind := path.parents[1].name) == "intents":
            labels[path.parent] = None if file.root.get("isFallback") is True else file.string(file.root, "displayName")
            content.declare(labels[path.parent] or "", file.root.get("description"))
        elif kind in _LEFT:
            content.left_behind[_LEFT[kind]] += 1
    phrases = {path: file for path, file in files.items() if path.parent.name == "trainingPhrases"}
    default = str(agent_of(source).get("defaultLanguageCode"))
    language = chosen_language(source, {path.stem for path in phrases}, default)
    for path, file in phrases.items():
        items, folder = file.records(file.root, "trainingPhrases"), path.parents[1]
        if path.stem != language:
            content.left_behind[f"phrases in '{path.stem}' (see --language)"] += len(items)
            continue
        for phrase in items:
            parts = [part for part in file.records(phrase, "parts") if part.get("text")]
            label = labels.get(folder, None if folder.name == _NEGATIVE else folder.name)
            content.add("".join(file.string(part, "text") for part in parts), label, file.place(parts or phrase))
            content.left_behind["entity annotations"] += sum(bool(part.get("parameterId")) for part in parts)


READER = Reader(
    "Dialogflow CX",
    recognises,
    lambda source, content: (_read_agent if source.is_bundle else _read_csv)(source, content),
)
