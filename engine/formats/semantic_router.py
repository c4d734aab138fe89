"""semantic-router's routes, in JSON or YAML: `{routes: [...]}`, a bare list, or one route."""

import json
from typing import Any

from engine.formats.content import Content, Reader
from engine.formats.source import Source
from engine.formats.yaml_output import dump_yaml
from engine.project.project import Project

# A threshold belongs to the encoder that it was fitted with.
_LEFT = {"score_threshold": "thresholds", "threshold": "thresholds", "response": "responses"} | dict.fromkeys(
    ("function_schema", "function_schemas"), "function schemas"
)


def _config(source: Source) -> dict[str, Any]:
    if "routes" in source.root:
        return source.root
    return {"routes": source.document if isinstance(source.document, list) else [source.root]}


def recognises(source: Source) -> bool:
    routes = _config(source)["routes"]
    return isinstance(routes, list) and any(isinstance(r, dict) and {"name", "utterances"} <= r.keys() for r in routes)


def _read(source: Source, content: Content) -> None:
    for route in source.records(_config(source), "routes"):
        name = source.string(route, "name")
        content.declare(name, route.get("description"))
        for text in source.strings(route, "utterances"):
            content.add(text, name, source.place(text))
        content.leave(route, _LEFT)


def _document(project: Project) -> dict[str, Any]:
    routes = [
        {"name": intent.name, "utterances": list(intent.examples), "description": intent.description or None}
        for intent in project.intents
        if intent.examples
    ]
    # The library refuses a file that names no encoder. This one runs locally, with no key.
    return {"encoder_type": "huggingface", "encoder_name": "sentence-transformers/all-MiniLM-L6-v2", "routes": routes}


def write_json(project: Project) -> str:
    return json.dumps(_document(project), ensure_ascii=False, indent=2) + "\n"


def write_yaml(project: Project) -> str:
    return dump_yaml(_document(project))


READER = Reader("semantic-router", recognises, _read, markers=False)
