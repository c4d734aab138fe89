"""A labelled table's shape: a row for each example, a column or a row for each intent, a FAQ, or descriptions."""

import re
from dataclasses import replace
from statistics import fmean

from engine.formats.options import Options, Shape
from engine.formats.tables.columns import ANSWER, DESCRIPTION, LABEL, NAME, TEXT, TOOL, ColumnError, key_of_name, listed
from engine.formats.tables.layout import TITLE_ROWS, Layout, Line, find_layout, first_full, is_counter, recurs
from engine.formats.tables.packed import find_mark

_NUMBER = re.compile(r"[\W_]*\d+\W*$")
_VARIATION = re.compile(r"(question|utterance)?(variation|variant|alt|alternat(e|ive)|paraphrase|similar)(question)?")
_LETTER = re.compile(r"[^\W\d_]")
_SURE_NAMES = {"text", "utterance", "label", "intent", "labeltext", "labelname", "intentname"}


def _is_phrase(cell: str) -> bool:
    """Chinese, Japanese and Thai have no spaces to tell by."""
    return " " in cell or (len(cell) > 4 and max(cell) >= "\u0e00")


def _share_of_phrases(cells: list[str]) -> float:
    return fmean(map(_is_phrase, cells)) if cells else 0.0


def _distinct(cells: list[str]) -> bool:
    return len(set(cells)) >= 0.9 * len(cells) > 0


def _roles(cells: list[str]) -> int:
    roles = (_example_columns(cells), LABEL.usual(cells) or NAME.usual(cells), ANSWER.usual(cells))
    return sum(map(bool, (*roles, DESCRIPTION.usual(cells))))


def _example_columns(names: list[str]) -> list[int]:
    """The usual text column, with `utterance 1`, `utterance 2` or `variation 3`."""
    stems = [_NUMBER.sub("", name[:100]) for name in names]
    variations = [index for index, stem in enumerate(stems) if _VARIATION.fullmatch(key_of_name(stem))]
    numbered = [index for index, stem in enumerate(stems) if stem != names[index] and TEXT.usual([stem])]
    return sorted({*TEXT.usual(names), *variations, *numbered})


class _Sample:
    """The top of a table, with the line that is its header if it has one."""

    def __init__(self, lines: list[Line], options: Options) -> None:
        self.lines, self.options, first = lines, options, first_full(lines)
        named = (line for line in lines[:TITLE_ROWS] if _roles(line.cells) > 1)
        self.head = next((line for line in named if line.number <= first.number or not recurs(line, lines)), first)
        self.body = [line for line in lines if line.number > self.head.number]
        self.width = max(line.extent for line in (self.head, *self.body))
        self.names = [self.head.cell(index) for index in range(self.width)]

    def column(self, index: int) -> list[str]:
        return [cell for line in self.body if (cell := line.cell(index))]

    def layout(self, shape: Shape, texts: list[int], label: int | None) -> Layout:
        """A text that holds the separator would shift the cells, so rows may not pass a header's end."""
        width = self.width if shape == "rows" and texts[-1:] == [self.width - 1] else self.head.extent
        return Layout(self.head, self.head.number + 1, tuple(texts), label, width, shape)

    def name_column(self) -> int | None:
        if (label := LABEL.find(self.names, self.options.label_column)) is not None:
            return label
        return next((index for index in NAME.usual(self.names) if _distinct(self.column(index))), None)

    def holds_examples(self, indices: list[int]) -> bool:
        """Whether the columns are alike: each of different short texts, with none of labels, ids, dates or answers."""
        columns = [cells for index in indices if (cells := self.column(index))]
        if len(columns) < 2 or _share_of_phrases([cell for cells in columns for cell in cells]) < 0.5:
            return False
        lengths = [fmean(map(len, cells)) for cells in columns]
        return max(lengths) <= 5 * min(lengths) and all(
            len(set(cells)) >= 0.8 * len(cells) and 2 * sum(bool(_LETTER.search(cell)) for cell in cells) > len(cells)
            for cells in columns
        )


def _intent_in_each_column(sample: _Sample) -> Layout | None:
    columns = [index for index, name in enumerate(sample.names) if name]
    layout, options = sample.layout("columns", columns, None), sample.options
    if options.layout == "columns":
        return layout
    names = [sample.names[index] for index in columns]
    if options.layout or options.label_column or options.header is False or len(sample.body) < 2:
        return None
    if not sample.holds_examples(columns) or not _SURE_NAMES.isdisjoint(map(key_of_name, names)):
        return None
    if not _share_of_phrases(first := sample.column(columns[0])) and "_" in "".join(first):
        return None  # Names of intents, down the side.
    words = fmean(len(cell.split()) for index in columns for cell in sample.column(index))
    if any(map(_NUMBER.fullmatch, names)) or fmean(len(name.split()) for name in names) > max(1, 0.6 * words):
        return None
    unknown = [name for name in names if not _roles([name])]
    phrases = all(_share_of_phrases(cells) for index in columns if (cells := sample.column(index)))
    if len(unknown) == len(names) > 2 and phrases:
        return layout
    if len(unknown) >= min(2, len(names) - 1) and (phrases or len(unknown) == len(names) > 2):
        raise ColumnError(
            f"line {sample.head.number} ({listed(names)}) could name an intent for each column, or a text and a label; "
            "say --layout columns or rows, or give --text-column and --label-column"
        )
    return None


def _intent_in_each_row(sample: _Sample) -> Layout | None:
    names, asked = sample.names, sample.options.layout == "rows"
    texts, label = _example_columns(names), sample.name_column()
    if not _roles(names) or sample.options.header is False:
        return _rows_without_names(sample, label, asked)
    others = [index for index, name in enumerate(names) if name and index not in (*texts, label)]
    unnamed = [index for index in range(max(texts, default=label or 0), sample.width) if not names[index]]
    if label is None and not ANSWER.usual(names) and len(texts) > 1:
        free = [index for index in others if not is_counter(sample.column(index))]
        label = free[0] if len(free) == 1 else None
    if label is None:
        return None
    one_row_each = _distinct(sample.column(label))
    if asked:
        return sample.layout("rows", sorted({*(texts or others), *unnamed} - {label}), label)
    if one_row_each and len(unnamed) > 1 and len(sample.head.cells) >= sample.width:  # As a spreadsheet saves it.
        return sample.layout("rows", sorted({*texts, *unnamed}), label)
    numbered = len(texts) > len({key_of_name(names[index]) for index in TEXT.usual(names)})
    if len(texts) > 1 and numbered and (one_row_each or len(texts) > 2):  # Not `sentence1, sentence2, label`.
        return sample.layout("rows", texts, label)
    return None


def _rows_without_names(sample: _Sample, label: int | None, asked: bool) -> Layout | None:
    head, header = sample.head, sample.options.header
    label = next(index for index, name in enumerate(sample.names) if name) if label is None else label
    texts = [index for index in range(sample.width) if index != label]
    labels = [head.cell(label), *sample.column(label)]
    first_has_examples = any(_is_phrase(_NUMBER.sub("", head.cell(index)[:100])) for index in texts)
    names_only = _distinct(labels) and not _share_of_phrases(labels) and all(map(_LETTER.search, labels))
    if not asked and not (names_only and first_has_examples and sample.holds_examples(texts)):
        return None
    layout = sample.layout("rows", texts, label)
    return (
        layout
        if (not first_has_examples if header is None else header)
        else replace(layout, header=None, first=head.number)
    )


def _faq(sample: _Sample) -> Layout | None:
    names, options = sample.names, sample.options
    texts = _example_columns(names) if options.text_column is None else [TEXT.find(names, options.text_column) or 0]
    answer = next(iter(ANSWER.usual(names)), None)
    if options.layout == "faq":
        if not texts:
            raise TEXT.missing(names)
        label = LABEL.find(names, options.label_column) if options.label_column else None
    elif answer is None or not texts or options.label_column or LABEL.usual(names):
        return None
    elif not _distinct(answers := sample.column(answer)) and all(len(cell.split()) <= 3 for cell in answers):
        return None if (label := sample.name_column()) is None else sample.layout("list", texts[:1], label)
    else:
        label = sample.name_column()
    return replace(sample.layout("faq" if label is None else "list", texts, label), answer=answer)


def _descriptions(sample: _Sample) -> Layout | None:
    names, label = sample.names, sample.name_column()
    description = next(iter(DESCRIPTION.usual(names)), None)
    if sample.options.layout == "descriptions":
        label = label or 0
        if description is None and (description := TEXT.find(names, sample.options.text_column)) is None:
            description = label + 1
        layout = replace(sample.layout("descriptions", [], label), description=description)
        no_header = sample.options.header is False or not (sample.options.header or _roles(names))
        return replace(layout, header=None, first=sample.head.number) if no_header else layout
    texts = _example_columns(names)
    if label is not None and TOOL.usual(names) == [label] and len(names) == 2 and not texts:
        description = 1 - label  # whatever it is called
    if description is None or label is None or not _distinct(sample.column(label)):
        return None
    return replace(sample.layout("list" if texts else "descriptions", texts, label), description=description)


_FINDERS = {"columns": _intent_in_each_column, "rows": _intent_in_each_row, "faq": _faq, "descriptions": _descriptions}


def find_shape(lines: list[Line], options: Options) -> Layout:
    """`lines` are the table's first rows that are not empty."""
    sample = _Sample(lines, options)
    if options.layout:
        finders = [_FINDERS[options.layout]] if options.layout in _FINDERS else []
    elif options.text_column:
        finders = []
    else:
        finders = [_intent_in_each_row] if options.header is False else list(_FINDERS.values())
    layout = next(filter(None, (find(sample) for find in finders)), None) or find_layout(lines, options)
    if layout.shape == "columns":
        return replace(layout, split=find_mark([], options.split, plural=False, one_row_each=False))
    body = [line for line in lines if line.number >= layout.first]
    names = layout.header.cells if layout.header else []
    described = [index for index in DESCRIPTION.usual(names) if index not in (*layout.texts, layout.label)]
    layout = replace(layout, description=next(iter(described), layout.description))
    if not layout.texts:
        return layout
    last = layout.texts[-1]  # In `question, alternate questions`, only the last column is a list.
    labels = [] if layout.label is None else [cell for line in body if (cell := line.cell(layout.label))]
    mark = find_mark(
        [cell for line in body if (cell := line.cell(last))],
        options.split,
        plural=layout.header is not None and layout.header.cell(last).lower().endswith("s"),
        one_row_each=layout.label is None or (_distinct(labels) and 2 * len(labels) > len(body)),
    )
    return replace(layout, split=mark)
