"""A request that Chromium has paused, as a person would read it."""

import json
from base64 import b64decode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from email import message_from_bytes, policy
from urllib.parse import parse_qsl, urlsplit

from skilllab.browser.protocol import Message
from skilllab.core.decision import Outgoing
from skilllab.core.sending import BODY, MESSAGE, READING_METHODS
from skilllab.core.values import Json

ASKED_FOR = ("Document", "XHR", "Fetch")
"""The kinds of request by which a GET can be a write."""
TEXT_LIMIT = 20_000


def is_deliberate(paused: Message) -> bool:
    """Unlike the GET for an image or a script, or one to which a server has redirected."""
    if paused["request"]["method"] not in READING_METHODS:
        return True
    return paused["resourceType"] in ASKED_FOR and "redirectedRequestId" not in paused


def body_of(request: Message) -> bytes:
    return b"".join(b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", ()))


def outgoing(request: Message) -> Outgoing:
    """Its fields are those of its query and its body."""
    address = urlsplit(request["url"])
    pairs = (*parse_qsl(address.query, keep_blank_values=True), *_body_fields(request))
    url = address._replace(query="", netloc=address.netloc.rpartition("@")[2]).geturl()
    return Outgoing(method=request["method"], url=url, fields=grouped(pairs))


def socket_message(url: str, text: str) -> Outgoing:
    fields = grouped(_plain_fields(text.encode(errors="replace"), ""))
    return Outgoing(method=MESSAGE, url=url.partition("?")[0], fields=fields)


def grouped(pairs: Iterable[tuple[str, Json]]) -> dict[str, Json]:
    """A name that comes several times has a list."""
    values: dict[str, list[Json]] = {}
    for name, value in pairs:
        values.setdefault(name, []).append(value)
    return {name: each[0] if len(each) == 1 else each for name, each in values.items()}


def _body_fields(request: Message) -> Iterator[tuple[str, Json]]:
    body = body_of(request)
    kind = next((v for k, v in request["headers"].items() if k.lower() == "content-type"), "")
    parts = request.get("postDataEntries") or [{}] * request.get("hasPostData", False)
    if kind.startswith("multipart/form-data"):
        form = message_from_bytes(f"Content-Type: {kind}\n\n".encode() + body, policy=policy.HTTP)
        for part in form.iter_parts():
            name = str(part.get_param("name", "", "content-disposition"))
            content, file = part.get_payload(decode=True), part.get_filename()
            yield name, file or _text(content if isinstance(content, bytes) else b"")
    elif body:
        yield from _plain_fields(body, kind)
    if any("bytes" not in part for part in parts):
        yield "(attached)", "a file or a stream, which cannot be shown"


def _plain_fields(body: bytes, kind: str) -> Iterable[tuple[str, Json]]:
    with suppress(ValueError, RecursionError):  # pages send JSON under any type
        data = json.loads(body, parse_constant=str)
        json.dumps(data, ensure_ascii=False).encode()
        return data.items() if isinstance(data, dict) else [(BODY, data)]
    if kind.startswith("application/x-www-form-urlencoded"):
        return parse_qsl(body.decode(errors="replace"), keep_blank_values=True)
    return [(BODY, _text(body))]


def _text(content: bytes) -> str:
    more = f"… ({len(content):,} bytes in all)" * (len(content) > TEXT_LIMIT)
    return content[:TEXT_LIMIT].decode(errors="replace") + more
