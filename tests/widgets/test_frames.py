import asyncio

from hypothesis import given, settings
from hypothesis import strategies as st

from skilllab.runtime.background import wait
from skilllab.widgets import frames


class Ends:
    """Both ends of a feed: what was sent, and whether the stream is on."""

    def __init__(self):
        self.sent = []
        self.streaming = asyncio.Queue()
        self.feed = frames.FrameFeed(lambda *frame: self.sent.append(frame), self.streaming.put)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.booleans(), max_size=40))
def test_a_slow_view_is_never_far_behind_and_ends_on_the_newest_frame(turns):
    async def play():
        ends, painted, newest = Ends(), 0, None
        await ends.feed.watch()
        for at, is_new_frame in enumerate([True, *turns]):
            if is_new_frame:
                ends.feed.put(newest := b"frame %d" % at)
            elif painted < len(ends.sent):
                await ends.feed.painted(painted := painted + 1)
            assert len(ends.sent) - painted <= frames.IN_FLIGHT
        await ends.feed.painted(len(ends.sent))
        assert ends.sent[-1][1] == newest

    wait(play())


def test_the_stream_stops_while_nobody_looks_and_resumes_with_the_newest_frame(monkeypatch):
    monkeypatch.setattr(frames, "PATIENCE", 0)

    async def play():
        ends = Ends()
        await ends.feed.watch()
        assert await ends.streaming.get() is True
        for jpeg in (b"a", b"a", b"a", b"d"):
            ends.feed.put(jpeg)
        assert await ends.streaming.get() is False
        await ends.feed.wake()
        assert await ends.streaming.get() is True
        assert ends.sent == [(1, b"a"), (2, b"a"), (3, b"d")]

    wait(play())
