"""Each kind of work on a page, with each fault in its middle."""

import os
import re
import signal
import time
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import psutil
from kernel import PATIENCE, arguments, check, eventually


class Work(NamedTuple):
    cell: str
    before: str = "None"
    stall: object = 13
    """The request in which it is caught. Without one, it is caught in the sealed Chromium."""
    after: str = "True"
    """Must be true afterwards, in the same kernel or in a new one."""
    kept: str = "True"
    """Must be true afterwards, unless the kernel was killed."""


OPEN = "page = lab.open(site)\n"
ENTER = "page.call('enter', {'amount': 13})"
ASKED = OPEN + "running = background(lab.run, agent(model), 'Enter amount %d', page=page)\n"
DISPATCH = "ends(lab.dispatch('enter', rows(11, 12, 13, 14, 15), concurrency=2%s).wait())"
STUDY = "ends(lab.experiment(task(site), {'a': 'enter'}, range(11, 16), concurrency=2%s).wait())"
SETTLED = "not any(lab.decisions.wait(id).is_open for id in set(lab.decisions.log['request']))"
PUBLISH = "lab.approve(lab.request_publish('enter')).status"
WORKS = {
    "opening": Work("lab.open(site)", stall="page"),
    "page": Work(ENTER, OPEN + "press(page, 'watch')"),
    "script": Work("page.evaluate(\"fetch('/').then(() => 1)\")", OPEN, "page"),
    "recording": Work(
        f"with page.record(name='new') as rec:\n page.call('enter', {{'amount': 12}}); {ENTER}",
        OPEN,
        kept="page.unsaved.steps[0].arguments == {'amount': 12}",
    ),
    "demonstration": Work(
        ENTER,
        OPEN + "press(page, 'start_recording', goal='By hand', inputs={}, secrets=[])\n"
        "page.call('enter', {'amount': 12})",
        kept="page.close(); lab.demos[-1].goal == 'By hand'",
    ),
    "run": Work(
        "lab.run('enter', {'amount': 13})", kept="lab.runs.runs[-1].inputs == {'amount': 13}"
    ),
    "run on a page": Work("lab.run('enter', {'amount': 13}, page=page)", OPEN),
    "dispatch": Work(DISPATCH % "", after=f"len({DISPATCH % ''}) == 5"),
    "experiment": Work(STUDY % "", after=f"len({STUDY % ''}) == 5"),
    "agent": Work(
        "lab.run(agent(model), 'Enter amount 13', page=page)", "page = lab.open(site, sandbox=True)"
    ),
    "verify": Work("(report := lab.verify('enter')).status, report.reason", stall="page"),
    "rehearsal": Work(
        ASKED % 77 + "notes_of_card(lab, page, running)",
        stall=None,
        after="page.close() if 'page' in dir() else 0; not lab.decisions.pending",
    ),
    "approval": Work(
        "lab.approve(request); lab.approve(lab.decisions.next()); running.result()",
        ASKED % 13 + "request = lab.decisions.next()",
        after=SETTLED,
    ),
    "publishing": Work(PUBLISH, stall="page", after=f"{SETTLED} and {PUBLISH} == 'done'"),
    "applet": Work(
        "page.call('applet_nap')",
        "page = lab.open('tally'); page.call('applet_add')",
        stall=None,
        after="lab.open('tally').call('applet_add') in (2, 3)",
    ),
    "composer": Work(
        "lab.composer.wait(lab.composer.dispatch(1))",
        "lab.composer.set(1, skill='enter', inputs={'amount': 13})",
        after="lab.composer.cancel(1); lab.composer[1].state != 'ready'",
    ),
    "console": Work("dispatch_by(call, lab)", "call = console_of(lab)", after=SETTLED),
    "MCP": Work("dispatch_by(call, lab)", "call = mcp_of(lab)", after=SETTLED),
}
DOWNLOAD = Work(
    "page.click('Download'); page.downloads",
    OPEN,
    "file",
    after="list(lab.workspace.downloads.iterdir()) or True",
)
ON_WORKERS = {
    f"{name} on Dask": Work(cell % ", client=client", "client = cluster()", after=work.after)
    for name, cell in {"dispatch": DISPATCH, "experiment": STUDY}.items()
    for work in [WORKS[name]]
}


def kill(processes):
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def browsers(scene, *words):
    return scene.kernel.processes("--remote-debugging-pipe", *words)


def sealed_renderers(scene):
    with suppress(psutil.Error):
        sealed = {p for each in browsers(scene, "--disable-quic") for p in each.children(True)}
        return [each for each in sealed if "--type=renderer" in arguments(each)]
    return []


def kill_browser(scene):
    """The main process of each Chromium, as the system does when memory runs out."""
    kill([each for each in browsers(scene) if "chrom" in arguments(each)[0]][::-1])


def kill_workers(scene):
    workers = scene.kernel.processes("--multiprocessing-fork")
    kill([each for each in workers if each.children()])


def signal_kernel(scene, number):
    scene.kernel.processes()
    os.killpg(scene.kernel.process.pid, number)


def take_server_away(scene):
    scene.ledger.is_down = True
    scene.ledger.release.set()


FAULTS = {
    "browser": kill_browser,
    "browser and its shell": lambda scene: kill(browsers(scene)),
    "renderer": lambda scene: kill(scene.kernel.processes("--type=renderer")),
    "sealed renderer": lambda scene: kill(sealed_renderers(scene)),
    "server": take_server_away,
    "interrupt": partial(signal_kernel, number=signal.SIGINT),
    "kernel": partial(signal_kernel, number=signal.SIGKILL),
    "worker": kill_workers,
}
CRASH = r"crashed|Chromium stopped|outcome_unknown|\['ok', 'ok', 'ok', 'ok', 'ok'\]"
NAMES = {fault: CRASH for fault in FAULTS if re.search("browser|renderer", fault)}
NAMES["worker"] = "outcome_unknown"
"""What the cell's outcome must say of each fault."""


def catch(scene, work):
    """Starts the work, and returns when it is in its middle."""
    check("Error" not in (said := scene.kernel.run(work.before)), said)
    scene.ledger.stall = work.stall
    scene.kernel.start(work.cell)
    if work.stall:
        check(scene.ledger.stalled.wait(PATIENCE), "the work never reached the site")
    else:
        eventually(lambda: sealed_renderers(scene), "a page in the sealed Chromium")
        time.sleep(0.8)


def midway(work, fault, scene):
    with scene.case():
        catch(scene, work)
        FAULTS[fault](scene)
        said = scene.kernel.finish()
        scene.ledger.is_down = False
        scene.ledger.release.set()
        check(re.search(NAMES.get(fault, ""), said), f"it does not name the cause: {said}")
        if fault == "kernel":
            scene.restart()
        else:
            scene.kernel.expect(work.kept)
        scene.kernel.expect(work.after)
        scene.check_written_once()
    return said


def without_a_browser(scene):
    """Work that needs none, once the browser and the context that it had ready are gone."""
    with scene.case():
        scene.kernel.run(f"{OPEN}lab.run('enter', {{'amount': 12}})")
        kill_browser(scene)
        scene.kernel.expect("lab.synthesize(['d902', 'd901'], 'new') in lab.skills")
        scene.kernel.expect("not lab.load(lab.export(lab.path / 'a')).added")
    return "unaffected"


def left_on_workers(scene):
    """As when the kernel is killed and the cluster is not its own."""
    with scene.case():
        scene.kernel.run("from skilllab.experiments import cluster as it; it.IDLE_SECONDS = 1")
        said = scene.kernel.run(f"client = cluster(); {DISPATCH % ', client=client'}")
        eventually(lambda: not browsers(scene), "the workers close their browsers")
        scene.kernel.expect("lab.dispatch('enter', rows(16), client=client).wait().runs[0].ok")
    return said


def cases():
    yield "synthesis, export and load / browser", without_a_browser
    for name, work in WORKS.items():
        for fault in ("browser", "renderer", "interrupt", "kernel"):
            yield f"{name} / {fault}", partial(midway, work, fault)
    for name in ("opening", "page", "run", "dispatch", "verify", "publishing"):
        yield f"{name} / server", partial(midway, WORKS[name], "server")
    yield "run / browser and its shell", partial(midway, WORKS["run"], "browser and its shell")
    yield "rehearsal / sealed renderer", partial(midway, WORKS["rehearsal"], "sealed renderer")
    for fault in ("browser", "server"):
        yield f"download / {fault}", partial(midway, DOWNLOAD, fault)
    for name, work in ON_WORKERS.items():
        yield f"{name} / worker", partial(midway, work, "worker")
    yield "dispatch on Dask / left idle", left_on_workers
