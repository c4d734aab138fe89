"""Format 1: which keys a project file has, and what each may hold."""

import math
import sys
from difflib import get_close_matches
from typing import Any, TypeVar, get_args

from engine.errors import InputError
from engine.project.limits import MAX_TEXT_LENGTH, check_size, clean_name, clean_text
from engine.project.project import DEFAULT_MODEL, Intent, Policy, Project, Row, Scoring
from engine.text import quoted

T = TypeVar("T")

FORMAT = 1

SETTINGS = ("id", "model", "threshold", "scoring", "policy", "ask_floor", "ask_margin", "test_file")
INTENT_SETTINGS = ("description", "threshold", "broad", "retrieval")
"""The keys that hold one value, each named as its field is."""

_KEYS = ("format", *SETTINGS, "out_of_domain", "intents", "tests")


def to_project(data: dict[str, Any]) -> Project:
    """The project in parsed TOML. Texts are checked, and kept as they are written."""
    _check_format(data.get("format", 1))
    _table(data, "the top level", _KEYS)
    intents, tests = data.get("intents", {}), data.get("tests", [])
    if not isinstance(intents, dict):
        raise InputError("intents: write each intent as a table, [intents.NAME]")
    if not isinstance(tests, list):
        raise InputError("tests: write each test as [[tests]], with two pairs of brackets")
    project = Project(
        intents=tuple(_intent(name, table) for name, table in intents.items()),
        out_of_domain=_texts(data.get("out_of_domain", []), "out_of_domain"),
        tests=tuple(_test(table, f"test {number}") for number, table in enumerate(tests, 1)),
        model=_text(data.get("model", DEFAULT_MODEL), "model"),
        threshold=_number(data.get("threshold", "auto"), "threshold"),
        scoring=_choice(data.get("scoring", "blend"), "scoring", get_args(Scoring)),
        policy=_choice(data.get("policy", "ask"), "policy", get_args(Policy)),
        ask_floor=_number(data.get("ask_floor", "auto"), "ask_floor"),
        ask_margin=_number(data.get("ask_margin", "auto"), "ask_margin", most=math.inf),
        test_file=_optional_text(data.get("test_file", ""), "test_file"),
        id=_optional_text(data.get("id", ""), "id"),
    )
    return check_size(project)


def _check_format(version: Any) -> None:
    if type(version) is not int or version < 1:
        raise InputError(f"format: write format = {FORMAT}")
    if version > FORMAT:
        raise InputError(f"format {version} is newer than this release, which reads {FORMAT}; upgrade fewshot-tui")


def _table(table: Any, place: str, keys: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise InputError(f"{place}: write a table with the keys {' and '.join(keys)}")
    for key, value in table.items():
        if key in keys:
            continue
        if key in _KEYS:
            remedy = "move it to the top of the file, above the first table"
        elif close := get_close_matches(key.lower(), keys, n=1):
            remedy = f"did you mean {close[0]}?"
        elif isinstance(value, dict) and "examples" in keys:
            remedy = 'put a name with a dot in quotes, as in [intents."a.b"]'
        else:
            remedy = f"the keys are {', '.join(keys)}"
        raise InputError(f"{place}: unknown key {quoted(key)}; {remedy}")
    return table


def _intent(name: str, table: Any) -> Intent:
    clean_name(name)
    place = f"intent {quoted(name)}"
    table = _table(table, place, (*INTENT_SETTINGS, "examples", "confirmed"))
    return Intent(
        name,
        examples=_texts(table.get("examples", []), f"{place}, examples"),
        description=_optional_text(table.get("description", ""), f"{place}, description"),
        confirmed=_texts(table.get("confirmed", []), f"{place}, confirmed"),
        threshold=_number(table.get("threshold", "auto"), f"{place}, threshold"),
        broad=_flag(table.get("broad", False), f"{place}, broad"),
        retrieval=_flag(table.get("retrieval", False), f"{place}, retrieval"),
    )


def _test(table: Any, place: str) -> Row:
    table = _table(table, place, ("text", "intent"))
    if "text" not in table:
        raise InputError(f'{place}: add text = "..."')
    label = _text(table["intent"], f"{place}, intent") if "intent" in table else None
    return Row(_text(table["text"], f"{place}, text"), label)


def _texts(values: Any, place: str) -> tuple[str, ...]:
    if not isinstance(values, list):
        raise InputError(f'{place}: write a list, as in ["one text", "another"]')
    for number, value in enumerate(values, 1):
        # Most texts start with a letter, which spares a large project the full check.
        if not (isinstance(value, str) and value[:1].isalnum() and len(value) <= MAX_TEXT_LENGTH):
            _text(value, f"{place}, item {number}")
    return tuple(values)


def _text(value: Any, place: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{place}: {quoted(str(value))} is not written as a text; put it in quotes")
    try:
        clean_text(value, "a text")
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    return value


def _optional_text(value: Any, place: str) -> str:
    return value if isinstance(value, str) and not value.strip() else _text(value, place)


def _number(value: Any, place: str, most: float = 1) -> float | None:
    if value == "auto":
        return None
    if type(value) not in (int, float) or not 0 <= value <= min(most, sys.float_info.max):
        span = "of 0 or more" if most == math.inf else f"from 0 to {most}"
        raise InputError(f'{place}: write "auto", or a number {span} without quotes')
    return float(value)


def _flag(value: Any, place: str) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{place}: write true or false, without quotes")
    return value


def _choice(value: Any, place: str, choices: tuple[T, ...]) -> T:
    if value not in choices:
        raise InputError(f"{place}: write {' or '.join(quoted(str(choice)) for choice in choices)}")
    return value
