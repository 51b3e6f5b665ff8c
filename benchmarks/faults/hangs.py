"""Tools, pages and browsers that stop answering, and pages and labs that close under their work."""

import re
from functools import partial

from kernel import check
from midway import OPEN, WORKS, Work, browsers, catch

RUN = "lab.run('enter', {'amount': %d}, timeout=3%s)"
BY_HAND = WORKS["demonstration"].before + "\n"
HUNG = {
    "call / tool hangs": Work("page.call('enter', {'amount': 13}, timeout=1)", OPEN),
    "run / tool hangs": Work(RUN % (13, "")),
    "run / busy loop": Work(RUN % (66, "")),
    "run on a page / busy loop": Work(RUN % (66, ", page=page"), OPEN),
    "dispatch / busy loop": Work("ends(lab.dispatch('enter', rows(66, 12), timeout=3).wait())"),
    "recording / busy loop": Work(
        "with page.record():\n page.call('enter', {'amount': 12}); page.click('Hang', timeout=1)",
        OPEN,
        kept="len(page.unsaved.steps) == 1",
    ),
    "demonstration / busy loop": Work(
        "page.click('Hang', timeout=1)", BY_HAND, kept=WORKS["demonstration"].kept
    ),
}
CLOSED = {
    "run / page closed": Work(
        "background(lambda: lab.run('enter', {'amount': 13}, page=page))", OPEN, after="page"
    ),
    "script / page closed": Work(
        "background(page.evaluate, \"fetch('/').then(() => 1)\")", OPEN, "page", "page"
    ),
    "run / lab closed": Work("background(lab.run, 'enter', {'amount': 13})", after="lab"),
    "dispatch / lab closed": Work(
        "background(lab.dispatch('enter', rows(13, 14), concurrency=1).wait)", after="lab"
    ),
}


def hung(work, scene):
    with scene.case():
        scene.ledger.stall = 13
        scene.kernel.run(work.before)
        said = scene.kernel.run(work.cell)
        check(re.search("timeout|within|more than", said), f"it does not name the cause: {said}")
        scene.kernel.expect(work.kept)
    return said


def closed(work, scene):
    with scene.case():
        catch(scene, work._replace(cell=f"running = {work.cell}"))
        scene.kernel.finish()
        said = scene.kernel.run(f"{work.after}.close(); running.result()")
        check(re.search("closed|may have written", said), f"it does not name the cause: {said}")
        scene.open(scene.kernel)
        scene.check_written_once()
    return said


def frozen(cell, scene):
    with scene.case():
        scene.kernel.run(f"{OPEN}protocol.PATIENCE_SECONDS, usual = 2, protocol.PATIENCE_SECONDS")
        for process in browsers(scene):
            process.suspend()
        said = scene.kernel.run(cell)
        check("Error" not in said, said)
        scene.open(scene.kernel).run("protocol.PATIENCE_SECONDS = usual")
    return said


def shut_down(scene):
    """As when a notebook's kernel is restarted."""
    with scene.case():
        scene.kernel.run(BY_HAND)
        catch(scene, WORKS["dispatch"]._replace(cell="lab.dispatch('enter', rows(13, 14))"))
        scene.kernel.finish()
        scene.kernel.processes()
        scene.kernel.process.stdin.close()
        said = scene.kernel.finish()
        scene.restart()
        scene.kernel.expect("lab.demos[-1].goal == 'By hand'")
        scene.kernel.run("lab.dispatch('enter', rows(13, 14)).wait()")
        scene.check_written_once()
    return said


def cases():
    yield from ((name, partial(hung, work)) for name, work in HUNG.items())
    yield from ((name, partial(closed, work)) for name, work in CLOSED.items())
    yield "opening / browser frozen", partial(frozen, "lab.open(site)")
    yield "closing / browser frozen", partial(frozen, "lab.close()")
    yield "demonstration and dispatch / shutdown", shut_down
