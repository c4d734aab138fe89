"""A JSON or YAML list of `{text, label}` records: CLU's utterance files, LUIS's batch tests, a data frame's rows."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

from engine.formats.content import Content, Reader
from engine.formats.sources.documents import Null, line_of
from engine.formats.sources.source import Place, Source
from engine.formats.tables.columns import CORPUS_TEXT, LABEL, TEXT, ColumnError, Role, subject_of
from engine.formats.tables.labelled import Descriptions, joining_note
from engine.formats.tables.table import Item, Table, batched, joined

Numbered = tuple[int, dict[str, Any]]


def _key_of(source: Source, role: Role, chosen: str | None, first: Numbered) -> str:
    line, names = first[0], list(first[1])
    try:
        if (index := role.find(names, chosen)) is None:
            raise role.missing(names)
    except ColumnError as error:
        raise error.placed(source, line) from None
    return names[index]


def _text_keys(source: Source, role: Role, first: Numbered) -> list[str]:
    options, names = source.options, list(first[1])
    keys = [_key_of(source, role, column, first) for column in (options.text_column, *options.joined_columns)]
    subject = subject_of(names, names.index(keys[0])) if options.text_column is None else None
    return keys if subject is None else [names[subject], *keys]


def _text(source: Source, line: int, record: dict[str, Any], keys: list[str], *, required: bool) -> str:
    """A subject that the user did not ask for may be absent, or no text."""
    if source.options.text_column is None and len(keys) > 1 and not isinstance(record.get(keys[0]), str):
        keys = keys[1:]
    texts = [_field(source, line, record, key) or "" for key in keys if required or key in record]
    return texts[0] if len(texts) == 1 else joined(texts)


def _field(source: Source, line: int, record: dict[str, Any], key: str) -> str | None:
    value = record.get(key, record)
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    raise source.error(line, f"'{key}' must be one text, or null" if key in record else f"'{key}' is missing; add it")


def read_records(source: Source, records: Iterable[Numbered], content: Content) -> None:
    options, text_keys, label_key = source.options, list[str](), ""
    descriptions = Descriptions()
    for line, record in records:
        if not text_keys:
            text_keys = _text_keys(source, TEXT, (line, record))
            label_key = _key_of(source, LABEL, options.label_column, (line, record))
            text_keys = [key for key in text_keys[:-1] if key != label_key] + text_keys[-1:]
            content.notes += [joining_note(text_keys)] * (len(text_keys) > 1)
        label = _field(source, line, record, label_key)
        if isinstance(label, Null) or (label == "" and options.empty_label == "out-of-domain"):
            label = None
        content.add(_text(source, line, record, text_keys, required=True), label, Place(source.name, line))
        if len(record) > 2:
            others = [key for key in record if key not in (*text_keys, label_key)]
            if label and "description" in others and isinstance(record["description"], str):
                descriptions.add(label, record[others.pop(others.index("description"))])
            content.leave(record, {key: f"values of '{key}'" for key in others})
    descriptions.give_to(content, "values of 'description'")


def table(source: Source, batches: Iterable[list[Numbered]], *, sparse: bool = False) -> Table:
    """An empty record stands for a blank line. `sparse` allows records with no text, as in a log of events."""
    keys: list[str] = []

    def items(batch: list[Numbered]) -> list[Item]:
        if not keys and (filled := [numbered for numbered in batch if numbered[1]]):
            chosen = source.options.text_column
            with_text = (each for each in filled if sparse and CORPUS_TEXT.matches(list(each[1]), chosen))
            keys.extend(_text_keys(source, CORPUS_TEXT, next(with_text, filled[0])))
        return [
            Item(_text(source, line, record, keys, required=bool(record) and not sparse), line, record)
            for line, record in batch
        ]

    return Table(map(items, chain.from_iterable(map(batched, batches))), names=None, text_columns=keys)


def numbered(source: Source) -> list[Numbered]:
    """The list itself, or the one list of records under a key such as `data`."""
    lists = [value for value in source.root.values() if isinstance(value, list) and value] or [source.document]
    if len(lists) == 1 and isinstance(lists[0], list) and all(isinstance(item, dict) for item in lists[0]):
        return [(line_of(record), record) for record in lists[0]]
    return []


READER = Reader(
    "list of records",
    lambda source: bool(numbered(source)),
    lambda source, content: read_records(source, numbered(source), content),
)
