"""Keeps secret values out of whatever is stored or shown."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from itertools import accumulate
from typing import TypeVar
from urllib.parse import quote, quote_plus

from pydantic import BaseModel

from skilllab.core.decision import Change, Outgoing
from skilllab.core.demo import Scene, secret_mark
from skilllab.core.screen import Snapshot
from skilllab.core.tool import Call, Tool
from skilllab.core.values import Json, brief, encoded

T = TypeVar("T")
Shown = TypeVar("Shown", Change, Outgoing)
SECRET_NAME = re.compile(
    r"pass_?(word|wd|code|phrase)$|(^|_)t?otp($|_)|one_?time_?code|api_?key$|secret$", re.IGNORECASE
)
CREDENTIAL = re.compile(
    r"pass_?(word|wd|code|phrase)|[cx]srf|secret(?!ar)|api[_-]?key|jwt|sess(ion)?id"
    r"|(access|refresh|auth\w*|id|api|session|user)[_-]?token|^cookies\..*(sess|auth|sid$)"
    r"|(^|\.)(token|authorization|pwd|cv[vc]|t?otp)$",
    re.IGNORECASE,
)
"""The names of fields whose values a card, a report and a rollback do not list."""
TOKEN = re.compile(r"(Bearer|Basic) [\w.~+/=-]{8,}$|eyJ[\w-]+\.[\w-]+\.")
"""Such a value under any name."""
HIDDEN = secret_mark("hidden")
SHORT = 8
"""A shorter secret is masked only as a whole word outside a path: it may be "admin"."""
STRUCTURE = frozenset({"kind", "verb", "caller", "code", "id", "skill", "version", "site"})
"""Fields that hold the lab's own words, never a person's or a page's."""


def secret_arguments(tool: Tool | None, arguments: Mapping[str, Json]) -> dict[str, str]:
    """The arguments of a call that are passwords or the like, by name or by schema."""
    schemas = (tool.input_schema.get("properties") if tool else None) or {}

    def is_secret(name: str) -> bool:
        schema = schemas.get(name) if isinstance(schemas, dict) else None
        marked = isinstance(schema, dict) and (
            schema.get("format") == "password" or schema.get("writeOnly")
        )
        return bool(marked or SECRET_NAME.search(name))

    found: dict[str, str] = {}
    for name, value in arguments.items():
        if isinstance(value, dict):
            found |= secret_arguments(None, value)
        elif is_secret(name) and isinstance(value, str | int) and not isinstance(value, bool):
            found[name] = str(value)
    return found


def without_credentials(data: Json) -> Json:
    if isinstance(data, dict):
        return {
            name: HIDDEN if part and CREDENTIAL.search(name) else without_credentials(part)
            for name, part in data.items()
        }
    if isinstance(data, str) and TOKEN.match(data):
        return HIDDEN
    return list(map(without_credentials, data)) if isinstance(data, list) else data


def concealed(shown: Shown) -> Shown:
    """A change or a request, with no credential in it."""
    if isinstance(shown, Outgoing):
        return shown.model_copy(update={"fields": without_credentials(shown.fields)})
    sides = {"before": shown.before, "after": shown.after}
    hidden = {
        side: without_credentials({shown.field: value})[shown.field]
        for side, value in sides.items()
    }
    return shown.model_copy(update=hidden)


def by_value(secrets: Mapping[str, Json]) -> dict[str, str]:
    """The name of each value, as a mask takes them."""
    return {str(value): name for name, value in secrets.items()}


class Mask:
    """Replaces each secret, however it is quoted, by its name's mark."""

    def __init__(self, names: Mapping[str, str]) -> None:
        """`names` gives the name of each value."""
        self._marks = {
            form: secret_mark(name)
            for value, name in names.items()
            if value.strip()
            for form in _forms(value)
        }
        longest_first = sorted(self._marks, key=len, reverse=True)
        patterns = (
            re.escape(form)
            if len(form) >= SHORT
            else rf"(?<![^\W_])(?<!/){re.escape(form)}(?![^\W_])"
            for form in longest_first
        )
        already_masked = map(re.escape, set(self._marks.values()))
        self._pattern = re.compile("|".join((*already_masked, *patterns)))

    def __call__(self, data: T) -> T:
        return self._masked(data) if self._marks else data

    def hides(self, page: Snapshot | None) -> bool:
        """Whether a picture of this page would show a secret."""
        return _shows_secret(page, self(page))

    def scenes(self, scenes: list[Scene]) -> tuple[Scene, ...]:
        """A picture lags behind its page, so it goes if this page or the last showed a secret."""
        pages = [self(scene.snapshot) for scene in scenes]
        shows = list(map(_shows_secret, (scene.snapshot for scene in scenes), pages))
        return tuple(
            Scene(
                snapshot=page,
                frame=None if any(shows[max(at - 1, 0) : at + 1]) else scene.frame,
                state=self(scene.state),
            )
            for at, (page, scene) in enumerate(zip(pages, scenes, strict=True))
        )

    def _masked(self, data: Json) -> Json:
        if isinstance(data, str):
            return self._pattern.sub(lambda found: self._marks.get(found[0], found[0]), data)
        if isinstance(data, dict):
            return {self._key(key): self._masked(value) for key, value in data.items()}
        if isinstance(data, list | tuple):
            return type(data)(self._masked(each) for each in data)
        if isinstance(data, Snapshot):
            words = {name: self._masked(data.columns[name]) for name in ("texts", "props")}
            words["texts"] = self._across(words["texts"])
            texts = {"url": self._masked(data.url), "title": self._masked(data.title)}
            return Snapshot(**texts, focus=data.focus, columns=data.columns | words)
        if isinstance(data, Call) and not self._may_be_in(data.result):
            rest = self._masked_fields(data.model_copy(update={"result": None}))
            return rest.model_copy(update={"result": data.result})
        if isinstance(data, BaseModel):
            return self._masked_fields(data)
        if isinstance(data, int) and not isinstance(data, bool) and abs(data) > 99:
            return self._marks.get(str(data), data)
        return data

    def _masked_fields(self, data: BaseModel) -> BaseModel:
        names = type(data).model_fields.keys() - STRUCTURE - {"target", "onto", "step"}
        return data.model_copy(update={n: self._masked(getattr(data, n)) for n in names})

    def _may_be_in(self, result: Json) -> bool:
        """A search of its text is thirty times as quick as a walk through megabytes."""
        text = encoded(result)
        return any(encoded(form)[1:-1] in text for form in self._marks)

    def _across(self, texts: list[str]) -> list[str]:
        """Also masks a secret that runs from one piece of a page's text into the next."""
        ends = list(accumulate(map(len, texts)))
        for found in reversed(list(self._pattern.finditer("".join(texts)))):
            first, last = bisect_right(ends, found.start()), bisect_left(ends, found.end())
            if first != last and len(found[0]) >= SHORT and found[0] in self._marks:
                before = texts[first][: found.start() - (ends[first - 1] if first else 0)]
                after = texts[last][found.end() - ends[last - 1] :]
                emptied = [""] * (last - first - 1)
                texts[first : last + 1] = [before + self._marks[found[0]], *emptied, after]
        return texts

    def _key(self, key: Json) -> Json:
        """An argument called "password" keeps its name, even if that is also its value."""
        return key if not isinstance(key, str) or key.isidentifier() else self._masked(key)


def _shows_secret(page: Snapshot | None, masked: Snapshot | None) -> bool:
    return page is not None and (masked != page or bool(page.tree.having("legible")))


def _forms(value: str) -> set[str]:
    """A value as it is, in an address, cut short in a message, and as page text."""
    cut = {brief(value, limit)[1:].removesuffix('"') for limit in (40, 60, 80, 10_000)}
    in_address = {quote(value, safe=""), quote(value, safe="!*'()"), quote_plus(value)}
    # A page that does not declare UTF-8 sends its forms in windows-1252.
    older = value.encode("cp1252", "xmlcharrefreplace")
    in_form = {quote_plus(each, safe="*").replace("~", "%7E") for each in (value.encode(), older)}
    as_text = {value, " ".join(value.split()), older.decode(errors="replace")}
    return {*as_text, *in_form, *cut, *in_address}
