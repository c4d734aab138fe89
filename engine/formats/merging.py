"""Merging what files hold into a project."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from engine.errors import InputError
from engine.formats.content import Content, Entry, no_known_label
from engine.formats.report import Conflict, FileReport, Report
from engine.formats.sources.source import Place
from engine.project.limits import check_size, clean_name, clean_text
from engine.project.project import Intent, Project, Row
from engine.text import fold


def _checked(clean: Callable[[str], str], text: str, place: Place) -> str:
    try:
        return clean(text)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _alike(names: list[str], new: set[str]) -> list[tuple[str, str]]:
    """Pairs such as `greet` and `greet.`: a slip of the hand, perhaps, but not surely."""
    firsts: dict[str, str] = {}
    pairs = ((firsts.setdefault(re.sub(r"[\s_.,:;-]", "", fold(name)), name), name) for name in names)
    return [(first, name) for first, name in pairs if first != name and name in new]


class _Draft:
    """A project while it grows. The key None holds the counter-examples."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.intents = {intent.name: intent for intent in project.intents}
        self.spellings = {fold(name): name for name in self.intents}
        self.examples: dict[str | None, dict[str, None]] = {name: {} for name in (None, *self.intents)}
        self.owners: dict[str, str | None] = {}
        for text, label in project.rows():
            self.examples[label][text] = None
            self.owners.setdefault(fold(text), label)

    def intent(self, label: str, place: Place) -> str:
        """The project's name for the label. As in the app, names that differ only in case are one intent."""
        if label not in self.intents:
            label = self.spellings.setdefault(fold(label), _checked(clean_name, label, place))
            self.intents.setdefault(label, Intent(label))
            self.examples.setdefault(label, {})
        return label

    def take(self, content: Content) -> FileReport:
        report, known = FileReport(content), set(self.intents)
        names: dict[str | None, str | None] = {None: None}
        seen: set[tuple[str, str | None]] = set()
        for entry in content.entries:
            text, label, place = entry
            if label not in names:
                names[label] = self.intent(label or "", place)
            if (label := names[label]) != entry.label:
                report.respelled.setdefault((str(entry.label), str(label)), []).append(place)
                entry = Entry(text, label, place)
            if text in self.examples[label]:
                (report.repeated if (text, label) in seen else report.present).append(place)
            else:
                self.examples[label][_checked(clean_text, text, place)] = None
                report.added.append(entry)
                if (owner := self.owners.setdefault(fold(text), label)) != label:
                    report.conflicts.append(Conflict(entry, owner))
            seen.add((text, label))
        self._take_declarations(content, report)
        report.new_intents = [name for name in self.intents if name not in known]
        report.alike = _alike(list(self.intents), set(report.new_intents))
        return report

    def _take_declarations(self, content: Content, report: FileReport) -> None:
        """A description or a setting is taken only where the project has none."""
        place = Place(content.name, 0)
        for declared in content.wanted_intents:
            self.intent(declared, place)
        for declared, description in content.intents.items():
            if (name := self.spellings.get(fold(declared))) is None:
                report.empty_intents.append(declared)
                continue
            intent, blank = self.intents[name], Intent(name)
            given = content.settings.get(declared, {})
            changes = {
                key: value for key, value in given.items() if value != getattr(intent, key) == getattr(blank, key)
            }
            report.settings += len(changes)
            if description and not intent.description:
                changes["description"] = _checked(clean_text, description, place)
                report.described.append(name)
            self.intents[name] = replace(intent, **changes)

    def finished(self) -> Project:
        # What the project had stays as it was, even an example that it holds twice.
        before = {None: self.project.out_of_domain} | {intent.name: intent.examples for intent in self.project.intents}

        def grown(label: str | None) -> tuple[str, ...]:
            had = before.get(label, ())
            return had + tuple(self.examples[label])[len(set(had)) :]

        intents = tuple(replace(intent, examples=grown(name)) for name, intent in self.intents.items())
        return replace(self.project, intents=intents, out_of_domain=grown(None))


def _take_tests(project: Project, content: Content, tests: dict[str, Row]) -> FileReport:
    """`tests` are the project's, by folded text. A file with tests of its own gives those, and not its examples."""
    report, before = FileReport(content, as_tests=True), set(tests)
    names: dict[str | None, str | None] = {None: None} | {fold(i.name): i.name for i in reversed(project.intents)}
    names |= {intent.name: intent.name for intent in project.intents}
    entries = content.tests or content.entries
    for text, label, place in entries:
        if label and label not in names and (label := fold(label)) not in names:
            report.unknown.append(place)
        elif (test := tests.get(key := fold(text))) is None:
            tests[key] = Row(_checked(clean_text, text, place), names[label])
            report.added.append(Entry(text, names[label], place))
        elif test.label != names[label]:
            report.conflicts.append(Conflict(Entry(text, names[label], place), test.label))
        else:
            (report.present if key in before else report.repeated).append(place)
    if not entries:
        raise InputError(f"{content.name}: holds no labelled texts to save as tests")
    if len(report.unknown) == len(labels := [entry.label for entry in entries if entry.label]) > 0:
        raise no_known_label(content.name, labels[0])
    examples = {fold(row.text) for row in project.rows()}
    report.learned = sum(fold(entry.text) in examples for entry in report.added)
    return report


def merge(project: Project, contents: Sequence[Content], *, as_tests: bool = False) -> Report:
    """Only adds: no example, test or description of the project is changed, so a second merge does nothing."""
    if as_tests:
        tests = {fold(test.text): test for test in project.tests}
        had = len(tests)
        files = tuple(_take_tests(project, content, tests) for content in contents)
        merged = replace(project, tests=project.tests + tuple(tests.values())[had:])
    else:
        draft = _Draft(project)
        files = tuple(draft.take(content) for content in contents)
        merged = draft.finished()
    try:
        return Report(check_size(merged), files, changed=merged != project)
    except InputError as error:
        names = ", ".join(content.name for content in contents)
        raise InputError(f"{names}: {error}, or check --label-column") from None
