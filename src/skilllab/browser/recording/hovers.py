"""Which of the things that the pointer passed over revealed the next target."""

from dataclasses import dataclass

from skilllab.core.screen import Snapshot

MOST_SIGHTS = 50


@dataclass(frozen=True)
class Sight:
    page: Snapshot
    passed: tuple[int, ...] = ()
    """What the pointer has been over since the page came to rest, latest last."""


class Trail:
    """Begins once the page has settled, so that what came late is not put down to a hover."""

    def __init__(self, at_rest: Snapshot) -> None:
        self._sights = [Sight(at_rest)]
        self._passed: list[int] = []

    def over(self, ref: int) -> None:
        self._passed = [*self._passed[-MOST_SIGHTS:], ref]

    def see(self, page: Snapshot) -> None:
        self._sights = [*self._sights[-MOST_SIGHTS:], Sight(page, tuple(self._passed))]

    def leading_to(self, target: int, page: Snapshot) -> list[tuple[int, Snapshot]]:
        """The hovers needed before acting on a target, in order, each with the page before it."""
        sights = [*self._sights, Sight(page, tuple(self._passed))]
        hovers: list[tuple[int, Snapshot]] = []
        while without := [at for at, sight in enumerate(sights) if not sight.page.has(target)]:
            if without[-1] + 1 == len(sights):
                break
            before, after = sights[without[-1]].page, sights[without[-1] + 1]
            causes = [ref for ref in after.passed if before.has(ref) and before.node(ref).depth]
            if not causes:
                break
            target, sights = causes[-1], sights[: without[-1] + 1]
            hovers.insert(0, (target, before))
        return hovers
