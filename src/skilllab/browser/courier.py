"""Makes a request on behalf of a page that has no network of its own."""

from base64 import b64encode
from collections.abc import Iterable
from typing import TYPE_CHECKING

from skilllab.browser.outgoing import body_of
from skilllab.browser.protocol import Message
from skilllab.core.site import is_loopback

if TYPE_CHECKING:
    import httpx2

SECONDS = 30
OF_THE_CONNECTION = {"content-encoding", "content-length", "transfer-encoding", "connection"}


class Courier:
    """It keeps no cookies and follows no redirects: both are the browser's business."""

    def __init__(self) -> None:
        self._clients: dict[bool, httpx2.AsyncClient] = {}

    async def carry(self, request: Message) -> Message | None:
        """The response, or None if none came."""
        import httpx2

        url = request["url"]
        if (is_local := is_loopback(url)) not in self._clients:
            self._clients[is_local] = httpx2.AsyncClient(trust_env=not is_local)
        try:
            response = await self._clients[is_local].send(
                httpx2.Request(
                    request["method"],
                    url,
                    headers=[(k.encode(), v.encode()) for k, v in request["headers"].items()],
                    content=body_of(request),
                    extensions={"timeout": httpx2.Timeout(SECONDS).as_dict()},
                )
            )
        except (httpx2.HTTPError, httpx2.InvalidURL):
            return None
        return fulfilment(response.status_code, response.headers.multi_items(), response.content)

    async def close(self) -> None:
        while self._clients:
            await self._clients.popitem()[1].aclose()


def fulfilment(status: int, headers: Iterable[tuple[str, str]], body: bytes) -> Message:
    """A response as `Fetch.fulfillRequest` takes it."""
    return {
        "responseCode": status,
        "responsePhrase": "OK",  # Chromium refuses a status that it does not know without one
        "responseHeaders": [
            {"name": name, "value": value}
            for name, value in headers
            if name.lower() not in OF_THE_CONNECTION
        ],
        "body": b64encode(body).decode(),
    }
