"""Credentials that nobody gave to a run, but that a page can still show it."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import parse_qsl, unquote, urlsplit

from skilllab.browser.storage import Login
from skilllab.core.values import Json
from skilllab.runtime.secrets import CREDENTIAL, TOKEN

SHAPE = re.compile(r"\S{16,8192}")
MOST = 100
"""A table with a token in each row would make masking slow."""
FORGERY = re.compile(r"[cx]srf", re.IGNORECASE)
"""Such a token signs nobody in, and a tool may have to be handed it."""


def tokens_of(login: Login) -> dict[str, str]:
    """As a mask takes them. The ids that a site keeps beside its tokens are left legible."""
    cookies = login["cookies"].values()
    named = [
        ("token" if c.get("httpOnly") else f"cookies.{c['name']}", c["value"]) for c in cookies
    ]
    stores = (items for stored in login["origins"].values() for items in stored.values())
    return _tokens([*named, *(pair for items in stores for pair in items.items())])


def tokens_in(url: str) -> dict[str, str]:
    address = urlsplit(url)
    found = _tokens([*parse_qsl(address.query), *parse_qsl(address.fragment)])
    return found | ({unquote(address.password): "password"} if address.password else {})


def _tokens(items: Iterable[tuple[str, str]]) -> dict[str, str]:
    found: list[str] = []
    for name, text in items:
        found += _credentials(name, text)
        with suppress(ValueError, RecursionError):
            found += _credentials(name, json.loads(text))
    found = found[:MOST]
    return dict.fromkeys((*found, *map(unquote, found)), "token")


def _credentials(name: str, value: Json) -> Iterator[str]:
    if isinstance(value, dict):
        for key, part in value.items():
            yield from _credentials(key, part)
    elif isinstance(value, list):
        for part in value:
            yield from _credentials(name, part)
    elif isinstance(value, str) and SHAPE.fullmatch(value) and _is_credential(name, value):
        yield value


def _is_credential(name: str, value: str) -> bool:
    return bool(CREDENTIAL.search(name) or TOKEN.match(value)) and not FORGERY.search(name)
