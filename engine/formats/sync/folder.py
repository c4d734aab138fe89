"""The examples in a Rasa project's folder."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from engine.errors import InputError
from engine.formats.platforms.rasa import nlu as rasa
from engine.formats.platforms.rasa.markup import annotations
from engine.formats.sources.source import Source
from engine.formats.sync.changes import Examples
from engine.formats.sync.nlu_file import NluFile
from engine.paths import real_path
from engine.project.limits import clean_name, clean_text


def has_domain(folder: Path) -> bool:
    return any(os.path.lexists(folder / name) for name in ("domain.yml", "domain.yaml", "domain"))


class RasaFolder:
    def __init__(self, path: Path) -> None:
        if not path.is_dir():
            cause = "not a folder" if path.exists() else "no such folder"
            raise InputError(f"{path}: {cause}; name the Rasa project's folder, which has domain.yml and data/")
        self.path, self._members = path, Source(str(path), path).members
        self.notes: list[str] = []
        files: dict[Path, NluFile] = {}
        for name, member in self._members.items():
            if not rasa.holds_examples(member):
                continue
            if not rasa.is_training_data(name):
                self.notes.append(f"{name} is taken for test data or output, and is not synced.")
            elif member.suffix not in rasa.YAML:
                self.notes.append(f"{name} is not YAML, and is not synced; convert it with `rasa data convert nlu`.")
            elif real_path(path / name) not in files:
                files[real_path(path / name)] = _checked(NluFile(path / name, member.data))
        self.files = list(files.values())
        if not self.files and not has_domain(path):
            found = f" ({self.notes[0]})" if self.notes else ""
            raise InputError(f"{path}: has no domain, and no YAML with `nlu:`{found}; name a Rasa project's folder")
        for file in self.files:
            self.notes += (f"{places[0]} is not synced: {reason}." for reason, places in file.content.skipped.items())

    def sources(self, edited: Mapping[Path, bytes]) -> Iterator[Source]:
        """Every file, as the edits leave it."""
        for name, member in self._members.items():
            yield Source(member.name, edited[self.path / name].__bytes__) if self.path / name in edited else member


def _checked(file: NluFile) -> NluFile:
    for (text, label), place in file.rows:
        try:
            clean_text(text)
            clean_name(label or "counter-examples")
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    return file


def examples_in(files: Iterable[NluFile]) -> Examples:
    examples: dict[str | None, dict[str, None]] = {None: {}}
    for file in files:
        for block in file.blocks:
            examples.setdefault(block.label, {})
        for (text, label), _ in file.rows:
            examples.setdefault(label, {})[text] = None
    return {label: list(texts) for label, texts in examples.items()}


def markup_in(files: Iterable[NluFile]) -> dict[str, list[str]]:
    """How each text that has entities is written."""
    markup: dict[str, list[str]] = {}
    for file in files:
        for row, found in file.examples.items():
            if forms := [example.markup for _, example in found if annotations(example.markup)]:
                markup.setdefault(row.text, []).extend(forms)
    return markup
