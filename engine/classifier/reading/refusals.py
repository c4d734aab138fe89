"""Clauses that may say no to an intent, and how they would read without the negation.

A pattern only raises the question. `engine.classifier.message` settles it, by scoring both wordings.
"""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple


def _pattern(pattern: str) -> re.Pattern[str]:
    """A space stands for any white space, and an apostrophe may be curly or left out."""
    return re.compile(pattern.replace(" ", r"\s+").replace("'", "['’‘´`]?"), re.IGNORECASE)


_MISTYPED = r"dnot|dotn|dnt|do[^\w\s]nt|don;t|donot"
_AUXILIARY = "do|does|did|is|are|was|were|has|have|had|would|should|must|need|wo|ai"
_NOT = rf"(?:(?:do|does|did) not|(?:do|does|did|wo)n't|not|never|no longer|(?P<kept>{_AUXILIARY})n't)"
_WISH = (
    r"(?:(?:really|actually|even|ever|at all|currently|in fact|what (?:i|we)"
    r"|(?:think|say|said) (?:that )?(?:i|we)(?:'ll)?) )*"
    r"(?:want|wanna|wish|need|require|intend|plan(?:ning)?|ask|request|interested|seek"
    r"|expect(?! (?:to|it|this|that))|fancy"
    r"|(?:like|going|trying|ready|have) to|care (?:to|for|about)|(?<=n.t\s)like(?= a)|gonna"
    r"|looking (?:to|for)|here (?:to|for)"
    r"|(?:calling|writing|complaining) (?:to|about|for)|after(?= (?:an?|any|the|my)\b)|about|necessary|be \w+ing)"
    r"(?:s|d|ed|ing)?\b"
)
_NO_COMMAND = (
    "forget|hesitate|know|have|understand|see|remember|recall|get|recogni[sz]e|think|mind|like|worry|care|seem|feel|you"
    "|i|we|they|work|find|receive|use|\\w+ed|\\w+[^\\Wsu]s|got|had|been|seen|heard|done|love"
)
_UNDERGOING = "getting|receiving|seeing|being|having|feeling|finding|understanding|hearing|managing"
_LEAD_IN = (
    r"(?P<kept>^|[:;,–—-]\s*|(?<!they\s)(?<!\bwe\s)(?<!\bi\s)\b(?:please|pls|plz|kindly|just|actually|ok|okay|oh|wait|now|and|but|so|also|said|no"
    r"|sure you|you do) )"
)
_COMMAND = rf"(?!\W*(?:{_NO_COMMAND})\b)"
_REFUSALS = [
    _pattern(pattern)
    for pattern in (
        rf"\b{_NOT}(?:,[\w\s]{{1,30}},)? (?={_WISH})",
        rf"\b(?P<kept>i am|i'm|we are|we're) (?:not|no longer) (?=(?!{_UNDERGOING})\w+ing\b)",
        rf"\b(?P<kept>i|we) (?:won't|(?:will|shall|would) (?:not|never))\b(?! be\b){_COMMAND}",
        rf"{_LEAD_IN}(?:do not|don't|never)\b(?:,[\w\s]{{1,30}},)?(?:{_COMMAND}|(?= have (?:any|some)(?:one|body)))",
        rf"\b(?P<kept>(?:rather|prefer|decided|said|(?<!\bdo\s)you|you please|better|to) )not\b{_COMMAND}",
        r"(?<!\bi\s)\b(?P<kept>should|must|need)(?: not|n't)\b(?! have\b)",
        r"\b(?:there(?:'s| is) )?no (?:need|reason|plans?|wish|desire|intention|interest)(?: (?:to|for|of|in)\b|$)",
        r"(?:^|(?<=\bi\s)|(?<=\bwe\s))refuse to\b",
        r"\b(?:decided against|do without|stop (?:trying|asking me) to|no(?:body| one) (?:needs|has) to)\b",
        r"\bchanged my mind about(?= \w+ing)|\b(?:was|were) (?:going|about|planning) to(?! ask)\b(?=.*\bbut$)",
        r"^(?:forget about|never\s*mind(?: about)?|under no circumstances|skip(?= the)|no longer(?= \w+ing))\b",
        r"^no (?=(?!more\b)\w[\w\s]{2,40}(?:,|\s)\s*(?:thanks|thank you|please|needed|required|necessary)\W*$)",
        r"\b(?:ya )?no (?=(?:quiero|queremos|necesito|deseo)\b)|\bnão (?=quero|preciso)|\bnon (?=voglio|desidero)",
        r"\b(?P<kept>(?:will|möchte|brauche|wil)(?: \w+){0,5}?) (?:nicht|kein\w*|niet|geen)\b",
        r"\bne (?P<kept>veux|souhaite|voudrais) (?:pas|plus)\b",
        r"\bне (?=хочу|надо|нуж)|不(?=想|要|需要)",
    )
]
"""Without what a pattern matches, but for its group `kept`, a refusal reads as the request that it refuses."""
RETRACTION = _pattern(
    r"(?<=[,.!;…–—-]\s)(?:(?:no|wait|actually|sorry|oh|on second thoughts?)\W+){0,3}"
    r"(?:(?:please )?(?:don't|do not)(?: do (?:it|that))?|never\s*mind(?: that)?|(?:scratch|forget|ignore) (?:that|it))"
    r"(?=\s*+(?:[,.!]|$))|(?<=\?\s)(?:no way|no|never|not at all|of course not)(?=\s*+(?:[.!]|$))"
)
"""It takes back the clause before it."""
_DENIAL = _pattern(
    rf"\b(?:(?!wo|should)(?P<kept>{_AUXILIARY})n't"
    r"|(?<!can\s)(?<!could\s)not|never|no longer|none of|no|nothing(?: is|'s)?)\b"
)
_QUESTION = _pattern(r"^(?:how|what|when|where|is|are|do you|does|(?:can|will)(?!\s*$| you)) \w|\b(?:if|why|unless)\b")
_EMBEDDED = _pattern(r"\b(?:how|what|when|where|why|if|whether|because|since|and|but|so|after|as)\b.*")
"""A denial does not reach past these: I don't know why it failed."""
NEGATION = _pattern(
    rf"\b(?:no|not|never\w*|nothing|none|nobody|forget|scratch|ignore|changed my mind"
    r"|(?:was|were) (?:going|about|planning)"
    r"|refuse|against|do without|skip the|stop (?:trying|asking)"
    rf"|(?:{_AUXILIARY})n't|{_MISTYPED}|não|non|nicht|kein\w*|niet|geen|ne|не)\b|不"
)
"""What every pattern above needs, so that most texts are passed over at once."""

TROUBLE = _pattern(
    r"\b(?:problem|issue|trouble|complain|wrong|error|mistake|fault|defect|broke|break|damag|crash|fail|declin|reject"
    r"|lost|lose|stolen|missing|forg[eo]t|locked|blocked|frozen|expired|late\b|delay|stuck|overcharg|twice"
    r"|double|unhappy|angry)"
)
"""To deny one of these is to say that all is well, while "it has not arrived" reports a fault."""
ENDING = _pattern(
    r"\b(?:cancel|stop|end\b|quit|leav|terminat|delet|remov|eras|clos|unsubscrib|opt out|off\b|paus|freez|suspend"
    r"|disabl|deactivat|block|mute|drop|scrap|abort|discontinu|return|refund|send\w* (?:\w+ ){0,2}back|withdraw|revok"
    r"|reimburs|money back|call(?:ing)? off"
    r"|kündig|storn|annul|résili|отмен)|取消"
)
"""Not to want a thing is a way to ask for one of these."""
_ASSERTED = _pattern(
    r"(?:\bthere(?: is|'s) an?|\b(?:am|is|are|was|were|have|has)(?: been)?|\b(?:i|it)'(?:m|s|ve))"
    r" (?:so |too |very )?(\w{3,})"
)
_NO_STATEMENT = _pattern(r"^(?:has|have|was|were|did|do|which|who|could|should|would|can|will)\b|\?|\b(?:when|until)\b")
_REPORT = _pattern(r"(?:my|our|the|there|it|you|they|some\w+|i (?:am|was|have|got|lost|forgot|can't)|i'm|i've)\b")
_SUFFERED = _pattern(r"\bto (?:be|get|keep) \w+(?:ed|ing)\b|^want (?:\w+ ){1,2}\w+ing\b|^(?:ask|request)(?:ed)? ")
_REPORTING = _pattern(r"\b(?:report|complain|about|with|for)")
_ANY_MORE = _pattern(r"\bany\s*more\b|\bany longer\b")
_CONTENT_WORD = re.compile(r"[^\W\d_]{3,}")
_FUNCTION_WORDS = frozenset(
    """the this that these those any you your our for with and about from been being have has had was were are not
    want need like more anymore please yet all now really actually even went gone""".split()  # noqa: SIM905
)


class Negation(NamedTuple):
    kind: Literal["refusal", "denial"]
    """A refusal is of a wish or a command, and a denial is of a fact."""
    affirmed: str
    scope: str
    """The words that follow the negation."""


def find_negation(clause: str) -> Negation | None:
    """Inability and questions, as in "I can't log in" and "why isn't it here", refuse nothing."""
    if not NEGATION.search(clause):
        return None
    clause = re.sub(rf"(?i)\b(?:{_MISTYPED})\b", "don't", clause)
    for pattern in (*_REFUSALS, _DENIAL):
        if (found := pattern.search(clause)) and not _QUESTION.search(clause, 0, found.start()):
            kept, scope = (found.groupdict().get("kept") or "").strip(), clause[found.end() :].strip()
            pieces = clause[: found.start()], {"wo": "will", "ai": "is"}.get(kept.lower(), kept), scope
            affirmed = " ".join((" " * (" " in clause)).join(pieces).split())
            return Negation("denial" if pattern is _DENIAL else "refusal", affirmed, scope)
    return None


def content_words(text: str) -> list[str]:
    """Cut to their first five letters, in place of stems."""
    return [word[:5] for word in _CONTENT_WORD.findall(text.lower()) if word not in _FUNCTION_WORDS]


def asserted_words(texts: Iterable[str]) -> set[str]:
    """The words that state a fact, as "late" does in "it is late"."""
    statements = (
        _EMBEDDED.sub("", text) for text in texts if not (_NO_STATEMENT.search(text) or _QUESTION.match(text))
    )
    return set(content_words(" ".join(_ASSERTED.findall(" ; ".join(statements)))))


def could_refuse(negation: Negation, asserted: set[str]) -> bool:
    """Most denials report a fault. One that denies trouble, or what an example asserts, does not."""
    denied = _EMBEDDED.sub("", " ".join(negation.scope.split()[:5]))
    words = content_words(denied)
    if negation.kind == "refusal" or not asserted.isdisjoint(words[:1]):
        return True
    trouble = TROUBLE.search(denied)
    return bool(trouble) and len(content_words(denied[: trouble.start() if trouble else 0])) <= 1


class Gains(NamedTuple):
    """How much higher, in log-odds, an intent scores without the negation when the text may refuse it, and does."""

    doubtful: float
    sure: float


USUAL = Gains(-0.6, 0.25)
NEGATION_FITS = Gains(0.0, 1.25)
"""For an intent that people ask for by saying what they don't want."""


class Polarity(NamedTuple):
    """How one intent's examples use negation."""

    negated: set[str]
    """The words that they use only after a negation…"""
    affirmed: set[str]
    """…those that they use only without one…"""
    asserted: set[str]
    """…and of these, the asserted ones."""
    has_refusals: bool
    is_ending: bool
    """Whether the intent is to cancel, stop or remove something."""
    is_report: bool
    """Whether it reports something that has happened, such as a fault."""

    @classmethod
    def of(cls, examples: Iterable[str]) -> "Polarity":
        negated: set[str] = set()
        plain: list[str] = []
        has_refusals, reports = False, 0
        for example in examples:
            negation = find_negation(example)
            reports += 1 if _REPORT.match(example) or (negation and negation.kind == "denial") else -1
            if negation:
                negated.update(content_words(negation.scope))
                has_refusals |= negation.kind == "refusal" or not content_words(negation.scope)
            else:
                plain.append(example)
        affirmed = set(content_words(" ".join(plain)))
        asserted = asserted_words(plain)
        is_ending = 3 * sum(bool(ENDING.search(example)) for example in plain) > len(plain)
        return cls(negated - affirmed, affirmed - negated, asserted - negated, has_refusals, is_ending, reports >= 0)

    def gains(self, negation: Negation) -> Gains | None:
        """None where the wording already shows that the negation is part of the request."""
        words = content_words(negation.scope)
        if negation.kind == "denial":
            return USUAL if could_refuse(negation, self.asserted) and self.negated.isdisjoint(words[:1]) else None
        negated, affirmed = self.negated.intersection(words), self.affirmed.intersection(words)
        if self.has_refusals and negated and len(negated) >= len(affirmed):
            return NEGATION_FITS if affirmed else None
        is_fault = TROUBLE.search(negation.scope) and not _REPORTING.search(negation.scope)
        if self.is_report and (is_fault or _SUFFERED.search(negation.scope)):  # not to want a fault is to complain
            return NEGATION_FITS
        if not ENDING.search(negation.affirmed) and (self.is_ending or _ANY_MORE.search(negation.scope)):
            return NEGATION_FITS
        return NEGATION_FITS if self.has_refusals and not affirmed else USUAL
