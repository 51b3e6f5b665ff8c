"""The base of every stored value."""

import hashlib
import json
from collections.abc import Iterator
from functools import singledispatch
from typing import Any, TypeAlias

import orjson
from pydantic import BaseModel, ConfigDict

Json: TypeAlias = Any
"""Anything that JSON can hold. It is not validated: results can be megabytes."""


class Value(BaseModel):
    """Immutable typed data that refuses unknown keys."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        defer_build=True,
        ser_json_bytes="base64",
        val_json_bytes="base64",
    )

    def __getstate__(self) -> dict[str, Any]:
        """What has been worked out and cached does not travel to another process."""
        fields = {name: getattr(self, name) for name in type(self).model_fields}
        return super().__getstate__() | {"__dict__": fields}

    def __str__(self) -> str:
        return repr(self)

    def _repr_html_(self) -> str | None:
        return card(self)


@singledispatch
def card(value: object) -> str | None:
    """A value as HTML for a notebook. `skilllab.widgets` registers one for each type."""
    return None


def scalars(data: Json) -> Iterator[Json]:
    """Everything in some JSON that is not a list or an object."""
    if isinstance(data, dict | list):
        for part in data.values() if isinstance(data, dict) else data:
            yield from scalars(part)
    else:
        yield data


def digest(data: Json) -> str:
    """A short name for JSON content, the same whatever the order of its keys."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:12]


def encoded(data: Json) -> bytes:
    """As JSON, ten times as quickly as the standard library, to measure or search. NaN is lost."""
    try:
        return orjson.dumps(data)
    except TypeError:  # half of an emoji, or a whole number of over 64 bits
        return json.dumps(data, ensure_ascii=False, default=str).encode(errors="replace")


def brief(data: Json, limit: int = 80, indent: int | None = None) -> str:
    """JSON, cut to fit in a message. What is cut off is never written out."""
    text = ""
    for piece in json.JSONEncoder(ensure_ascii=False, default=str, indent=indent).iterencode(data):
        text += piece
        if len(text) > limit:
            return text[: limit - 1] + "…"
    return text
