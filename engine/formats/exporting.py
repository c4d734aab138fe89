"""Writing a project in another format, and saying what that format cannot hold."""

import dataclasses
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from engine.errors import InputError
from engine.formats import limits
from engine.formats.content import Content, is_marker
from engine.formats.options import Options
from engine.formats.platforms import semantic_router
from engine.formats.platforms.rasa import nlu as rasa
from engine.formats.reading import read_source
from engine.formats.replacing import output_file
from engine.formats.report import size_of
from engine.formats.sources.source import Source
from engine.formats.tables import delimited, jsonl
from engine.formats.tables.formulas import is_formula
from engine.project.project import Project, Row
from engine.project.sidecar import sidecar_file
from engine.text import counted, quoted, some, tidy

_WATSON_NAME = re.compile(r"(?!sys-)[\w.-]{1,128}")
_WATSON_TEXT_LENGTH = 1024
_SETTINGS = {
    "threshold": "the threshold",
    "policy": "the policy on asking",
    "ask_floor": "the floor for asking",
    "ask_margin": "the margin for asking",
    "test_file": "the name of the test file",
}
_INTENT_SETTINGS = {"threshold": "intent threshold", "broad": "broad mark", "retrieval": "retrieval mark"}
_COMMENT = re.compile(r"^[ \t]*#", re.M)


def _guarded_cells(project: Project) -> Iterator[str]:
    if cells := list(dict.fromkeys(cell for row in project.rows() for cell in row if cell and is_formula(cell))):
        yield (
            f"An apostrophe now starts {some(list(map(quoted, cells)), 3)}, so that a spreadsheet keeps it as text. "
            "`fewshot import` removes it; other programs may not."
        )


def _watson_rules(project: Project) -> Iterator[str]:
    yield from _guarded_cells(project)
    if names := [quoted(intent.name) for intent in project.intents if not _WATSON_NAME.fullmatch(intent.name)]:
        yield f"Watson will refuse {some(names)}: a name has up to 128 letters, digits, _ . or -, and no sys- in front."
    if long := [quoted(text) for text, _ in project.rows() if len(text) > _WATSON_TEXT_LENGTH]:
        yield f"Watson will refuse examples of over {_WATSON_TEXT_LENGTH:,} characters: {some(long, 3)}."


@dataclasses.dataclass(frozen=True)
class Writer:
    title: str
    by_suffix: dict[str, Callable[[Project], str]]
    """The first is the default."""
    reads_back_as: str
    cautions: Callable[[Project], Iterator[str]] = lambda project: iter(())
    """What the format's own programs will mind, which reading the file back cannot show."""


_PLAIN_TABLE = {"csv": "--split none", "watson-csv": "--format watson-csv"}

STANDALONE = "standalone"
WRITERS = {
    "csv": Writer(
        "CSV", {".csv": delimited.write, ".tsv": partial(delimited.write, separator="\t")}, "csv", _guarded_cells
    ),
    "jsonl": Writer("JSON Lines", dict.fromkeys(jsonl.SUFFIXES, jsonl.write), "jsonl"),
    "rasa": Writer("Rasa YAML", dict.fromkeys((".yml", ".yaml"), rasa.write), "rasa", rasa.cautions),
    "watson-csv": Writer("Watson CSV", {".csv": delimited.write_watson}, "watson-csv", _watson_rules),
    "semantic-router": Writer(
        "semantic-router",
        semantic_router.writers(semantic_router.VERSION_1),
        "semantic-router",
        semantic_router.cautions,
    ),
    "semantic-router-0": Writer(
        "semantic-router 0.x", semantic_router.writers(semantic_router.VERSION_0), "semantic-router"
    ),
}


@dataclasses.dataclass(frozen=True)
class Export:
    writer: Writer
    data: bytes
    read_back: Content
    losses: tuple[str, ...]
    """Each way in which the file is less than the project, or other than it."""

    @property
    def summary(self) -> str:
        return size_of(self.read_back.entries)


def writer_for(out: Path, name: str | None = None) -> Writer:
    if name is not None:
        if (key := {"watson": "watson-csv"}.get(name.lower(), name.lower())) not in WRITERS:
            raise InputError(f"no format '{name}' to write; choose from {', '.join(WRITERS)}, {STANDALONE}")
        return WRITERS[key]
    for writer in WRITERS.values():
        if out.suffix.lower() in writer.by_suffix:
            return writer
    raise InputError(
        f"{out}: the extension names no format; use .csv, .tsv, .jsonl, .yml or .json, "
        f"or give --format, such as {STANDALONE}"
    )


def _losses(project: Project, title: str, back: Content) -> Iterator[str]:
    """Found by reading the file back, so that no writer has to foresee them."""
    rows, labels = {Row(text, label) for text, label, _ in back.entries}, {entry.label for entry in back.entries}
    reserved = {i.name for i in project.intents if i.examples and i.name not in labels and is_marker(i.name)}
    if reserved:
        names = some([quoted(name) for name in sorted(reserved)])
        yield f"The name {names} is reserved in {title}: it will be read back as out of domain. Rename the intent."
    changed = [quoted(text) for text, label in project.rows() if label in labels and (text, label) not in rows]
    if changed:
        yield f"{title} takes {some(changed)} for its own markup, in whole or part: it will not be read back the same."
    left = {
        "counter-example": 0 if None in labels else len(project.out_of_domain),
        "description": sum(
            bool(intent.description and not back.intents.get(intent.name)) for intent in project.intents
        ),
        "confirmation": sum(len(intent.confirmed) for intent in project.intents),
        "saved test": len(project.tests),
        **{
            noun: sum(bool(getattr(i, key)) and not back.settings.get(i.name, {}).get(key) for i in project.intents)
            for key, noun in _INTENT_SETTINGS.items()
        },
    }
    kinds = [counted(count, noun) for noun, count in left.items() if count]
    kinds += [noun for key, noun in _SETTINGS.items() if getattr(project, key) != getattr(Project(), key)]
    if kinds:
        yield f"{title} has no place for {', '.join(kinds)}: left out."
    present = labels | reserved | set(back.wanted_intents)
    if absent := [quoted(intent.name) for intent in project.intents if intent.name not in present]:
        yield f"Left out, having no examples: {some(absent)}."


def _tidied(project: Project) -> Project:
    """A file edited by hand can hold line breaks, which would end an example in a list of lines."""
    intents = (
        dataclasses.replace(i, name=tidy(i.name), examples=tuple(map(tidy, i.examples))) for i in project.intents
    )
    return dataclasses.replace(project, intents=tuple(intents), out_of_domain=tuple(map(tidy, project.out_of_domain)))


def _is_recognised(out: Path, data: bytes, back: Content) -> bool:
    try:
        return read_source(Source(str(out), lambda: data)).entries == back.entries
    except InputError:
        return False


def prepare(project: Project, out: Path, format: str | None = None) -> Export:
    writer = writer_for(out, format)
    write = writer.by_suffix.get(out.suffix.lower()) or next(iter(writer.by_suffix.values()))
    if not any(intent.examples for intent in project.intents):
        remedy = f", or export it as {STANDALONE}, which takes descriptions alone" * bool(project.intents)
        raise InputError(f"the project has no examples to export; add some first{remedy}")
    typed, project = project, _tidied(project)
    data = write(project).encode()
    back = read_source(
        Source(str(out), lambda: data, Options(format=writer.reads_back_as, layout="list", split="none"))
    )
    losses = [*_losses(project, writer.title, back), *writer.cautions(project)]
    if project != typed:
        losses.append("Line breaks and runs of spaces in the project's texts are written as one space.")
    if writer.reads_back_as in _PLAIN_TABLE and not _is_recognised(out, data, back):
        losses.append(f"This table could be read in another way: import it with {_PLAIN_TABLE[writer.reads_back_as]}.")
    return Export(writer, data, back, tuple(losses))


def replacement_losses(export: Export, out: Path) -> str:
    """What the file at `out` has and the export lacks, as a sentence. Empty if that is nothing."""
    source = Source(str(out), out)
    try:
        old = read_source(source, limits.IMPORTED_ROWS) if source.data.strip() else Content(source.name, "")
    except InputError:
        return "It is not a file of examples, and all that it holds will be lost."
    kept = {(text, label) for text, label, _ in export.read_back.entries}
    texts = {text for text, _ in kept}
    lost = old.left_behind + Counter(
        {
            "examples that the project lacks": sum(entry.text not in texts for entry in old.entries),
            "labels that differ from the project's": sum(e.text in texts and e[:2] not in kept for e in old.entries),
            "descriptions": sum(
                text not in ("", export.read_back.intents.get(name)) for name, text in old.intents.items()
            ),
            "tests": len(old.tests),
            "other lines": sum(map(len, old.skipped.values())),
            "comments": len(_COMMENT.findall(source.text)) if source.suffix in (".yml", ".yaml") else 0,
        }
    )
    kinds = some([f"{kind} ({count:,})" for kind, count in lost.items()], 20)
    advice = " To keep them, use `fewshot sync`." * (old.format == rasa.READER.title)
    return f"It will lose its {kinds}.{advice}" if lost else ""


def save(export: Export, out: Path, project_path: Path, *, replace: bool = False) -> None:
    with output_file(out, [project_path], replace=replace) as file:
        file.write(export.data)


def classifier_files(project_path: Path) -> list[Path]:
    """What a standalone export derives from: an adaptation holds lines of the logs, which may be more private."""
    adaptation = sidecar_file(project_path, "adaptation")
    return [project_path, adaptation] if adaptation.exists() else [project_path]
