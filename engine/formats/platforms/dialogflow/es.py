"""A Dialogflow ES agent, as its exported zip or the folder from it, or one intent's JSON."""

import re
from typing import Any

from engine.formats.content import Content, Reader
from engine.formats.platforms.languages import chosen_language
from engine.formats.sources.source import Source

_PHRASES = re.compile(r"(.*)_usersays_([\w-]+)\.json", re.S)


def recognises(source: Source) -> bool:
    return "userSays" in source.root or any(
        _PHRASES.fullmatch(path) or path.rpartition("/")[2] == "agent.json" for path in source.members
    )


def agent_of(source: Source) -> dict[str, Any]:
    agents = [member for path, member in source.members.items() if path.rpartition("/")[2] == "agent.json"]
    if len(agents) > 1:
        raise source.error(0, f"holds {len(agents)} agents; name the folder of one")
    return agents[0].root if agents else {}


def _read_phrases(file: Source, phrases: list[dict[str, Any]], label: str | None, content: Content) -> None:
    for phrase in phrases:
        parts = [part for part in file.records(phrase, "data") if part.get("text")]
        text, place = "".join(file.string(part, "text") for part in parts), file.place(parts or phrase)
        if phrase.get("isTemplate") is True and "@" in text:
            content.skip("a template of entity names, not an example", place)
        else:
            content.add(text, label, place)
            content.left_behind["entity annotations"] += sum(bool(part.get("meta")) for part in parts)


def _read_intent(file: Source, content: Content) -> str | None:
    intent = file.root
    label = None if intent.get("fallbackIntent") is True else file.string(intent, "name")
    if label:
        content.declare(label)
    for response in file.records(intent, "responses"):
        content.leave(response, {"messages": "responses", "parameters": "parameters"})
    content.leave(intent, {"contexts": "input contexts", "events": "events"})
    _read_phrases(file, file.records(intent, "userSays"), label, content)  # Older exports keep them here.
    return label


def _read(source: Source, content: Content) -> None:
    if not source.is_bundle:
        _read_intent(source, content)
        return
    members = source.members
    phrases = {path: (f"{found[1]}.json", found[2].lower()) for path in members if (found := _PHRASES.fullmatch(path))}
    present = {language for _, language in phrases.values()}
    language = chosen_language(source, present, str(agent_of(source).get("language", "")))
    owners, labels = {owner for owner, _ in phrases.values()}, {}
    for path, file in members.items():
        folder = f"/{path}".split("/")[-2]
        if path in owners or (folder == "intents" and file.suffix == ".json" and path not in phrases):
            labels[path] = _read_intent(file, content)
        elif folder == "entities" and "_entries_" not in path:
            content.left_behind["entities"] += 1
    for path, (owner, written_in) in phrases.items():
        file = members[path]
        items = file.records({"phrases": file.document}, "phrases")
        if written_in != language:
            content.left_behind[f"phrases in '{written_in}' (see --language)"] += len(items)
        elif owner not in labels:
            raise file.error(0, f"its intent's file, {owner}, is missing; export the agent again")
        else:
            _read_phrases(file, items, labels[owner], content)


READER = Reader("Dialogflow ES", recognises, _read)
