"""When two wordings mean the same, and when a text reports a failure. The lists are English."""

import re
from collections.abc import Container

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)?")
_SECRET = re.compile(r"«\w+»")
_COUNT = re.compile(r"\s*\(\d+\)$")
_SYNONYMS = [
    (re.compile(rf"\b(?:{others})\b"), word)
    for word, others in {
        "login": "(?:log|sign)[ -]?(?:in|on)",
        "logout": "(?:log|sign)[ -]?(?:out|off)",
        "register": "sign[ -]?up",
        "email": "e-mail",
        "phone": "telephone",
        "username": "user name",
        "cart": "basket|bag",
        "checkout": "check out",
        "ok": "okay",
        "mark": "mark as",
        "next": "continue",
        "quantity": "qty",
    }.items()
]


def _set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


GLUE = _set("a an the my your our this is are was were has have been be to of for in on at it")
FILLER = GLUE | _set("now please here changes details optional required selected successfully")
CALENDAR = _set(
    "am pm today yesterday ago mon tue wed thu fri sat sun monday tuesday wednesday thursday "
    "friday saturday sunday jan feb mar apr may jun jul aug sep sept oct nov dec january february "
    "march april june july august september october november december"
)
DESTRUCTIVE = _set(
    "delete remove erase clear discard cancel close archive reset revoke destroy trash drop "
    "deactivate disable block unsubscribe empty purge leave end stop reject decline"
)
TURNING = DESTRUCTIVE | _set(
    "all every everything everyone everywhere entire both other others another again more less "
    "not no never don't without except undo and or as later anyway instead only permanently "
    "forever force draft copy template test preview confirm repeat retype verify new old previous "
    "current first last middle second backup alternate alternative secondary recovery billing "
    "shipping company business work emergency min max minimum maximum from forgot with"
)
"""Words that make a label mean something else."""
ALARMING = _set(
    "error errors failed failure fail fails invalid incorrect wrong denied declined refused "
    "rejected forbidden unauthorized unreachable offline timeout unable couldn't sorry oops"
)
FAILING = ALARMING | _set(
    "unavailable cannot can't isn't wasn't didn't doesn't not expired exceeded insufficient "
    "already taken must missing problem"
)
"""Words that report a failure in a notice, though ordinary text has some of them too."""


def folded(text: str) -> str:
    """Text without its case, or the marks that end a label."""
    return " ".join(text.casefold().split()).rstrip(" :*…")


def words(text: str) -> list[str]:
    """Without the marks that stand for secrets, which no run will see."""
    text = _SECRET.sub(" ", text)
    return _WORD.findall(text.casefold().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))


def _terms(label: str) -> set[str]:
    label = _COUNT.sub("", label.casefold())
    for pattern, word in _SYNONYMS:
        label = pattern.sub(word, label)
    return set(words(label))


def is_rewording(old: str, new: str, *, strict: bool = False, topic: Container[str] = ()) -> bool:
    """Whether a label only gained or lost a word or two that leave its meaning as it was.

    A strict label may differ by filler alone. One that destroys something may also gain the words
    that the page is about (its `topic`), so "Delete" is "Delete invoice" only among invoices.
    """
    before, after = _terms(old), _terms(new)
    if not (before & after) - FILLER:
        return False
    gained, lost = after - before - FILLER, before - after - FILLER
    differing = gained | lost
    if not differing:
        return True
    if strict or (gained and lost) or len(differing) > 2 or differing & TURNING:
        return False
    if any(letter.isdigit() for word in differing for letter in word):
        return False
    if before & DESTRUCTIVE:
        return all(word in topic or f"{word}s" in topic for word in differing)
    return True
