"""What a request looks like it does. Sites write by GET and read by POST, so words count too."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from skilllab.core.decision import Outgoing

READING_METHODS = ("GET", "HEAD", "OPTIONS")
MESSAGE = "SEND"
"""Stands for the method of a message down a socket."""
BODY = "(body)"
"""The field that holds a body which has no fields of its own."""
VERB_FIELDS = ("action", "op", "do", "cmd", "command", "method", "_method")
MESSAGE_FIELDS = ("type", "event", "msg")
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
READS = {
    *("get", "list", "search", "find", "read", "view", "show", "check", "lookup", "look"),
    *("query", "fetch", "describe", "filter", "sort", "browse", "count", "preview", "inspect"),
}
NOT_READING = {"out", "in", "off", "and"}
"""As in check_out and find_and_add."""
FORMS = {"add", "buy", "create", "insert", "pay", "reserve", "reset", "send", "submit", "update"}
"""Orders that also name the page on which one is given."""
ORDERS = FORMS | {
    *("approve", "cancel", "clear", "delete", "destroy", "like", "logout", "mark", "move"),
    *("remove", "rename", "save", "set", "toggle", "unsubscribe", "upvote", "vote", "write"),
}
LONGEST_NAME = 80
LONGEST_ORDER = 3
"""In words."""
FILE = re.compile(r"\.(html?|json|m?js|css|svg|png|jpe?g|txt|md|csv|xml|wasm)$")
GRAPHQL_QUERY = re.compile(r"\s*(query\b|\{)(?!.*\bmutation\b)", re.DOTALL)
KEEPALIVES = ("ping", "pong", "heartbeat")


def may_write(request: Outgoing, *, is_page: bool) -> bool:
    """By its method, or else because its address gives an order. `is_page` marks a navigation."""
    if request.method == MESSAGE:
        return not _is_keepalive(request)
    if request.method != "GET":
        return request.method not in READING_METHODS
    if _is_file(request):
        return False
    names_a_thing = request.fields or request.url.rstrip("/").rpartition("/")[2].isdigit()
    orders = ORDERS - FORMS if is_page and not names_a_thing else ORDERS
    return not orders.isdisjoint(_verbs(request))


def only_asks(request: Outgoing) -> bool:
    """Whether it is named as a look-up, or is a GraphQL query."""
    if request.method not in ("GET", "POST", MESSAGE):
        return False
    if GRAPHQL_QUERY.match(str(request.fields.get("query"))):
        return True
    return ORDERS.isdisjoint(_verbs(request)) and any(map(is_named_as_read, _names(request)))


def is_named_as_read(name: str) -> bool:
    words = _words(name)
    return bool(words) and words[0] in READS and NOT_READING.isdisjoint(words[1:2])


def is_doubtful(request: Outgoing, *, is_page: bool) -> bool:
    """Of a GET that gives no order: whether nothing shows that it only read."""
    return not (_is_file(request) or only_asks(request) or (is_page and not request.fields))


def _is_keepalive(message: Outgoing) -> bool:
    """Phoenix sends its own in a list, and Socket.IO's are 2 and 3."""
    body = message.fields.get(BODY)
    if isinstance(body, list):
        return "heartbeat" in body
    kinds = (body, *map(message.fields.get, MESSAGE_FIELDS))
    return body in (2, 3) or any(str(kind).lower() in KEEPALIVES for kind in kinds)


def _is_file(request: Outgoing) -> bool:
    is_plain = request.fields.keys() <= {"v", "t", "_"}  # these only get past a cache
    return is_plain and bool(FILE.search(request.url))


def _names(request: Outgoing) -> list[str]:
    """The parts of its path, and any field that names an operation."""
    fields = request.fields
    verbs = [fields.get(name) for name in VERB_FIELDS]
    if request.method == MESSAGE:
        verbs += map(fields.get, MESSAGE_FIELDS)
        verbs.append(str(fields.get(BODY, "")).partition(",")[0])  # as in 42["search", ...]
    names = (*urlsplit(request.url).path.split("/"), *verbs)
    return [name[:LONGEST_NAME] for name in names if isinstance(name, str)]


def _verbs(request: Outgoing) -> Iterator[str]:
    """`add-to-cart` and `cartAdd` have one. `tea-set` and `save-money-on-tea` are titles."""
    for name in _names(request):
        words = _words(name)
        if "-" not in name:
            yield from words
        elif len(words) <= LONGEST_ORDER:
            yield from words[:1]


def _words(name: str) -> list[str]:
    return [word.lower() for word in WORD.findall(name)]
