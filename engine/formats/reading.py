"""Labelled files: recognise the format from the content, and read it."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from engine.errors import InputError
from engine.formats import limits
from engine.formats.content import NO_LABEL, Content, Reader, is_marker
from engine.formats.options import AUTOMATIC, Options
from engine.formats.platforms import (
    amazon,
    azure,
    fasttext,
    intents_json,
    nlpjs,
    project_file,
    semantic_router,
    text_files,
    tools,
    watson,
)
from engine.formats.platforms.dialogflow import cx, es
from engine.formats.platforms.rasa import markdown, nlu
from engine.formats.sources.source import Source
from engine.formats.tables import delimited, jsonl, records, xlsx
from engine.formats.unknown_format import NotKnown
from engine.project.project import Row
from engine.text import fold

# In the order in which they are asked: the most particular first.
READERS = {
    "xlsx": xlsx.READER,
    "project": project_file.READER,
    "jsonl": jsonl.READER,
    "fasttext": fasttext.READER,
    "dialogflow-cx": cx.READER,
    "dialogflow": es.READER,
    "lex": amazon.LEX,
    "rasa": nlu.READER,
    "rasa-markdown": markdown.READER,
    "luis": azure.LUIS,
    "clu": azure.CLU,
    "watson": watson.READER,
    "semantic-router": semantic_router.READER,
    "alexa": amazon.ALEXA,
    "nlpjs": nlpjs.READER,
    "intents": intents_json.READER,
    "tools": tools.READER,
    "text-files": text_files.READER,
    "records": records.READER,
    "csv": delimited.READER,
}


def recognised(source: Source) -> Reader | None:
    return next((reader for reader in READERS.values() if reader.recognises(source)), None)


def _reader(source: Source) -> Reader:
    if (name := source.options.format) is not None:
        if name not in READERS:
            raise InputError(f"no format '{name}'; choose from {', '.join(READERS)}, watson-csv")
        return READERS[name]
    if (
        source.suffix in (".xls", ".ods", ".numbers")
        and source.data[:2] in (b"PK", b"\xd0\xcf")
        and not xlsx.recognises(source)
    ):
        raise source.error(0, "this kind of workbook is not read; save it as .xlsx or CSV")
    if not source.is_bundle and not source.text.strip():
        raise source.error(0, "the file is empty")
    if reader := recognised(source):
        return reader
    if source.folder:
        raise source.error(0, "holds no bot's project, nor a text file for each intent; name its files one by one")
    if "responses" in source.root or "pipeline" in source.root or "session_config" in source.root:
        raise source.error(0, "holds no examples; for Rasa, name data/nlu.yml or the project's folder")
    raise NotKnown(source.name)


def _mark_out_of_domain(content: Content, reader: Reader, extra: tuple[str, ...]) -> None:
    counts = Counter(entry.label for entry in content.entries if entry.label)
    names, chosen = {**counts, **content.intents}, set(map(fold, extra))
    marked = [name for name in names if fold(name) in chosen or (reader.markers and is_marker(name))]
    for name in marked:
        content.intents.pop(name, None)
        if counts[name]:
            content.notes.append(f"The label '{name}' marks its rows as out of domain.")
    if labels := set(marked):
        for entries in (content.entries, content.tests):
            entries[:] = [entry._replace(label=None) if entry.label in labels else entry for entry in entries]


def read_source(source: Source, most_rows: int = limits.LINES, *, keep_lines: bool = False) -> Content:
    if source.options.format == "watson-csv":
        source.options = replace(
            source.options,
            format="csv",
            text_column="1",
            label_column="2",
            header=False,
            split=source.options.split or "none",
        )
    reader = _reader(source)
    content = Content(source.name, reader.title, most_rows, keep_lines)
    reader.read(source, content)
    _mark_out_of_domain(content, reader, source.options.out_of_domain)
    content.left_behind = +content.left_behind
    if pages := sorted({file.decoder.code_page or "" for file in (source, *source.members.values())} - {""}):
        content.notes.append(
            f"Lines that are not UTF-8 were read as {pages[0]}. If they look wrong, name the --encoding."
        )
    return content


def read_content(
    path: Path, options: Options = AUTOMATIC, most_rows: int = limits.IMPORTED_ROWS, *, keep_lines: bool = False
) -> Content:
    """Everything that the file, folder or zip holds. One with no example at all is refused."""
    content = read_source(Source(str(path), path, options), most_rows, keep_lines=keep_lines)
    if not (content.entries or content.tests or content.wanted_intents):
        why = "".join(f" ({reason}: line {places[0].line})" for reason, places in list(content.skipped.items())[:1])
        raise InputError(
            f"{path}: read as {content.format}, it holds no examples{why}; check that it is the right file"
        )
    return content


def read_rows(path: Path, options: Options = AUTOMATIC, *, keep_lines: bool = False) -> list[Row]:
    return labelled_rows(read_content(path, options, limits.LINES, keep_lines=keep_lines), options)


def labelled_rows(content: Content, options: Options = AUTOMATIC) -> list[Row]:
    """Test or training rows, repeats kept. With no report to name them in, rows without a label are refused."""
    if not content.entries:
        raise InputError(f"{content.name}: holds only names and descriptions; name a file of labelled texts")
    if NO_LABEL in content.skipped and options.empty_label is None:
        remedy = "give it one, or mark it out of domain (out_of_scope in a table, null in JSON Lines)"
        raise InputError(f"{content.skipped[NO_LABEL][0]}: the text has no label; {remedy}")
    return [Row(text, label) for text, label, _ in content.entries]
