"""Which column of a table, or key of a record, holds the texts and which the labels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine.errors import InputError
from engine.formats.sources.source import Source


class WhichColumn(InputError):
    """The user can settle it by choosing one of `names`."""

    def __init__(self, message: str, names: Sequence[str]) -> None:
        super().__init__(message)
        self.names = names


class ColumnError(Exception):
    """The columns cannot be told. The message names the option that settles it, and `names` are its choices."""

    def __init__(self, message: str, names: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.names = names

    def placed(self, source: Source, line: int) -> InputError:
        error = source.error(line, str(self))
        return WhichColumn(str(error), self.names) if self.names else error


def key_of_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold()).removesuffix("s")


def listed(names: Sequence[str]) -> str:
    shown = [f"'{name.strip()[:40]}'" for name in names if name.strip()]
    return ", ".join(shown[:12]) + ", ..." * (len(shown) > 12)


@dataclass(frozen=True)
class Role:
    word: str
    option: str
    tiers: tuple[str, ...]
    """The usual names, surest first: `intent` wins over `category` when a table has both."""

    def usual(self, names: Sequence[str]) -> list[int]:
        keys = [key_of_name(name) for name in names]
        for tier in self.tiers:
            known = {name.removesuffix("s") for name in tier.split()}
            if found := [index for index, key in enumerate(keys) if key in known]:
                return found
        return []

    def matches(self, names: Sequence[str], chosen: str | None) -> list[int]:
        """The columns with the name that the user chose, or else with the surest of the usual names."""
        if chosen is None or chosen.isdecimal():
            return self.usual(names)
        exact = [index for index, name in enumerate(names) if name.strip() == chosen]
        return exact or [index for index, name in enumerate(names) if key_of_name(name) == key_of_name(chosen) != ""]

    def find(self, names: Sequence[str], chosen: str | None) -> int | None:
        if chosen is not None and chosen.isdecimal():
            found = [index for index in range(len(names)) if str(index + 1) == chosen]
        else:
            found = self.matches(names, chosen)
        if len(found) > 1:
            rivals = listed([names[index] for index in found])
            raise ColumnError(f"any of {rivals} could be the {self.word}; choose with {self.option}", names)
        if chosen is not None and not found:
            raise ColumnError(
                f"no column '{chosen}' among {listed(names)}; give {self.option} a name or a number from 1"
            )
        return found[0] if found else None

    def missing(self, names: Sequence[str]) -> ColumnError:
        return ColumnError(f"cannot tell which of {listed(names)} is the {self.word}; choose with {self.option}", names)


TEXT = Role(
    "text",
    "--text-column",
    (
        "text utterance",
        """example sentence phrase query queries question message utterancetext exampletext userexample userutterance
        trainingphrase trainingexample sampleutterance exampleutterance userinput usermessage userquery userquestion
        usersays messagetext querytext reviewtext texte texto frase""",
        "input prompt instruction request pattern sample expression content body review comment tweet"
        " emailbody messagebody reviewbody",
    ),
)
LABEL = Role(
    "label",
    "--label-column",
    (
        "labeltext labelname intentname",
        "label intent",
        """class classes classname category categories categoryname tag route routename expectedintent goldenintent
        trueintent truelabel intention intencion kategorie""",
        "topic target sentiment",
    ),
)
CORPUS_TEXT = replace(TEXT, option="--column")
NAME = Role("name", "--label-column", ("name tool toolname function functionname skill action",))
TOOL = Role("tool", "", ("tool toolname function functionname",))
DESCRIPTION = Role(
    "description",
    "",
    ("description intentdescription labeldescription tooldescription definition", "whatitdoes whentouse"),
)
ANSWER = Role("answer", "", ("answer response reply replies answertext responsetext botresponse botreply",))
_SUBJECT = Role("subject", "", ("subject emailsubject subjectline", "title reviewtitle headline"))
_BODY = Role("body", "", ("body emailbody messagebody reviewbody message content review reviewtext comment",))


def subject_of(names: Sequence[str], text: int, label: int | None = None) -> int | None:
    """The column that starts each text, as a mail's subject does. One named `text` is whole by itself."""
    return next((at for at in _SUBJECT.usual(names) if at != label), None) if _BODY.usual([names[text]]) else None
