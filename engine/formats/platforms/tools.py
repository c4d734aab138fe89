"""Tool definitions: OpenAI's, MCP's, or any list of names with descriptions. Each is an intent with no examples."""

from itertools import starmap
from typing import Any

from engine.formats.content import Content, Reader
from engine.formats.sources.source import Source
from engine.formats.tables.columns import TEXT

_SCHEMAS = dict.fromkeys(("parameters", "inputSchema", "input_schema"), "parameter schemas")


def _describes(name: str, value: object) -> bool:
    """The other way round, it would be a text and its label."""
    return isinstance(value, str) and len(value.split()) > len(name.split())


def _tools(source: Source) -> list[dict[str, Any]]:
    """A bare list, a request's `tools` or `functions`, MCP's `tools/list`, one tool, or `{name: description}`."""
    if len(source.root) > 1 and "name" not in source.root and all(starmap(_describes, source.root.items())):
        return [{"name": name, "description": description} for name, description in source.root.items()]
    holder = source.root.get("result", source.root)
    lists = (holder.get(key) for key in ("tools", "functions", "routes")) if isinstance(holder, dict) else ()
    items = next((found for found in (*lists, source.document) if isinstance(found, list)), None)
    if items is None:
        items = [source.root] if "function" in source.root or not source.root.keys().isdisjoint(_SCHEMAS) else []
    tools = (item.get("function", item) if isinstance(item, dict) else None for item in items)
    return [tool for tool in tools if isinstance(tool, dict)]


def recognises(source: Source) -> bool:
    named = [tool for tool in _tools(source) if "name" in tool]
    if not named or source.options.text_column or any(TEXT.usual(list(tool)) for tool in named[:100]):
        return False
    described = any("description" in tool or not tool.keys().isdisjoint(_SCHEMAS) for tool in named)
    return described and not source.options.label_column


def _read(source: Source, content: Content) -> None:
    content.needs_examples = False
    for tool in _tools(source):
        if "name" in tool:
            content.declare(source.string(tool, "name"), tool.get("description") or tool.get("title"))
            content.leave(tool, _SCHEMAS)
        else:
            content.skip("a built-in tool, with no name", source.place(tool))


READER = Reader("tool definitions", recognises, _read, markers=False)
