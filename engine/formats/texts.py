"""Unlabelled texts: a corpus, or the input of `predict --file`."""

import io
import sys
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from engine.formats import delimited, fasttext, jsonl, limits, records, xlsx
from engine.formats.bundles import stream_bytes, unreadable
from engine.formats.options import Options
from engine.formats.reading import READERS, read_source
from engine.formats.source import Source, split_lines
from engine.formats.table import CORPUS_TEXT

_BLOCK_BYTES = 1 << 16
_DOCUMENTS = (".json", ".yml", ".yaml")


def _record_texts(source: Source, numbered: list[records.Numbered]) -> list[str]:
    key = records.key_of(source, CORPUS_TEXT, source.options.text_column, numbered[0])
    return [str(records.field(source, line, record, key) or "") for line, record in numbered]


def _texts(source: Source) -> list[str]:
    """Any text can look like JSON or hold a comma, so only an extension or a column makes a file more than lines."""
    column, suffix = source.options.text_column, source.suffix
    if xlsx.recognises(source):
        return xlsx.texts(source)
    if not source.is_bundle and not source.text.strip():
        return source.lines
    if suffix in jsonl.SUFFIXES or ((column or suffix in _DOCUMENTS) and jsonl.recognises(source)):
        numbered = list(jsonl.records(source))
        by_line = dict(zip((line for line, _ in numbered), _record_texts(source, numbered), strict=True))
        return [by_line.get(line, "") for line in range(1, len(source.lines) + 1)]
    if source.is_bundle or suffix in _DOCUMENTS:
        if isinstance(source.document, list) and all(isinstance(item, str) for item in source.document):
            return list(map(str, source.document))
        if next((reader for reader in READERS.values() if reader.recognises(source)), None) is records.READER:
            return _record_texts(source, records.numbered(source))
        return [entry.text for entry in read_source(source).entries]
    return delimited.texts(source) if column or suffix in (".csv", ".tsv") else source.lines


def read_texts(path: Path, column: str | None = None) -> list[str]:
    """A corpus, without its blank lines."""
    source = Source(str(path), path, Options(text_column=column))
    if fasttext.recognises(source):
        return [entry.text for entry in read_source(source).entries]
    if jsonl.recognises(source) and all(line.lstrip()[:1] in "{" for line in source.lines):
        source.suffix = jsonl.SUFFIXES[0]
    return [text for text in map(str.strip, _texts(source)) if text]


def _arriving(stream: io.BufferedIOBase, name: str) -> Iterator[list[str]]:
    """The whole lines that have arrived, without waiting for more."""
    rest, count = b"", 0
    while block := stream.read1(_BLOCK_BYTES):
        whole, end, rest = (rest + block).rpartition(b"\n")
        if count == 0 and whole.startswith((b"\xff\xfe", b"\xfe\xff")):  # In UTF-16, the byte 10 need not end a line.
            rest = whole + end + rest + stream_bytes(stream, name)  # type: ignore[arg-type]
        elif end:
            yield (lines := split_lines(Source(name, partial(bytes, whole + end)).text, name, count + 1))
            count += len(lines)
        elif len(rest) > 4 * limits.LINE_CHARACTERS:
            split_lines(" " * len(rest), name, count + 1)
    if rest:
        yield split_lines(Source(name, partial(bytes, rest)).text, name, count + 1)


def stream_batches(path: Path | None, column: str | None = None) -> Iterator[list[str]]:
    """One text for each line or row, blank ones too, in batches. None is standard input.

    Lines from a pipe are passed on as they come, with no limit on their number. A table is read to its end first.
    """
    options = Options(text_column=column)
    if path is None:
        name, stream = "standard input", sys.stdin.buffer
        if column:
            yield _texts(Source(name, partial(stream_bytes, stream, name), options))
        else:
            yield from _arriving(stream, name)  # type: ignore[arg-type]
    elif column or path.is_file() or path.is_dir():
        yield _texts(Source(str(path), path, options))
    else:
        try:
            with path.open("rb") as pipe:
                yield from _arriving(pipe, str(path))
        except OSError as error:
            raise unreadable(path, error) from None


def stream_texts(path: Path | None, column: str | None = None) -> Iterator[str]:
    return chain.from_iterable(stream_batches(path, column))
