"""Chat logs: which lines are the users' messages, without the times, the speakers and the replies."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from engine.formats.tables.columns import Role
from engine.text import counted, fold, quoted, some

_DAY = r"(?:\d{1,4}[-/.] ?\d{1,2}[-/.] ?\d{1,4}\.?|(?:\d{1,2} )?[A-Z][a-z]{2,8}\.? {1,2}\d{1,4}(?:,? \d{4})?)"
_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?:\s?[AaPp]\.?\s?[Mm]\b\.?)?(?:Z| ?[+-]\d\d:?\d\d| UTC| GMT)?"
_DAY_FIRST = rf"{_DAY}(?:,? |T| at )(?:{_CLOCK}|\d\d?\.\d\d(?:\.\d\d)?)"
_TIME = rf"[\[(]?(?:{_DAY_FIRST}|{_CLOCK}(?:,? {_DAY})?|\d{{4}}-\d\d-\d\d|1\d{{9}}(?:\d{{3}}|\.\d{{1,6}})?)[\])]?"
_NAME = r"[^\s:<>\[\]|?!,\"]{1,40}(?: [^\s:<>\[\]|?!,\"]{1,30}){0,3}?"
_LEVEL = r"\[?(?:INFO|DEBUG|WARN|WARNING|ERROR)\]?[\s|:-]+"
_TIME_FIRST = re.compile(rf"\u200e?{_TIME}(?:\s*[-–|:,;]\s|\s|$)\s*(?:{_LEVEL})?")
_SPEAKER = re.compile(
    rf"(?:<(?P<a>[^<>]{{1,40}})>|\[(?P<b>{_NAME})\]:?"
    rf"|~?\s?(?P<c>{_NAME})(?P<time> {_TIME})?(?: ?[:|>]|(?=\t)))(?:\s+|$)"
)
_IDS = re.compile(r"(?:(?:\[[^\]]{1,60}\]|[^\s:]{0,40}[\d=][^\s:]{0,40})[\s|-]+){1,2}")
"""Of a session or a channel, before the speaker."""
_MAIL_PREFIX = re.compile(r"(re|fwd?|aw|subject) ?:", re.I)
_RULE = re.compile(r"(?:[-=*_]{3}|#)")
_NO_WORDS = re.compile(
    r"\u200e.*|<[^<>]{1,60}>|.{1,60} \(file attached\)|(?:This message was deleted|You deleted this message)\.?", re.S
)
"""WhatsApp's stand-ins for pictures and notices."""

_USER = re.compile(r"(user|usuario|customer|client|visitor|guest|caller|human|member|contact|in|inbound|incoming|q)\b")
_STAFF = re.compile(
    r"(a|ai|out|outbound|outgoing|tool|action|function|developer|model|gpt|chatgpt|\w*bot)$"
    r"|.*\b(bot|chatbot|assistant|agent|system|support|operator|staff|admin|helpdesk|service|advisor|adviser|rep)\b"
)
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z\d])|[_.-]")
_SPEAKER_COLUMN = Role("speaker", "", ("role speaker sendertype authortype direction", "sender author from who actor"))
_KIND_COLUMN = Role("speaker", "", ("event type tipo source origin party user name username",))
_TURNS = ("messages", "conversation", "conversations", "turns", "events", "dialog", "dialogue")
_SAMPLE_LINES = 2_000


@dataclass(frozen=True)
class Messages:
    texts: list[str]
    left_out: str = ""
    """A sentence for the user; empty if nothing was."""


class _Line(NamedTuple):
    timed: bool
    speaker: str
    text: str


def _role(speaker: str) -> str | None:
    words = fold(_WORD_BREAK.sub(" ", speaker))
    return "staff" if _STAFF.match(words) else "user" if _USER.match(words) else None


def _users(speakers: Sequence[str]) -> set[str]:
    counts = Counter(speakers)
    roles = {speaker: _role(speaker) for speaker in counts}
    called_users, named = ({speaker for speaker in counts if roles[speaker] == role} for role in ("user", None))
    if 2 * sum(map(counts.__getitem__, called_users)) >= sum(map(counts.__getitem__, named)):
        return called_users  # Beside "Customer", "Maria" is the one who serves.
    # Whoever answers nearly every turn of three or more people runs the desk.
    turns = [(first, second) for first, second in pairwise(speakers) if first != second]
    for speaker, replies in Counter(second for _, second in turns).most_common(1):
        if len(named) > 3 and replies >= max(4, 0.85 * sum(first != speaker for first, _ in turns)):
            named.discard(speaker)
    return called_users | named


def users_messages(speakers: Sequence[str], texts: Sequence[str], dropped: Sequence[str] = ()) -> Messages:
    """`dropped` names what else the log had."""
    users = _users(speakers)
    others = Counter(speaker for speaker, text in zip(speakers, texts, strict=True) if text and speaker not in users)
    if others:
        names = some([quoted(speaker) for speaker, _ in others.most_common()], 3)
        dropped = [f"{counted(others.total(), 'message')} from {names}", *dropped]
    kept = [text for speaker, text in zip(speakers, texts, strict=True) if speaker in users and text]
    return Messages(kept, f"Left out: {'; '.join(dropped)}." if dropped else "")


def _parse(line: str) -> _Line:
    line = line.replace("\xa0", " ")
    time = _TIME_FIRST.match(line)
    rest = line[time.end() :] if time else line
    if (ids := _IDS.match(rest)) and (found := _SPEAKER.match(rest, ids.end())) and _role(found["c"] or ""):
        rest = rest[ids.end() :]
    if (found := _SPEAKER.match(rest)) and not _MAIL_PREFIX.match(rest):
        return _Line(bool(time or found["time"]), found["a"] or found["b"] or found["c"], rest[found.end() :])
    return _Line(bool(time), "", rest)


def _regulars(lines: Sequence[_Line]) -> set[str]:
    """With no time in front, the words before a colon are a speaker only if they recur, or are a role or a name."""
    counts = Counter(line.speaker for line in lines if line.speaker)
    return {speaker for speaker, count in counts.items() if count > 1 or _role(speaker) or speaker.istitle()}


def _marks(sample: Sequence[_Line]) -> tuple[bool, bool]:
    """Whether messages start with a time, and whether with a speaker.

    Messages may run over many lines, so the surer the signs of a chat, the fewer lines need to have them.
    """
    timed = [line for line in sample if line.timed]
    spoken = sum(bool(line.speaker) for line in timed) >= 0.7 * len(timed)
    if len(timed) > 1 and len(timed) >= (0.2 if spoken and len(timed) > 2 else 0.6) * len(sample):
        return True, spoken
    regulars = _regulars(sample)
    turns = Counter(line.speaker for line in sample if line.speaker in regulars)
    if roles := set(map(_role, turns)) - {None}:
        return False, turns.total() > 1 and turns.total() >= (0.2 if len(roles) == 2 else 0.6) * len(sample)
    return False, sum(count > 1 for count in turns.values()) > 1 and turns.total() >= 0.8 * len(sample)


def from_lines(lines: Sequence[str]) -> Messages:
    """A line with neither time nor speaker continues the message above. Lines that are no log stay as they are."""
    lines = [text for line in lines if (text := line.strip())]
    by_time, spoken = _marks(list(map(_parse, lines[:_SAMPLE_LINES])))
    if not (by_time or spoken):
        return Messages(lines)
    parsed = list(map(_parse, lines))
    regulars = _regulars(parsed)
    speakers: list[str] = []
    parts: list[list[str]] = []
    notices, open_message = 0, False
    for raw, line in zip(lines, parsed, strict=True):
        if line.timed if by_time else line.speaker in regulars:
            text = line.text if spoken else _TIME_FIRST.sub("", raw, count=1)
            if open_message := bool(line.speaker or not spoken) and not _NO_WORDS.fullmatch(text):
                speakers.append(line.speaker if spoken else "")
                parts.append([text])
            notices += not open_message
        elif open_message and not _RULE.match(raw):
            parts[-1].append(raw)
        else:
            notices += 1
    marks = " and ".join(["the times"] * by_time + ["the speakers' names"] * spoken)
    dropped = [counted(notices, "notice") + " or heading" + "s" * (notices > 1)] * bool(notices) + [marks]
    return users_messages(speakers, ["\n".join(lines).strip() for lines in parts], dropped)


@lru_cache(1_024)
def _may_name_speaker(column: str) -> bool:
    return bool(_SPEAKER_COLUMN.usual([column]) or _KIND_COLUMN.usual([column]))


def speakers_of(names: Sequence[str], rows: Sequence[Sequence[str] | dict[str, Any]]) -> list[str] | None:
    """Who wrote each row of a table, if a column says so. One called `type` counts only if it has both sides."""

    def column(index: int) -> list[str]:
        values = (row.get(names[index]) if isinstance(row, dict) else "".join(row[index : index + 1]) for row in rows)
        return [value.strip() if isinstance(value, str) else "" for value in values]

    for index in range(len(names)):
        if _may_name_speaker(names[index]):
            speakers = column(index)
            if {"user", "staff"} <= set(map(_role, set(speakers))):
                return speakers
    return next(map(column, _SPEAKER_COLUMN.usual(names)), None)


def turns_of(record: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A record that is a whole conversation gives its turns, as in chat-completion logs and Rasa's trackers."""
    turns = next((record[key] for key in _TURNS if isinstance(record.get(key), list)), None)
    if turns is None or not all(isinstance(turn, dict) for turn in turns):
        yield record
        return
    for turn in turns:
        said = next((turn[key] for key in ("text", "content", "message", "value", "utterance") if key in turn), "")
        parts = (
            part.get("text") if isinstance(part, dict) else part
            for part in (said if isinstance(said, list) else [said])
        )
        speaker = {key: turn[key] for key in turn if _may_name_speaker(key)}
        yield speaker | {"text": " ".join(part for part in parts if isinstance(part, str))}
