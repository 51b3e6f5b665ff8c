"""Takes secrets, cookies, tokens and local paths out of whatever leaves the workspace."""

import json
import os
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote, unquote

from skilllab.core.demo import secret_mark
from skilllab.core.values import Json, scalars
from skilllab.runtime.inputs import environment_secrets
from skilllab.runtime.secrets import SECRET_NAME, SHORT, Mask, by_value
from skilllab.store import Workspace

TOKEN = secret_mark("token")
TOKEN_NAME = re.compile(
    r"token|secret|passw|api.?key|access.?key|signature|credential|cookie|authorization|jwt|csrf"
    r"|xsrf|saml|sess(ion)?.?(id|key)|(^|[_.-])(auth|sig|sid|pwd|pass|otp|session)$",
    re.IGNORECASE,
)
WEAK_NAME = re.compile(r"(^|[_.-])(key|code|state|ticket|nonce|hash|hmac|invite)$", re.IGNORECASE)
ID_NAME = re.compile(
    r"(id|sku|slug|ref|commit|sha|q|query|search|file|name|path)s?$", re.IGNORECASE
)
OPAQUE = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])(?=.*[a-zA-Z\d]{16})[\w.~+/=%-]{20,}")
OWN_WORDS = frozenset({"kind", "verb", "caller", "do", "function", "rule", "made_by"})
"""Keys whose values are the lab's own words."""

# These patterns also suit polars, which finds the few runs that need a closer look.
END = r"""\s"'`<>()«»\\"""
PARAMETER = r"(?:[?&#;]|%3[fF]|%26)(?:[\w.-]+(?:\[|%5[bB]))?(?P<name>[\w.-]+)(?:\]|%5[dD])?"
PARAMETER += rf"(?:=|%3[dD])(?P<value>[^?&#;{{{END}]+)"
LINK = r"/(?i:[a-z_-]*(?:reset|invit|token|magic|verif|confirm|activat|unsubscribe|auth|log-?in"
LINK += r"|sign-?in|session|share|hook)[a-z_-]*|hooks\.[a-z.]+/[a-z]+)/"
LINK += r"(?:[\w-]{1,12}/|\d+/){0,2}(?P<link>[\w.~-]{16,})"
USER = r"://(?P<user>[^/?#\s\"«]+)@"
BEARER = r"(?P<jwt>eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"
BEARER += r"|(?:Bearer|Authorization: Basic) (?P<bearer>[\w.~+/=-]{8,})"
KEYED = r'"[\w-]*(?i:token|secret|pass|key|sig|cred|cookie|auth|jwt|srf|saml|sess|sid|pwd|otp|code)'
KEYED += r'[\w-]*": ?"[^"]+"'
IN_TEXT = re.compile("|".join((PARAMETER, LINK, USER, BEARER)))
PART = rf"[^/,;:{END}]+"
SPACED = r"(?![^/\s]+\.\w+\s)[^/\s\"«][^/\n\"«:;<>]{0,80}[\w)\]]"
"""A folder's name with spaces or brackets, unlike the words between one path and the next."""
PATH = re.compile(
    rf"(?<![\w.:/%~-])(file://|~(?=/))?/{PART}(?:/(?:{PART}|{SPACED})(?=/{PART}))*/{PART}"
)
WINDOWS_PATH = re.compile(r"\b[A-Za-z]:\\(?:[^\\\n\"<>|:*?]+\\)+")


class Scrub:
    """Replaces a secret by a mark, and a path by its last part. `found` counts them by kind."""

    def __init__(self, names: Mapping[str, str], places: Iterable[Path] = ()) -> None:
        """`names` gives the name of each secret value, and `places` are local folders."""
        self.found: Counter[str] = Counter()
        self._names = dict(names)
        self._places = {str(place) for place in places if place.name}
        self._uploads: set[str] = set()
        self.mask = Mask(self._names)

    @classmethod
    def of(cls, workspace: Workspace, secrets: Mapping[str, str]) -> "Scrub":
        names = {value: "token" for name in workspace.logins for value in _held(workspace, name)}
        for name, value in os.environ.items():
            if re.search("(KEY|TOKEN|SECRET|PASSWORD)$", name) and len(value) >= 2 * SHORT:
                names[value] = "token"
        names |= by_value(environment_secrets()) | by_value(secrets)
        return cls(names, (workspace.path, Path.home(), Path(tempfile.gettempdir())))

    def learn(self, texts: Iterable[str], uploads: Iterable[str]) -> None:
        """A token in one address is a secret everywhere, and an uploaded file a local path."""
        self._uploads.update(path for path in uploads if "/" in path)
        matches = (found for text in texts for found in IN_TEXT.finditer(text))
        tokens = {unquote(match[group]) for match in matches if (group := _secret_group(match))}
        self._names = {token: "token" for token in tokens if _is_random(token)} | self._names
        self.mask = Mask(self._names)

    @property
    def literals(self) -> list[str]:
        """What gives away, in JSON text, a value that is known."""
        known = [value for value in (*self._names, *self._uploads) if value.strip()]
        forms = {form for value in known for form in (value, *value.split(), quote(value, ""))}
        words = (max(re.findall(r"[A-Za-z\d]+", value), key=len, default="") for value in known)
        return sorted({*forms, *(json.dumps(form)[1:-1] for form in forms), *filter(None, words)})

    @property
    def suspects(self) -> list[str]:
        """Patterns for the pieces of JSON text that `alters` must be asked about."""
        tops = {*os.listdir("/"), *(Path(place).parts[1] for place in self._places)}  # noqa: PTH208
        folders = "|".join(top for top in sorted(tops) if re.fullmatch(r"[\w-]+", top))
        path = rf"(?:file://|~)/[^{END}]+|/(?:{folders})/[^{END}]+|[A-Za-z]:\\\\[^\"]+"
        # With all of Unicode's letters, the search is twenty times slower.
        patterns = (PARAMETER, LINK, USER, BEARER, path, KEYED)
        return [pattern.replace(r"\w", "a-zA-Z0-9_") for pattern in patterns]

    def alters(self, piece: str) -> bool:
        """Whether a piece of JSON text holds something that must go."""
        counted = self.found.copy()
        key, _, value = piece.partition('":')
        text = piece.replace("\\\\", "\\")
        changes = (value and _is_keyed(key[1:], value.strip(' "'))) or self.text(text) != text
        self.found = counted
        return bool(changes)

    def __call__(self, data: Json, key: str = "") -> Json:
        if isinstance(data, str):
            if _is_keyed(key, data):
                self.found["tokens"] += 1
                return TOKEN
            return data if key in OWN_WORDS and data.isidentifier() else self.text(data)
        if isinstance(data, dict):
            return {k if k.isidentifier() else self.text(k): self(v, k) for k, v in data.items()}
        if isinstance(data, list | tuple):
            return [self(each) for each in data]
        return data

    def text(self, text: str) -> str:
        masked = self.mask(text)
        if masked != text:
            self.found["secrets"] += 1
        if not any(sign in masked for sign in "/\\=%.") and not re.search("Bearer|Basic", masked):
            return masked
        is_whole = masked.startswith("/") and "\n" not in masked and " " in masked
        if masked in self._uploads or (is_whole and _is_file(masked)):
            return self._last_part(masked)
        for upload in self._uploads:
            masked = masked.replace(upload, Path(upload).name)
        masked = WINDOWS_PATH.sub(lambda _: self._last_part(""), masked)
        return PATH.sub(self._path, IN_TEXT.sub(self._token, masked))

    def _token(self, match: re.Match[str]) -> str:
        if not (group := _secret_group(match)):
            if value := match["value"]:  # it may be an address with parameters of its own
                return match[0].removesuffix(value) + IN_TEXT.sub(self._token, value)
            return match[0]
        self.found["tokens"] += 1
        return "://" if group == "user" else match[0].removesuffix(match[group]) + TOKEN

    def _path(self, match: re.Match[str]) -> str:
        """A site's paths look the same as local ones, but their first two parts are not here."""
        path = match[0]
        is_local = match[1] or any(f"{path}/".startswith(f"{place}/") for place in self._places)
        if is_local or _exists("/".join(path.split("/")[:3])):
            return self._last_part(path)
        return path

    def _last_part(self, path: str) -> str:
        self.found["local paths"] += 1
        return "~" if path == str(Path.home()) else path.rpartition("/")[2]


def _secret_group(match: re.Match[str]) -> str | None:
    """Which part of a match of `IN_TEXT` is a credential, if any."""
    if name := match["name"]:
        value = match["value"]
        is_secret = (
            TOKEN_NAME.search(name)
            or (WEAK_NAME.search(name) and len(value) >= 12 and _is_random(value))
            or (OPAQUE.fullmatch(value) and not ID_NAME.search(name))
        )
        return "value" if is_secret else None
    if match["link"]:
        return "link" if _is_random(match["link"]) else None
    return match.lastgroup


def _is_random(value: str) -> bool:
    """Unlike a word, a date or a setting."""
    has_digit, has_letter = (re.search(kind, value) for kind in (r"\d", "[A-Za-z]"))
    return len(value) >= SHORT and bool((has_digit and has_letter) or len(value) >= 24)


def _is_keyed(key: str, value: str) -> bool:
    """Whether the name of a field says that its value is a credential."""
    if not key or value.startswith(("«", "{")):
        return False
    is_prose = " " in value and "=" not in value
    is_token = TOKEN_NAME.search(key) and len(value) >= SHORT and not is_prose
    return bool(is_token or SECRET_NAME.search(key))


def _held(workspace: Workspace, login: str) -> Iterator[str]:
    """The values in a saved login that could stand for its owner."""
    saved = workspace.logins.load(login)
    pairs = [(cookie["name"], cookie["value"]) for cookie in saved["cookies"].values()]
    for stored in saved["origins"].values():
        pairs += (pair for items in stored.values() for pair in items.items())
    for name, text in pairs:
        values = [text, unquote(text)]
        with suppress(ValueError, RecursionError):
            values += (each for each in scalars(json.loads(text)) if isinstance(each, str))
        for value in values:
            is_named = TOKEN_NAME.search(name) and len(value) >= SHORT
            if is_named or (_is_random(value) and not re.search(r"[\s@]|://", value)):
                yield value


@lru_cache(maxsize=4096)
def _exists(path: str) -> bool:
    return os.path.exists(path)  # noqa: PTH110  (it never raises)


def _is_file(path: str) -> bool:
    return os.path.isfile(path)  # noqa: PTH113
