"""The part of an e-mail that its sender has just written: no quoted thread, and no signature."""

import re
from itertools import islice

_WROTE = r"wrote|schrieb\b.{0,80}|a écrit|escribió|escreveu|ha scritto|schreef\b.{0,80}|писала?(?:\(а\))?|写道"
_ATTRIBUTION = re.compile(
    r"^[ \t]*+(?:"
    rf"(?=[^\n]{{0,80}}\d)(?:on|am|le|el|em|il|op|在|\d)[^\n]{{1,200}}?"
    rf"(?:\n[^\n]{{0,120}}?)??(?:{_WROTE}) ?[:：][ \t\r]*+$"
    r"|(?!i |we |you )[^\n.?!]{1,80}(?:<[^\n]{1,80}>)? wrote:[ \t\r]*+$"
    r"|-{2,}+ ?(?:original|ursprüngliche|message d'origine|mensaje original)[^\n]{0,40}-"
    r")",
    re.IGNORECASE | re.MULTILINE,
)
_FLATTENED = re.compile(r"(?<=\s)(?:On (?=[^\n]{0,40}\d)[^\n]{6,120}? wrote:|-{4,}+ ?Original Message)")
"""As it stands in a cell or a log that has lost its line breaks."""
_HEADERS = re.compile(
    r"(?:^[ \t]*+(?:from|to|cc|sent|date|subject|von|an|gesendet|betreff|de|à|para|envoyé|enviado|objet|asunto|от|кому"
    r"|тема|发件人|收件人|主题) ?[:：].*+(?:\n|$)){3,}+",
    re.IGNORECASE | re.MULTILINE,
)
_SUBJECT = re.compile(r"^[ \t]*+(?:subject|betreff|objet|asunto) ?:[ \t]*+(.*+)", re.IGNORECASE | re.MULTILINE)
_FORWARDED = re.compile(r"\b(?:forward(?:ed|ing)|fwd?:|fyi|see below)", re.IGNORECASE)
LONGEST_NOTE = 15
"""In words."""
_REPLY_SUBJECT = re.compile(r"\s*+(?:subject: *+)?(?:re|aw): .*+(?=\s++(?:\S++\s++){4}\S)", re.IGNORECASE)
"""It names what the thread was about, and counts only where the body says little."""
_QUOTED_LINE = re.compile(r"^[ \t]*+>.*+", re.MULTILINE)
_SIGN_OFF = re.compile(
    r"^[ \t]*+(?:(?P<certain>--|(?:sent from|get outlook for) [\w ]{1,30})"
    r"|(?:(?:kind|best|warm|with) )?(?:regards|wishes)|(?:yours )?(?:sincerely|faithfully|truly)|(?:all the )?best"
    r"|(?:many )?thanks(?: again)?|thank you|cheers|(?:mit )?(?:freundlichen|viele|beste) grüßen?|cordialement"
    r"|saludos|un saludo|atentamente|atenciosamente|cordiali saluti)"
    r"(?:[,.!]?|, (?P<name>(?-i:[A-Z])\w*+))[ \t\r]*+$",
    re.IGNORECASE | re.MULTILINE,
)
_NAME = r"[A-ZÀ-Þ][\w.'’-]*+(?: (?:(?:van|von|de|der) )*+[A-ZÀ-Þ][\w.'’-]*+){0,3}+[ \t\r]*+"
_NAME_LINE = re.compile(rf"\s*+(?:{_NAME}(?:$|[|,] [A-Z])|\Z)", re.MULTILINE)
_NAME_AND_TITLE = re.compile(rf"(?<=\n){_NAME}\n(?=[^\n]{{0,60}}[|@])(?:[^\n]{{1,80}}(?:\n|\Z)){{1,4}}\s*+\Z")
_FOOTER = re.compile(
    r"^[ \t]*+(?:this (?:e-?mail|message)\b.{0,80}\b(?:confidential|intended)"
    r"|to unsubscribe\b.{0,80}\b(?:click|visit))",
    re.IGNORECASE | re.MULTILINE,
)
_SENDER_GOES_ON = re.compile(r"^[ \t]*+(?:p\.?s\b|(?!sent from).*(?:\b(?-i:I)\b|\bmy\b|\?[ \t\r]*$))", re.I | re.M)


def own_words(text: str) -> str:
    """The text with the rest blanked out, so that each character keeps its place. Whole, if nothing would be left."""
    if "\n" not in text and " wrote:" not in text and "---" not in text:
        return text
    own = _without_signature(_without_thread(text))
    return own if own.strip() else text


def _without_thread(text: str) -> str:
    if thread := _ATTRIBUTION.search(text) or _FLATTENED.search(text):
        # Where each quoted line is marked, a reply may stand below or between them.
        marked = _QUOTED_LINE.match(text, len(text) - len(text[thread.end() :].lstrip("\r\n")))
        text = _blanked(
            text, thread.start(), thread.end() if marked or _passes_on(text[: thread.start()]) else len(text)
        )
    for headers in islice(_HEADERS.finditer(text), 2):
        subject = _SUBJECT.search(text, *headers.span())
        if not subject and "@" not in headers[0]:  # a form, not a mail
            continue
        if text[: headers.start()].strip() and not _FORWARDED.search(text, 0, headers.end()):
            text = _blanked(text, headers.start(), len(text))
            break
        start, end = subject.span(1) if subject else (headers.end(), headers.end())
        text = _blanked(_blanked(text, headers.start(), start), end + 1, max(end + 1, headers.end()))
    text = _QUOTED_LINE.sub(lambda line: " " * len(line[0]), text)
    return _blanked(text, *subject.span()) if (subject := _REPLY_SUBJECT.match(text)) else text


def _passes_on(note: str) -> bool:
    """Whether the sender only hands on the mail below, which then holds the request."""
    return len(note.split()) <= LONGEST_NOTE and "?" not in note and bool(_FORWARDED.search(note))


def _without_signature(text: str) -> str:
    """A chat message may go on after its "thanks", so a sign-off counts only above a name."""
    sign_offs = list(_SIGN_OFF.finditer(text))[-3:]
    signed = (each for each in sign_offs if each["certain"] or each["name"] or _NAME_LINE.match(text, each.end()))
    for found in (*signed, _FOOTER.search(text), _NAME_AND_TITLE.search(text)):
        if found and len(text[: found.start()].split()) > 1:
            rest = _SENDER_GOES_ON.search(text, text.find("\n", found.start() + 1) + 1 or len(text))
            return _blanked(text, found.start(), rest.start() if rest else len(text))
    return text


def _blanked(text: str, start: int, end: int) -> str:
    return text[:start] + " " * len(text[start:end]) + text[end:]
