from types import SimpleNamespace

from skilllab.serve import wire


def test_a_look_is_repeated_only_after_a_rest_in_step_with_its_cost(monkeypatch):
    clock = SimpleNamespace(now=0, spent=0)
    clock.monotonic, clock.thread_time = lambda: clock.now, lambda: clock.spent
    monkeypatch.setattr(wire, "time", clock)

    def look():
        clock.spent += 2
        return clock.now

    spared, seen = wire.sparing(look), []
    for clock.now in (0, 2 * wire.REST - 1, 2 * wire.REST):
        seen.append(spared())
    assert seen == [0, 0, 2 * wire.REST]
