"""The project's side of a sync: its examples as the merge compares them, and the project with Rasa's changes."""

from collections.abc import Mapping
from dataclasses import replace

from engine.formats.content import Content
from engine.formats.sync.changes import Examples
from engine.formats.sync.merge import Merge
from engine.project import edits
from engine.project.limits import check_size
from engine.project.project import Intent, Project, Row
from engine.text import tidy


def examples_of(project: Project) -> Examples:
    """A file that was edited by hand can have spacing and line breaks which Rasa's lines cannot."""
    examples: Examples = {}
    named = [(tidy(intent.name), intent.examples) for intent in project.intents]
    for label, texts in (*named, (None, project.out_of_domain)):
        examples[label] = list(dict.fromkeys([*examples.get(label, ()), *map(tidy, texts)]))
    return examples


def updated(project: Project, merge: Merge, declared: Mapping[str, Content]) -> Project:
    """`declared` has the file that declares each of Rasa's intents."""
    project = _renamed(project, merge.renames)
    rewordings: dict[Row, str | None] = {}
    added: Examples = {}
    for old, new in merge.changes["project"]:
        in_place = old and new and old.label == new.label
        if old:
            rewordings[old] = new.text if new and in_place else None
        if new and not in_place:
            added.setdefault(new.label, []).append(new.text)

    def texts(label: str | None, had: tuple[str, ...]) -> tuple[str, ...]:
        return (*filter(None, (rewordings.get(Row(tidy(text), label), text) for text in had)), *added.get(label, ()))

    def changed(intent: Intent) -> Intent:
        examples = texts(name := tidy(intent.name), intent.examples)
        if examples != intent.examples:
            intent = intent.with_examples(examples)
        return replace(intent, retrieval=True) if name in declared and _is_retrieval(name, declared[name]) else intent

    known, deleted = {tidy(intent.name) for intent in project.intents}, set(merge.deleted_intents("project"))
    fresh = [Intent(name, description=declared[name].intents[name]) for name in added if name and name not in known]
    intents = tuple(changed(each) for each in (*project.intents, *fresh) if tidy(each.name) not in deleted)
    successors = merge.successors["rasa"]
    tests = tuple(
        Row(text, successors[name]) if name in deleted else Row(text, label)
        for text, label in project.tests
        if (name := tidy(label or "")) not in deleted or name in successors
    )
    return check_size(replace(project, intents=intents, tests=tests, out_of_domain=texts(None, project.out_of_domain)))


def _is_retrieval(name: str, content: Content) -> bool:
    return bool(content.settings.get(name, {}).get("retrieval"))


def _renamed(project: Project, renames: Mapping[str, str]) -> Project:
    """Where the new name is taken, the two become one. `merge_intents` would drop texts that differ only in case."""
    intents: dict[str, Intent] = {}
    for intent in project.intents:
        name = renames.get(tidy(intent.name), intent.name)
        if first := intents.get(tidy(name)):
            examples = tuple(dict.fromkeys(first.examples + intent.examples))
            both = Project((replace(first, name="first"), replace(intent, name="second")))
            intent = replace(edits.merge_intents(both, "second", "first").intents[0], examples=examples)
        intents[tidy(name)] = replace(intent, name=name)
    tests = tuple(Row(text, label and renames.get(tidy(label), label)) for text, label in project.tests)
    return replace(project, intents=tuple(intents.values()), tests=tests)
