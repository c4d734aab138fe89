"""The three-way merge: what each side must change to have the other's edits, and what only the user can decide."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain

from engine.formats.report import label_name
from engine.formats.sync.changes import (
    NOWHERE,
    OTHER,
    SIDES,
    Change,
    Examples,
    Labels,
    Side,
    labels_by_text,
    relabelled,
    rewordings,
    successors,
)
from engine.formats.sync.common_state import CommonState
from engine.project.project import Row
from engine.text import quoted


@dataclass(frozen=True)
class Conflict:
    kind: str
    """`example`, `intent`, or `side` for one that has lost nearly everything."""
    subject: str
    """The text or the name, as it was at the last sync."""
    project: str = field(compare=False)
    rasa: str = field(compare=False)
    """What each side did."""


Choose = Callable[[Conflict], Side | None]
"""The side that wins, or None to leave both as they are."""


def _in_order(labels: Iterable[str | None]) -> list[str | None]:
    return sorted(labels, key=lambda label: label or "")


def _merged(common: Labels, project: Labels, rasa: Labels) -> Labels | None:
    """The intents of one text, or None for a conflict. A side that has made part of the other's change agrees with it.

    That is also how an interrupted sync leaves things: a text is added to its new intent before it leaves the old.
    """
    for ahead, behind in ((project, rasa), (rasa, project)):
        if behind <= common | ahead and (common <= behind or ahead <= behind):
            return ahead
    return None


class Merge:
    """`refusal` says why Rasa could not hold a row, if so. Such a text is left as it is, as is an open conflict."""

    def __init__(
        self,
        common: CommonState,
        sides: Mapping[Side, Examples],
        markup: Mapping[str, list[str]],
        refusal: Callable[[Row], str | None],
        choose: Choose,
    ) -> None:
        self._common, self._markup, self._choose = common, markup, choose
        self.successors = {side: successors(common.examples[side], sides[side]) for side in SIDES}
        self.renames = self._agreed_renames(sides, refusal)
        """Made on one side or on both. The rest of the merge goes by the new names."""
        self._before = {side: relabelled(common.examples[side], self.renames) for side in SIDES}
        self._now = {side: relabelled(sides[side], self.renames) for side in SIDES}
        self._was = labels_by_text(self._before["rasa"])
        self._labels = {side: labels_by_text(self._now[side]) for side in SIDES}
        self._reworded = self._rewordings()

        self.conflicts: dict[Conflict, Side | None] = {}
        self.refused: dict[str, list[str]] = {}
        """The texts that Rasa could not hold, by the reason."""
        self._outcome: dict[str, Labels | None] = {}
        """The intents that each text ends up in. None leaves each side as it is."""
        self._settle_intents()
        self._settle_examples()
        self._hold_back(refusal)
        self.changes = {side: list(self._changes(side)) for side in SIDES}

    def deleted_intents(self, side: Side) -> list[str]:
        """Those that this side loses."""
        kept = set(chain.from_iterable(self._after(side, text) for text in self._outcome))
        gone = (
            name for name, texts in self._before[side].items() if name and texts and name not in self._now[OTHER[side]]
        )
        return [name for name in gone if name in self._now[side] and name not in kept]

    def common_state(self, after: Mapping[Side, Examples], markup: Mapping[str, list[str]]) -> CommonState:
        """From the sides as the changes leave them. A text that was left open is remembered as it was before."""
        open_texts = {text for text, labels in self._outcome.items() if labels is None}
        examples: dict[Side, Examples] = {}
        for side in SIDES:
            earlier = {new: old for old, new in self._reworded[side].items() if new in open_texts}
            rows = (Row(earlier.get(text, text), label) for label, texts in after[side].items() for text in texts)
            kept = [row for row in rows if row.text not in open_texts or row.label in self._was.get(row.text, NOWHERE)]
            kept += (Row(text, label) for text in sorted(open_texts) for label in _in_order(self._was.get(text, ())))
            # An intent is not new next time just because all of its texts are left open.
            known = {*after[OTHER[side]], *self._before[side]} if open_texts else ()
            examples[side] = {label: [] for label in after[side] if label in known}
            for text, label in dict.fromkeys(kept):
                examples[side].setdefault(label, []).append(text)
        settled = {text: forms for text, forms in markup.items() if text not in open_texts}
        unsettled = {text: forms for text, forms in self._common.markup.items() if text in open_texts}
        return CommonState(examples, settled | unsettled)

    def _new_name(self, side: Side, name: str) -> str | None:
        """Not if the intent went into one that was there already: its examples then simply moved."""
        new = self.successors[side].get(name)
        return None if new in self._common.examples[side] else new

    def _agreed_renames(self, sides: Mapping[Side, Examples], refusal: Callable[[Row], str | None]) -> dict[str, str]:
        renames = {}
        for side, other in OTHER.items():
            for old in self.successors[side]:
                if (new := self._new_name(side, old)) is None or refusal(Row("", new)):
                    continue
                if old in sides[other] or (new in sides[other] and self._new_name(other, old) in (None, new)):
                    renames[old] = new
        return renames

    def _rewordings(self) -> dict[Side, dict[str, str]]:
        found = {
            side: rewordings(self._before[side], self._now[side], set(self._common.copied[side])) for side in SIDES
        }
        return {
            side: {old: new.text for old, new in found[side].items() if new.sure or old in found[other]}
            for side, other in OTHER.items()
        }

    def _versions(self, text: str) -> set[str]:
        return {text, *(self._reworded[side].get(text, text) for side in SIDES)}

    def _of(self, side: Side, text: str) -> Labels:
        return self._labels[side].get(text, NOWHERE)

    def _after(self, side: Side, text: str) -> Labels:
        labels = self._outcome[text]
        return self._of(side, text) if labels is None else labels

    def _differ(self, texts: Iterable[str]) -> bool:
        return any(self._of("project", text) != self._of("rasa", text) for text in texts)

    def _conflict(self, conflict: Conflict, texts: Iterable[str]) -> None:
        winner = self.conflicts[conflict] = self._choose(conflict)
        for text in texts:
            self._outcome.setdefault(text, self._of(winner, text) if winner else None)

    def _settle_intents(self) -> None:
        """An intent that is gone on one side, while the other has renamed it or given it more examples."""
        for name, texts in self._before["rasa"].items():
            if name is None or not texts or all(name in self._now[side] for side in SIDES):
                continue
            new_names = {side: self._new_name(side, name) for side in SIDES}
            gained = {side: set(self._now[side].get(name, ())) - set(texts) for side in SIDES}
            gone_on_both = not any(name in self._now[side] for side in SIDES)
            if any(new_names.values() if gone_on_both else gained.values()):
                names = [name, *(new for new in new_names.values() if new and new not in self.renames.values())]
                involved = {
                    *texts,
                    *(text for side in SIDES for each in names for text in self._now[side].get(each, ())),
                }
                if self._differ(involved):
                    changes = (self._intent_change(side, name, len(gained[side])) for side in SIDES)
                    versions = chain.from_iterable(map(self._versions, involved))
                    self._conflict(Conflict("intent", name, *changes), versions)

    def _intent_change(self, side: Side, name: str, gained: int) -> str:
        if new := self.successors[side].get(name):
            return f"{'renamed it to' if self._new_name(side, name) else 'merged it into'} {quoted(new)}"
        return f"added to it or reworded {gained:,} of its examples" if gained else "deleted it"

    def _settle_examples(self) -> None:
        # Old texts first, so that a rewording is settled with the text that it replaced.
        for text in dict.fromkeys(chain(self._was, self._labels["project"], self._labels["rasa"])):
            if text in self._outcome:
                continue
            was, versions = self._was.get(text, NOWHERE), self._versions(text)
            labels = _merged(was, self._of("project", text), self._of("rasa", text))
            reworded = any(text in self._reworded[side] and self._of(OTHER[side], text) != was for side in SIDES)
            loses_markup = not self._of("project", text) and self._is_newly_annotated(text)
            if (labels is None or reworded or loses_markup) and self._differ(versions):
                changes = (self._example_change(side, text) for side in SIDES)
                self._conflict(Conflict("example", text, *changes), versions)
            else:
                self._outcome[text] = labels

    def _is_newly_annotated(self, text: str) -> bool:
        return text in self._was and not set(self._markup.get(text, ())) <= set(self._common.markup.get(text, ()))

    def _example_change(self, side: Side, text: str) -> str:
        if new := self._reworded[side].get(text):
            return f"reworded it to {quoted(new)}"
        if not (labels := self._of(side, text)):
            return "deleted it"
        if labels == self._was.get(text):
            return "changed its entities"
        return f"has it in {' and '.join(map(label_name, _in_order(labels)))}"

    def _hold_back(self, refusal: Callable[[Row], str | None]) -> None:
        for text, labels in self._outcome.items():
            for label in _in_order((labels or NOWHERE) - self._of("rasa", text)):
                if reason := refusal(Row(text, label)):
                    self.refused.setdefault(reason, []).append(text)
                    self._outcome[text] = None
        for old, new in chain.from_iterable(each.items() for each in self._reworded.values()):
            if self._outcome[old] is None or self._outcome[new] is None:
                self._outcome.update(dict.fromkeys(self._versions(old)))

    def _changes(self, side: Side) -> Iterator[Change]:
        """Additions come in the other side's order."""
        other = OTHER[side]
        replaced = {
            self._reworded[other].get(old, old): self._reworded[side].get(old, old)
            for old in chain(self._reworded[other], self._reworded[side])
        }
        leaving = {text: _in_order(had - self._after(side, text)) for text, had in self._labels[side].items()}
        for text in self._labels[other]:
            for label in _in_order(self._after(side, text) - self._of(side, text)):
                old = text if leaving.get(text) else replaced.get(text, text)
                yield Change(Row(old, leaving[old].pop(0)) if leaving.get(old) else None, Row(text, label))
        for text, labels in leaving.items():
            yield from (Change(Row(text, label), None) for label in labels)
