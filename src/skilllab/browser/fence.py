"""Keeps a context's tabs from navigating to addresses that are not allowed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from skilllab.browser.context import Context
from skilllab.browser.protocol import Channel, Message
from skilllab.browser.tab import Tab


@contextmanager
def fenced(context: Context, allows: Callable[[str], bool]) -> Iterator[None]:
    """Each navigation of a tab, redirects included, is put to `allows` before it is sent."""
    undo: list[Callable[[], object]] = []

    def guard(tab: Tab, channel: Channel) -> None:
        def decide(event: Message) -> None:
            request = event["requestId"]
            if event["frameId"] != tab.id or allows(event["request"]["url"]):
                channel.send("Fetch.continueRequest", requestId=request)
            else:
                channel.send("Fetch.failRequest", requestId=request, errorReason="Aborted")

        if channel is tab.channel:
            undo.append(channel.on("Fetch.requestPaused", decide))
            undo.append(lambda: channel.send("Fetch.disable"))
            channel.send("Fetch.enable", patterns=[{"resourceType": "Document"}])

    for tab in context.tabs:
        guard(tab, tab.channel)
    undo.append(context.joined.connect(guard))
    try:
        yield
    finally:
        for step in undo:
            step()
