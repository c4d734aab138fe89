"""Carrying changes into Rasa's files, line by line. Every other byte stays as it is."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from engine.errors import InputError
from engine.formats.content import OUT_OF_SCOPE
from engine.formats.platforms.rasa import markup as rasa_markup
from engine.formats.platforms.yaml_output import yaml_string
from engine.formats.sync.changes import Change
from engine.formats.sync.nlu_file import LINE, Block, Example, NluFile, indent_of
from engine.project.project import Row
from engine.text import quoted

_EMPTY_FILE = b'version: "3.1"\nnlu:\n'


class FileEdit(NamedTuple):
    path: Path
    before: bytes | None
    """None for a new file."""
    grown: bytes
    """With the additions alone. Written first, so that an example which changes files is always in one of them."""
    after: NluFile


@dataclass
class _Draft:
    file: NluFile
    renamed: dict[int, str] = field(default_factory=dict)
    replaced: dict[int, str] = field(default_factory=dict)
    """The new content of a line, which is empty if the line goes."""
    below: dict[int, list[str]] = field(default_factory=dict)
    new_blocks: list[list[str]] = field(default_factory=list)

    def data(self, replaced: Mapping[int, str]) -> bytes:
        file, changed = self.file, self.renamed | dict(replaced)
        end = file.blocks[-1].last if file.blocks else len(file.lines) - 1
        pieces: list[str] = []
        for number, line in enumerate(file.lines):
            pieces += changed.get(number, line), *self.below.get(number, ())
            if number == end:
                pieces += chain.from_iterable(self.new_blocks)
        if file.text != file.written.removeprefix("\ufeff"):
            as_written = dict(zip(file.lines, LINE.findall(file.written), strict=False))
            text = "".join(as_written.get(piece) or rasa_markup.escaped(piece) for piece in pieces)
        elif file.written.startswith("\ufeff"):
            text = "\ufeff" + "".join(pieces)
        else:
            text = rasa_markup.without_escapes("".join(pieces), file.newline)
        return (text if file.data.endswith(b"\n") else text.removesuffix(file.newline)).encode()


@dataclass
class _Target:
    """Where an intent's new examples go."""

    draft: _Draft
    lines: list[str]
    indent: int
    is_list: bool

    def add(self, markup: str, source: Example | None) -> None:
        if source and source.is_item == self.is_list:
            text = _written(source, markup)
        else:
            text = f"- text: {yaml_string(markup)}\n" if self.is_list else f"- {markup}\n"
        own = indent_of(text)
        for line in text.removesuffix("\n").split("\n"):
            line = line.removesuffix("\r")[min(own, indent_of(line)) :]
            self.lines.append(" " * self.indent * bool(line) + line + self.draft.file.newline)


def _written(example: Example, markup: str) -> str:
    return example.span.head + (yaml_string(markup) if example.in_quotes else markup) + example.span.tail


class NluEditor:
    def __init__(self, folder: Path, files: Sequence[NluFile], renames: Mapping[str, str]) -> None:
        """Changes name an intent by what `renames` makes of it."""
        self._folder, self._renames = folder, renames
        self._drafts = [_Draft(file) for file in files]
        self._existing = {file.path for file in files}
        self._found: dict[Row, list[tuple[_Draft, Block, Example]]] = {}
        self._markup: dict[str, str] = {}
        self._blocks: dict[str | None, list[tuple[_Draft, Block]]] = {}
        self._homes: dict[str, _Draft] = {}
        self._targets: dict[tuple[str | None, bool], _Target] = {}
        self._removed: Counter[int] = Counter()
        self.lost_annotations: list[tuple[str, str]] = []
        """Each rewording that lacks the words of an annotation, with that annotation."""
        for draft in self._drafts:
            self._index(draft)

    def _label(self, label: str | None) -> str | None:
        return label and self._renames.get(label, label)

    def _index(self, draft: _Draft) -> None:
        for block in draft.file.blocks:
            self._blocks.setdefault(label := self._label(block.label), []).append((draft, block))
            if label is not None and label != block.label:
                name = block.name
                draft.renamed |= dict.fromkeys(range(name.first, name.last + 1), "")
                draft.renamed[name.first] = name.head + yaml_string(label) + name.tail
                if block.own_name_line is not None:
                    draft.renamed[block.own_name_line] = ""
            if label and (group := rasa_markup.retrieval_group(label)):
                self._homes[group] = draft
        for (text, label), found in draft.file.examples.items():
            self._found.setdefault(Row(text, self._label(label)), []).extend((draft, *each) for each in found)
            self._markup.setdefault(text, found[0][1].markup)

    def edits(self, changes: Sequence[Change]) -> list[FileEdit]:
        """Each edited file is read back, so that a layout which defeats the editing is an error and not a loss."""
        expected = {self._row(row): place for draft in self._drafts for row, place in draft.file.rows}
        for old, new in changes:
            if old is not None and old not in self._found:
                remedy = "write `examples: |` there, with one example a line"
                raise InputError(f"{expected[old]}: {quoted(old.text)} cannot be changed in this layout; {remedy}")
            self._apply(old, new)
        self._drop_emptied_blocks()
        changed = [
            draft for draft in self._drafts if draft.renamed or draft.replaced or draft.below or draft.new_blocks
        ]
        edits = {draft.file.path: self._edit(draft) for draft in changed}
        files = [edits[draft.file.path].after if draft.file.path in edits else draft.file for draft in self._drafts]
        rows = expected.keys() - {old for old, _ in changes} | {new for _, new in changes if new}
        if wrong := rows ^ {row for file in files for row, _ in file.rows}:
            raise _not_editable(next((expected[row] for row in expected if row in wrong), self._folder))
        return list(edits.values())

    def _row(self, row: Row) -> Row:
        return Row(row.text, self._label(row.label))

    def _edit(self, draft: _Draft) -> FileEdit:
        file = draft.file
        try:
            after = NluFile(file.path, draft.data(draft.replaced))
        except InputError:
            raise _not_editable(file.path) from None
        if after.rest != file.rest:
            raise _not_editable(file.path)
        return FileEdit(file.path, file.data if file.path in self._existing else None, draft.data({}), after)

    def _apply(self, old: Row | None, new: Row | None) -> None:
        if old is None and new is not None:
            markup = self._markup.get(new.text) or rasa_markup.as_markup(new.text)
            self._target(new.label, None, needs_list=False).add(markup, None)
        for draft, block, example in self._found[old] if old else ():
            draft.replaced |= dict.fromkeys(range(example.span.first, example.span.last + 1), "")
            if old and new:
                markup = example.markup if new.text == old.text else self._reworded(example.markup, new.text)
                if new.label == old.label:
                    draft.replaced[example.span.first] = _written(example, markup)
                    continue
                self._target(new.label, draft, needs_list=example.has_extras).add(markup, example)
            self._removed[id(block)] += 1

    def _reworded(self, markup: str, text: str) -> str:
        new = rasa_markup.reworded(markup, text)
        lost = Counter(rasa_markup.annotations(markup)) - Counter(rasa_markup.annotations(new))
        self.lost_annotations += ((text, annotation) for _, annotation in lost)
        return new

    def _target(self, label: str | None, source: _Draft | None, *, needs_list: bool) -> _Target:
        """The end of the intent's last block that will do, or else a new block."""
        if target := self._targets.get((label, needs_list)):
            return target
        name = OUT_OF_SCOPE if label is None else label
        for draft, block in reversed(self._blocks.get(label, ())):
            # `out_of_scope/other` also holds counter-examples, but has a response of its own.
            retrieval = label is None and "/" in "".join(draft.file.lines[block.name.first : block.name.last + 1])
            if block.examples and not retrieval and (block.examples[0].is_item or not needs_list):
                first, lines = block.examples[0], draft.below.setdefault(block.examples[-1].span.last, [])
                target = _Target(draft, lines, indent_of(first.span.head), first.is_item)
                break
        else:
            home = self._homes.get(rasa_markup.retrieval_group(name) or "") or source or self._main_draft()
            target = _new_block(home, name, is_list=needs_list)
        self._targets[label, needs_list] = target
        self._targets.setdefault((label, target.is_list), target)
        return target

    def _main_draft(self) -> _Draft:
        """The file with the most intents, or else a new one."""
        if with_intents := [each for each in self._drafts if each.file.blocks or each.file.path not in self._existing]:
            return max(with_intents, key=lambda draft: len(draft.file.blocks))
        folder = self._folder if self._folder.resolve().name == "data" else self._folder / "data"
        paths = (folder / f"nlu{f'_{number}' * (number > 1)}.yml" for number in count(1))
        self._drafts.append(_Draft(NluFile(next(path for path in paths if not path.exists()), _EMPTY_FILE)))
        return self._drafts[-1]

    def _drop_emptied_blocks(self) -> None:
        for draft in self._drafts:
            lines = draft.file.lines
            for block in draft.file.blocks:
                if self._removed[id(block)] == block.size > 0 and block.examples[-1].span.last not in draft.below:
                    first = block.first - (not lines[block.first - 1].strip())
                    draft.replaced |= dict.fromkeys(range(first, block.last + 1), "")
                    # Less indented than any example, so that it cannot become part of the list above.
                    margin = " " * indent_of(lines[block.first])
                    draft.replaced |= {line: margin + lines[line].lstrip() for line in block.comments}


def _new_block(draft: _Draft, name: str, *, is_list: bool) -> _Target:
    """In the layout of the block above it."""
    file, margin, indent, spaced = draft.file, "", 4, False
    if file.blocks:
        above = file.blocks[-1]
        margin, spaced = " " * indent_of(file.lines[above.first]), not file.lines[above.first - 1].strip()
        indent = max(len(margin) + 4, *(indent_of(example.span.head) for example in above.examples[:1]), 0)
    head = [""] * spaced + [f"{margin}- intent: {yaml_string(name)}", f"{margin}  examples:{'' if is_list else ' |'}"]
    draft.new_blocks.append([line + file.newline for line in head])
    return _Target(draft, draft.new_blocks[-1], indent, is_list)


def _not_editable(place: object) -> InputError:
    remedy = "write each intent there as `- intent:` and `examples: |`, with evenly indented lines and no aliases"
    return InputError(f"{place}: cannot be edited line by line, so nothing was changed; {remedy}")
