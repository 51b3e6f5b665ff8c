"""Records in a text that has one to a line, such as "- Oak mug (id: P12) $8.50"."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache, reduce

from skilllab.core.errors import StepError
from skilllab.core.values import brief

TOKEN = re.compile(r"\w+(?:[-.,:/@']\w+)*|\S")
FIELD = re.compile(r"\{(\w+)\}")
SAMPLE = 30
LONGEST_LINE = 400


def records_in(text: str, form: str) -> list[dict[str, str]]:
    """`form` is like "- {name} (id: {id}) ${price}". A heading and a footing are passed over."""
    lines = lines_of(text)
    found = [reader(form).fullmatch(line[: LONGEST_LINE + 1]) for line in lines]
    places = [at for at, match in enumerate(found) if match]
    inner = range(places[0], places[-1]) if places else range(1, len(lines) - 1)
    bullet = opening(FIELD.sub("1", form))
    for at, line in enumerate(lines):
        if not found[at] and (at in inner or opening(line) == bullet != ""):
            raise StepError("ambiguous", f"{brief(line)} is not written like {brief(form)}.")
    return [match.groupdict() for match in found if match]


def lines_of(text: str) -> list[str]:
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def opening(line: str) -> str:
    """A line's bullet, if it has one. All numbers are one bullet."""
    return "1." if re.match(r"\d+[.)] ", line) else line[0] * (line[0] in "-*\u2022|")


@lru_cache(maxsize=64)
def reader(form: str) -> re.Pattern[str]:
    """Each field ends at the first place where the next fixed part follows."""
    first, *rest = FIELD.split(form)
    pattern = re.escape(first)
    for at, (name, fixed) in enumerate(zip(rest[::2], rest[1::2], strict=True), 1):
        field = f"(?P<{name}>.+?){re.escape(fixed)}"
        pattern += field if 2 * at == len(rest) else f"(?>{field})"
    return re.compile(pattern)


def form_of(texts: Sequence[str]) -> str | None:
    """The form that the listed lines of all these texts have, if they have one."""
    lines = [line for text in texts for line in lines_of(text) if len(line) <= LONGEST_LINE]
    marks = Counter(map(punctuation, lines))
    usual = max(marks, key=marks.__getitem__, default="")
    if marks[usual] <= len(texts) or "{" in usual or "}" in usual:
        return None
    alike = [line for line in lines if punctuation(line) == usual]
    fixed = reduce(in_common, map(TOKEN.findall, alike[:: 1 + len(alike) // SAMPLE]))
    form = with_fields(alike[0], fixed)
    return form if len(FIELD.findall(form)) > 1 else None


def punctuation(line: str) -> str:
    return "".join(token for token in TOKEN.findall(line) if not token[0].isalnum())


def in_common(ours: list[str], theirs: list[str]) -> list[str]:
    blocks = SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
    return [token for block in blocks for token in ours[block.a : block.a + block.size]]


def with_fields(line: str, fixed: list[str]) -> str:
    """The line, with a field in place of each run of tokens that are not fixed."""
    form, end, left = "", 0, list(fixed)
    for token in TOKEN.finditer(line):
        gap, end = line[end : token.start()], token.end()
        if left[:1] == [token[0]]:
            form += gap + left.pop(0)
        elif not form.endswith("}"):
            form += f"{gap}{{{field_name(form, line[end:])}}}"
    return form


def field_name(before: str, after: str) -> str:
    if before.endswith(("$", "\u20ac", "\u00a3")):
        name = "price"
    elif label := re.search(r"([^\W\d]\w*)\W{0,2}$", FIELD.sub("///", before)):
        name = label[1].lower()
    else:
        name = "number" if not before and after.startswith((".", ")")) else "name"
    taken = FIELD.findall(before)
    return f"{name}_{len(taken) + 1}" if name in taken else name
