"""What names and goal sentences say. This is evidence for a guess, never a rule by itself."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

from skilllab.core.program.formats import CARDINALS, ORDINALS, number_of

FILLER = {"is", "has", "the", "a", "an", "of", "in", "to", "at", "on", "for", "and", "it", "its"}
MONEY = "price cost budget fare fee amount total rate spend charge usd cent dollar"
TIME = "date time day created updated when posted published year received sent depart departure"
LENGTH = "duration length minute hour time distance"
SIZE = "size weight capacity area amount total"
QUALITY = "rating rated score star review"
KIN = (
    f"{MONEY} balance credit fund",
    QUALITY,
    "quantity qty count stock available unit",
    "guest people person sleep seat capacity party",
    "query search keyword term q",
)
"""Words that often name the same thing."""

SUPERLATIVES = {
    "lowest": {
        "cheapest|least expensive": MONEY,
        "earliest|oldest|soonest": f"{TIME} due start",
        "shortest|fastest|quickest": LENGTH,
        "nearest|closest": "distance km mile",
        "smallest|lightest": SIZE,
        "youngest": "age",
        "worst": QUALITY,
        "lowest|(?<!at )least|fewest|minimum": "",
    },
    "highest": {
        "dearest|priciest|costliest|most expensive": MONEY,
        "latest|newest|most recent": TIME,
        "longest|slowest": LENGTH,
        "farthest|furthest": "distance km mile",
        "largest|biggest|heaviest": SIZE,
        "oldest": "age",
        "best|top.rated": QUALITY,
        "highest|(?<!at )most|greatest|maximum": "",
    },
}
"""For each direction: the words that ask for it, with the fields that they imply."""

COMPARISONS = {
    "at_most": r"at most|up to|no (?:more|later) than|not (?:over|above)|within|\bmax"
    r"|or less|or fewer|or under|or below",
    "at_least": r"at least|no (?:less|fewer|earlier) than|\bmin(?:imum)?\b"
    r"|or more|or better|or higher|or over|or above",
    "below": r"under|below|before"
    r"|(?<!no )(?:less|fewer|cheaper|lower|smaller|earlier|shorter) than",
    "above": r"\bover\b|above|after|exceed"
    r"|(?<!no )(?:more|greater|higher|larger|later|longer|older) than",
}
CUES = {
    "any one": r"\bany\b|\ban? \w+ (that|which|whose)\b",
    "alphabetical": "alphabet",
    "closest": "closest|nearest",
    "compared": "below|under|less than|more than|over|above|exceed",
    "count": r"\b(how many|number of|count)\b",
    "days": r"\bdays\b",
    "ends": r"\bend",
    "even": r"\beven\b",
    "except": r"\b(not|except|others?|(?<!or )else|apart from|but|outside|excluding)\b|n't\b",
    "odd": r"\bodd\b",
    "or": r"\bor (?!more|less|fewer|better|higher|lower|over|under|above|below|later|earlier)",
    "preference": r"\b(or else|otherwise|prefer\w*|if (there is |there are )?none|failing that)\b",
    "proviso": r"\b(if|provided|as long as|so long as)\b",
    "running total": r"\b(until|while|as many|as long as|budget|runs? out|afford)\b",
    "same": r"\bsame\b",
    "starts": r"\b(start|begin)",
    "sum": r"\b(total|sum|add up|altogether|how much)\b",
}
"""Kinds of rule that would often fit by chance, with the words that ask for each."""

OPERATIONS = {
    "add": r"plus|\+|including|incl\.?|counting|together with",
    "subtract": "minus|less|net of",
    "multiply": r"times|\*|\u00d7",
    "divide": "per|divided by|for (?:its|the|each)|relative to",
}
"""The words that come before the second of two fields."""
ADJUSTMENTS = {"add": "shipping delivery postage fee tax", "subtract": "discount rebate coupon"}
"""Fields that change a price with no such word, as in "the cheapest with shipping"."""
QUOTED = re.compile(r"(?<!\w)[\"'\u201c]([^\s\"'][^\"'\u201d]*)[\"'\u201d](?!\w)")
MENTIONED = re.compile(
    r"\b(?:mention\w*|contain\w*|about|says?|with(?: the word)?) ([^\W\d][\w-]{2,})"
)
POSITIONS = {
    "first": r"\b(first|top|any|1st)\b(?! name|.rated)",
    "last": r"\b(last|bottom|final)\b(?! name)",
}


@lru_cache(maxsize=4096)
def words_in(name: str, stem: bool = True) -> tuple[str, ...]:
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return tuple(map(stem_of, words) if stem else words)


def stem_of(word: str) -> str:
    if word in ("rated", "rating", "ratings"):  # a rate is something else
        return "rating"
    return re.sub(r"(?<=\w{3})(ing|ed|es|s|e)$|(?<=\w\w)(ed|es)$", "", word)


def key_words(name: str) -> set[str]:
    return set(words_in(name)) - FILLER


@lru_cache(maxsize=65536)
def akin(one: str, other: str) -> bool:
    """Whether two names seem to be about the same thing."""
    ours, theirs = key_words(one), key_words(other)
    families = (set(words_in(family)) for family in KIN)
    return bool(ours & theirs) or any(ours & family and theirs & family for family in families)


def is_identifier(name: str) -> bool:
    return not {"id", "uuid", "guid", "sku", "ref", "key", "token", "cursor"}.isdisjoint(
        words_in(name)
    )


def identifier(words: str, taken: Iterable[str] = ()) -> str:
    """A name for an input or a variable."""
    base = words if words.isidentifier() and words[0].islower() else ""
    base = base or "_".join(words_in(words, stem=False)[:4]) or "value"
    taken = {*taken, "it"}
    return next(
        n for n in (base, *(f"{base}_{at}" for at in range(2, len(taken) + 3))) if n not in taken
    )


class Hints:
    """What the goal sentences state, once the inputs have been cut out of them."""

    def __init__(self, sentences: Sequence[str]) -> None:
        self.sentences = [sentence.lower() for sentence in sentences if sentence]

    def say(self, pattern: str) -> bool:
        stating = sum(bool(re.search(pattern, sentence)) for sentence in self.sentences)
        return stating > 0 and 2 * stating >= len(self.sentences)

    def ask(self, cue: str) -> bool:
        return self.say(CUES[cue])

    def operation(self, left: str, right: str) -> str | None:
        """The arithmetic by which they join two fields, as in "lowest price per night"."""
        ours = key_words(right) - key_words(left) - key_words("cost amount total count num")
        if not ours or not any(self.state(rule, left) >= 0.6 for rule in SUPERLATIVES):
            return None
        named = rf"(its |the |any )?({'|'.join(map(re.escape, sorted(ours)))})"
        for function, words in OPERATIONS.items():
            if self.say(rf"(?<!\w)({words}) {named}"):
                return function
        if akin(left, MONEY) and self.say(rf"\b(with|after|and) {named}\w*(\W*$|,| inc)"):
            return next((f for f, fields in ADJUSTMENTS.items() if ours & key_words(fields)), None)
        return None

    @cached_property
    def words(self) -> set[str]:
        return {word for sentence in self.sentences for word in words_in(self.fixed(sentence))}

    @staticmethod
    def fixed(sentence: str) -> str:
        return re.sub(r"{[^{}]*}", " ", sentence)

    @cached_property
    def numbers(self) -> set[float]:
        """Those that every sentence has."""
        each = [
            {n for text in re.findall(r"\d[\d,]*\.?\d*", self.fixed(s)) if (n := number_of(text))}
            for s in self.sentences
        ]
        return set.intersection(*each) if each else set()

    @cached_property
    def sought(self) -> dict[str, float]:
        """What they quote, or say that a text has, with how much it assumes to look for that."""
        fixed = self.fixed(self.sentences[0]) if self.sentences else ""
        found = dict.fromkeys(MENTIONED.findall(fixed), 0.5) | dict.fromkeys(
            QUOTED.findall(fixed), 0
        )
        return {text: cost for text, cost in found.items() if self.say(re.escape(text))}

    def name(self, field: str) -> bool:
        """Whether they name a field or a value."""
        words = key_words(field)
        return bool(words) and words <= self.words

    def touch(self, field: str) -> bool:
        return not key_words(field).isdisjoint(self.words)

    def state(self, rule: str, field: str = "") -> float:
        """How plainly they ask for a rule of choice, from 0 to 1."""
        if rule in POSITIONS:
            return self.say(POSITIONS[rule])
        support = 0.0
        for pattern, implied in SUPERLATIVES[rule].items():
            if self.say(rf"\b({pattern})\b"):
                fits = not key_words(field).isdisjoint(words_in(implied))
                nearby = any(key_words(field) & self.around(pattern, s) for s in self.sentences)
                support = max(
                    support, 1 if fits else 0.95 if nearby else 0.6 if self.touch(field) else 0.3
                )
        return support

    def around(self, pattern: str, sentence: str) -> set[str]:
        found = re.search(rf"(\w+ ){{0,2}}({pattern})([ -]\w+){{0,2}}", sentence)
        return set(words_in(found[0])) if found else set()

    def place(self, number: int) -> bool:
        spelled = ORDINALS[number - 1] if number <= len(ORDINALS) else str(number)
        return self.say(rf"\b({spelled}|{number}(st|nd|rd|th))\b")

    def count(self, number: int) -> bool:
        spelled = CARDINALS[number - 1] if number <= len(CARDINALS) else str(number)
        return self.say(rf"\b({spelled}|{number})\b")

    def comparison(self, subject: str) -> str | None:
        """The comparison that they put next to an input or a number, or that its name implies."""
        spot = rf"\{{{re.escape(subject.lower())}\}}|\b{re.escape(subject)}\b"
        for name, pattern in COMPARISONS.items():
            if self.say(
                rf"({pattern})\w*( \w+){{0,2}} \W?({spot})|({spot})\S*( \w+)? (?=or )({pattern})"
            ):
                return name
        words = set(words_in(subject, stem=False))
        if words & {"max", "maximum", "budget", "limit"}:
            return "at_most"
        return "at_least" if words & {"min", "minimum"} else None

    def is_money(self, name: str) -> bool:
        return self.say(rf"[$€£]\s?\{{{re.escape(name.lower())}\}}")
