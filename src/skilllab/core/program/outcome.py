"""What a tool's result must be like. Sites often report a failure as an ordinary result."""

import re
from collections.abc import Iterator, Mapping

from skilllab.core.program.formats import MONTHS, WEEKDAYS, is_number, text_of
from skilllab.core.values import Json, Value, brief, scalars

TROUBLE = re.compile(
    r"\b(errors?|fail(?:ed|ure|s)?|invalid|unknown|unable|cannot|can't|could ?n[o']t|sorry|denied"
    r"|rejected|refused|declined|forbidden|unauthori[sz]ed|unavailable|unsupported|insufficient"
    r"|expired|exceed(?:s|ed)|missing|must|sold out|out of stock|fully booked|try again|no such"
    r"|no longer|not (?:be |yet )?(?:found|allowed|available|enough|valid|possible|loaded|exist)"
    r"|no (?:\S+ ){0,4}(?:found|available|left))\b"
)
SUCCESS_KEYS = {"ok", "success", "succeeded", "successful", "valid"}
ERROR_KEYS = {"error", "errors", "iserror", "errormessage", "errorcode", "failed", "failure"}
STATUS_KEYS = {"status", "state", "outcome", "result", "code", "statuscode", "actionstatus", "type"}
PROSE_KEYS = {"message", "msg", "text", "reason", "detail"}
GOOD = {"ok", "success", "done", "complete", "completed", "created", "updated", "added", "saved"}
NOTHING = re.compile(r"\bno (\S+ ){0,4}(found|match\w*|results?)\b", re.I)
CALENDAR = {name[:size].lower() for name in MONTHS + WEEKDAYS for size in (3, 9)}
MIN_SHARED = 1 / 3


def type_of(value: Json) -> str:
    """A value's type, by its name in JSON Schema."""
    names = {dict: "object", list: "array", str: "string", bool: "boolean"}
    return "number" if is_number(value) else names.get(type(value), "null")


def letters(key: str) -> str:
    return re.sub(r"[^a-z]", "", key.lower())


def leaves(value: Json) -> Iterator[Json]:
    return (each for each in scalars(value) if each is not None)


def headline(result: Json, prefix: str = "") -> dict[str, Json]:
    """The fields in which a result speaks of itself, by path. Its records are left out."""
    if isinstance(result, list) and len(result) == 1 and "@type" in text_of(result):
        result = result[0]  # JSON-LD
    if not isinstance(result, dict):
        return {} if prefix else {"": result}
    fields = {prefix + key: value for key, value in result.items()}
    for key, value in result.items():
        if isinstance(value, dict) and not prefix:
            fields |= headline(value, f"{key}.")
    return fields


def key_of(path: str) -> str:
    return letters(path.rpartition(".")[2])


def own_text(text: str, arguments: Mapping[str, Json]) -> str:
    """A text in lower case, without the arguments that it repeats."""
    text = text.lower().replace("\u2019", "'")
    for said in sorted((text_of(leaf).lower() for leaf in leaves(arguments)), key=len)[::-1]:
        if said:
            text = re.sub(rf"(?<!\w){re.escape(said)}(?!\w)", " ", text)
    return text


def words_of(text: str, arguments: Mapping[str, Json]) -> list[str]:
    """The words of a message that do not depend on its data."""
    words = re.findall(r"(?<![\w/=-])[^\W\d_]{2,}(?![\w/=-])", own_text(text, arguments))
    return list(dict.fromkeys(word for word in words if word not in CALENDAR))


def prose_of(result: Json) -> str:
    fields = headline(result).items()
    return " ".join(
        value
        for path, value in fields
        if isinstance(value, str) and key_of(path) in {"", *PROSE_KEYS}
    )


def troubles(result: Json, arguments: Mapping[str, Json]) -> set[str]:
    """Signs of failure in a result."""
    signs, fields = set(), headline(result)
    for path, value in fields.items():
        key = key_of(path)
        if (
            (key in SUCCESS_KEYS and value is False)
            or (key in ERROR_KEYS and value)
            or (key in STATUS_KEYS and is_number(value) and 400 <= value < 600 and key != "result")
        ):
            signs.add(path)
        elif isinstance(value, str) and key in {"", *STATUS_KEYS, *PROSE_KEYS}:
            text = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", value) if key in STATUS_KEYS else value
            if [] in fields.values():  # an empty list is an answer, and this only says so
                text = NOTHING.sub("", text)
            signs.update(TROUBLE.findall(own_text(text, arguments)[:300]))
    if isinstance(result, list) and result and all(map(is_complaint, result)):
        signs.add("a list of errors")
    return signs


def is_good(status: Json) -> bool:
    return isinstance(status, str) and status.lower() in GOOD


def is_complaint(record: Json) -> bool:
    keys = set(map(letters, record)) if isinstance(record, dict) else set()
    return bool(keys & ERROR_KEYS and all(record.values())) or {"field", "message"} <= keys


class Outcome(Value):
    types: tuple[str, ...] = ()
    """The JSON types that a good result has. Empty allows any."""
    keys: tuple[str, ...] = ()
    """Fields that every demonstration had. Any may be optional, but not most of them."""
    values: dict[str, Json] = {}
    """Fields that report success, by path."""
    counts: tuple[str, ...] = ()
    """Fields that count what was done, and so must not be 0."""
    words: tuple[str, ...] = ()
    """Words of the demonstrated message, of which a good one keeps a fair part."""
    harmless: tuple[str, ...] = ()
    """Signs of failure that good results had too."""
    is_data: bool = False
    """It describes something else, whose own status or text may speak of failure."""
    recovers: tuple[tuple[str, ...], ...] = ()
    """The words of each failure that the program goes on to handle."""

    def fault(self, result: Json, arguments: Mapping[str, Json]) -> str | None:
        """How a result falls short, if it does."""
        fields = headline(result)
        described = self.is_data and all(key in fields for key in self.keys)
        if not described and troubles(result, arguments).difference(self.harmless):
            return "reports a failure"
        if self.types and type_of(result) not in self.types:
            return f"is not of the type shown ({' or '.join(self.types)})"
        for path, value in self.values.items():
            if fields.get(path) != value and not (is_good(value) and is_good(fields.get(path))):
                return f"does not have {path or 'the value'} {brief(value)}"
        if result is False and "boolean" not in self.types:
            return "is false"
        if [] not in arguments.values() and any(fields.get(path) == 0 for path in self.counts):
            return "says that nothing was done"
        if missing := lacking(self.keys, fields):
            return f"lacks {', '.join(missing)}"
        if self.words and lacking(self.words, words_of(prose_of(result), arguments)):
            return f'does not read like "{" ".join(self.words)}"'
        return None

    def handles(self, failure: str, arguments: Mapping[str, Json]) -> bool:
        said = set(words_of(failure, arguments))
        return any(
            len(said.intersection(words)) >= 0.75 * len(words) and (words or not said)
            for words in self.recovers
        )

    def __str__(self) -> str:
        parts = [f"{path or 'it'} is {brief(value)}" for path, value in self.values.items()]
        if self.words:
            parts.append(f'it reads like "{" ".join(self.words[:12])}"')
        return " and ".join(parts)


def lacking(wanted: tuple[str, ...], had: Mapping[str, Json] | list[str]) -> list[str]:
    """What is missing, if too little is left."""
    missing = [part for part in wanted if part not in had]
    return missing if len(wanted) - len(missing) < MIN_SHARED * len(wanted) else []
