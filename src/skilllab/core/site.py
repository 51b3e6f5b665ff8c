"""Sites, and where on one a demonstration or a run begins."""

from typing import Any, ClassVar, Self
from urllib.parse import urlsplit

from skilllab.core.errors import UsageError, require
from skilllab.core.values import Json, Value

DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def origin_of(url: str) -> str:
    """The scheme, host and port of an address, as a browser writes them."""
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2].lower()
    return f"{parts.scheme}://{host.removesuffix(DEFAULT_PORTS.get(parts.scheme, ''))}"


def path_of(url: str) -> str:
    """All of an address that follows its origin."""
    return urlsplit(url)._replace(scheme="", netloc="").geturl() or "/"


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    return host in ("localhost", "::1") or host.startswith("127.") or host.endswith(".localhost")


def full_url(address: str) -> str:
    """An address as people type it, with its scheme filled in."""
    address = address.strip()
    if "://" in address or address.startswith(("about:", "data:")):
        return address
    return f"{'http' if is_loopback(f'//{address}') else 'https'}://{address}"


class Site(Value):
    """A web application. Skills keep its name, which is resolved to an address at run time."""

    url: str
    name: str
    sandbox: bool = False
    """Each fresh context is a disposable instance, so writes to it harm nothing."""
    init_script: str | None = None
    """JavaScript that runs before the site's own, in every document. It can add tools."""
    origins: tuple[str, ...] = ()
    """Other origins that skills may visit, such as a sign-on provider."""

    contained: ClassVar[bool] = False
    """Its pages can reach nothing but its own origin."""

    def __init__(self, url: str, name: str | None = None, **options: Any) -> None:
        require("A site's url", url, str, "text")
        url = full_url(url)
        if url.startswith("http") and not urlsplit(url).netloc:
            raise UsageError(f"{url!r} has no host. Give an address such as https://example.com/.")
        super().__init__(**options | {"url": url, "name": name or origin_of(url)})

    @property
    def origin(self) -> str:
        return origin_of(self.url)

    def disposable(self) -> Self | None:
        """This site as a sandbox, if it offers one."""
        return self if self.sandbox else None


class Start(Value):
    """How a demonstration began."""

    site: str
    origin: str
    """Where the site was then. A run uses where it is now."""
    path: str = "/"
    seed: int | None = None
    state: Json = None
    """The site's own state, if it opts in."""
    login: str | None = None
