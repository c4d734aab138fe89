"""Rasa's NLU training data: a YAML file, a project folder, or the JSON of Rasa 1."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import PurePosixPath
from typing import Any

from engine.formats.content import OUT_OF_SCOPE, Content, Reader, check_uncut
from engine.formats.platforms.rasa import markdown
from engine.formats.platforms.rasa.markdown import add_example, declare_intent
from engine.formats.platforms.rasa.markup import BLOCKS, as_markup, keeps_its_name, unescaped, without_escapes
from engine.formats.platforms.yaml_output import Block, dump_yaml
from engine.formats.sources.documents import Folded, line_of
from engine.formats.sources.source import Place, Source
from engine.project.project import Intent, Project
from engine.text import quoted, some

YAML = (".yml", ".yaml")
_TOP_KEY = re.compile(r"""^ {0,2}["']?(nlu|stories|rules|responses|forms|flows)["']? *:""", re.M)
_OLDER = {".json": re.compile(rb'"rasa_nlu_data"'), ".md": re.compile(rb"## *intent:")}
_OTHER = ("stories", "rules", "responses", "forms", "flows")
_NOT_TRAINING = {"tests", "results", "train_test_split", "models"}
OWN_NAME = "fewshot_name"
"""In an export's metadata: the name of an intent that Rasa needs under another."""


def is_training_data(path: str) -> bool:
    """Not the project's tests, nor what Rasa wrote."""
    return _NOT_TRAINING.isdisjoint(path.split("/")[:-1])


def holds_examples(file: Source) -> bool:
    if file.suffix in YAML:
        return "nlu" in _TOP_KEY.findall(file.text)
    # Markdown with a code fence is a README that quotes the format.
    quotes = file.suffix == ".md" and b"```" in file.data
    named = PurePosixPath(file.name).stem.lower() == "nlu"
    return file.suffix in _OLDER and (named or (not quotes and bool(_OLDER[file.suffix].search(file.data))))


def _files(source: Source) -> list[Source]:
    return [
        file
        for path, file in source.members.items()
        if is_training_data(path) and (_TOP_KEY.search(file.text) if file.suffix in YAML else holds_examples(file))
    ]


def recognises(source: Source) -> bool:
    return bool(_files(source)) or not source.root.keys().isdisjoint(("nlu", "rasa_nlu_data", "stories", "rules"))


def _listed(source: Source, item: object) -> str:
    if isinstance(item, dict) and "text" in item:
        item = source.string(item, "text")
    if not isinstance(item, str):
        raise source.error(line_of(item), "this example is not plain text; write `examples: |` above the list")
    check_uncut(item, source.place(item))
    return item


def _examples(source: Source, block: dict[str, Any], content: Content) -> list[tuple[str, Place]]:
    if not isinstance(examples := block.get("examples"), str):
        return [(text := _listed(source, item), source.place(text)) for item in source.items(block, "examples")]
    found, first = [], line_of(examples)
    if isinstance(examples, Folded) and " - " in examples:
        raise source.error(first - 1, "`>` joins the examples into one; write `examples: |`")
    for number, line in enumerate(examples.split("\n"), first):
        if (line := line.strip()).startswith("-"):
            found.append((line[1:], Place(source.name, number)))
        elif line:
            content.skip("no dash in front, so Rasa ignores it too", Place(source.name, number))
    return found


def _metadata(block: dict[str, Any], key: str) -> object:
    return metadata.get(key) if isinstance(metadata := block.get("metadata"), dict) else None


def intent_name(block: dict[str, Any]) -> str:
    """An export's own name for the intent holds for as long as nobody has renamed the block."""
    name: str = block["intent"]
    own = _metadata(block, OWN_NAME)
    return own if isinstance(own, str) and re.fullmatch(re.escape(own.replace("/", "_")) + r"(_\d+)?", name) else name


def _read_intent(source: Source, block: dict[str, Any], content: Content) -> None:
    written, name = source.string(block, "intent"), intent_name(block)
    if name == written:
        declare_intent(content, name, _metadata(block, "description"))
    else:
        content.declare(name, _metadata(block, "description"))
    for markup, place in _examples(source, block, content):
        add_example(content, markup, name, place)


def _read_json(source: Source, data: dict[str, Any], content: Content) -> None:
    for example in source.records(data, "common_examples"):
        declare_intent(content, label := source.string(example, "intent") if example.get("intent") else "")
        content.add(source.string(example, "text"), label, source.place(example))
        content.leave(example, {"entities": "entity annotations"})
    content.leave(
        data, {"entity_synonyms": "synonyms", "regex_features": BLOCKS["regex"], "lookup_tables": BLOCKS["lookup"]}
    )


def read_file(source: Source, content: Content) -> dict[str, Any]:
    """Returns the parsed file."""
    if source.suffix in YAML and (text := unescaped(source.text)) != source.text:
        source = Source(source.name, text.encode)
    for block in source.records(source.root, "nlu"):
        content.leave(block, BLOCKS)
        if "intent" in block:
            _read_intent(source, block, content)
        elif block.keys().isdisjoint(BLOCKS):
            content.skip("neither an intent, a synonym, a regex nor a lookup", source.place(block))
    for key in _OTHER:
        if isinstance(value := source.root.get(key), dict | list):
            content.left_behind[key] += len(value)
    if isinstance(data := source.root.get("rasa_nlu_data"), dict):
        _read_json(source, data, content)
    return source.root


def _read(source: Source, content: Content) -> None:
    for file in _files(source) if source.is_bundle else [source]:
        if source.is_bundle and file.suffix == ".md":
            markdown.READER.read(file, content)
        elif source.is_bundle and file.suffix == ".json" and file.root.keys().isdisjoint(("nlu", "rasa_nlu_data")):
            content.notes.append(f"{file.name} is not in Rasa's format, and was not read; import it by name to add it.")
        else:
            read_file(file, content)
    for path, file in source.members.items():
        if not is_training_data(path) and holds_examples(file):
            content.notes.append(f"{path} is test data or output, and was not read; import it by name to add it.")


def _renamed(project: Project) -> dict[str, str]:
    """Names for the intents that Rasa would merge or refuse, for their slashes."""
    taken, renamed = {intent.name for intent in project.intents} | {OUT_OF_SCOPE}, {}
    for intent in project.intents:
        if intent.examples and not keeps_its_name(intent):
            names = (intent.name.replace("/", "_") + f"_{number}" * (number > 1) for number in count(1))
            renamed[intent.name] = next(name for name in names if name not in taken)
            taken.add(renamed[intent.name])
    return renamed


def write(project: Project) -> str:
    renamed = _renamed(project)

    def block(intent: Intent) -> dict[str, object]:
        metadata = {"description": intent.description, OWN_NAME: intent.name in renamed and intent.name}
        fields = {
            "intent": renamed.get(intent.name, intent.name),
            "metadata": {key: value for key, value in metadata.items() if value},
            "examples": Block("".join(f"- {as_markup(text)}\n" for text in intent.examples)),
        }
        return {key: value for key, value in fields.items() if value}

    intents = (*project.intents, Intent(OUT_OF_SCOPE, project.out_of_domain))
    return without_escapes(dump_yaml({"version": "3.1", "nlu": [block(each) for each in intents if each.examples]}))


def cautions(project: Project) -> Iterator[str]:
    if names := [f"{quoted(name)} as {quoted(new)}" for name, new in _renamed(project).items()]:
        yield (
            f"Written under another name, since Rasa merges names that share the part before a /: {some(names)}. "
            "To have one of Rasa's retrieval intents, give the intent `retrieval = true` in the project."
        )
    if texts := [quoted(text) for text, _ in project.rows() if as_markup(text) != text]:
        yield f"A [ is written as [[][] in {some(texts, 3)}, so that Rasa reads it as text and not as an entity."


READER = Reader("Rasa", recognises, _read)
