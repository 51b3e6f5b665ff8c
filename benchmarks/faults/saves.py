"""Each kind of save, on a disk that is full or read-only, or with the kernel killed or interrupted.

The disk is a small tmpfs that only this script's processes can see.
"""

import os
import shutil
import subprocess
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from typing import NamedTuple

from kernel import check, eventually
from midway import DISPATCH, DOWNLOAD, OPEN, PUBLISH, SETTLED, STUDY, WORKS, catch


class Save(NamedTuple):
    cell: str
    saved: str
    """True once the cell has been run again with nothing in its way."""
    before: str = "None"
    kept: str = "True"
    """True after the disk has refused it."""


RECORD = "with page.record(name='new') as rec: page.call('enter', {'amount': 12})"
OTHER = "other = sl.Lab(lab.path.with_name('other')); closing.enter_context(other)\n"
SAVES = {
    "demonstration": Save(RECORD, "lab.demos['new'].scenes != ()", OPEN, "bool(page.unsaved)"),
    "skill": Save(
        "lab.synthesize(['d902', 'd901'], 'enter')", "len(lab.skills.versions('enter')) > 1"
    ),
    "login": Save("page.save_login('me')", "bool(lab.open(site, login='me'))", OPEN),
    "run": Save("lab.run('enter', {'amount': 20})", "len(lab.runs) > 1"),
    "dispatch": Save(DISPATCH % "", "len(lab.runs) == 6"),
    "experiment": Save(STUDY % "", "len(lab.results('enter')) == 5"),
    "report": Save("lab.verify('tally').status", "lab.verify('tally').ok"),
    "publication": Save(PUBLISH, f"len(lab.published) == 1 and {SETTLED}"),
    "applet": Save("lab.revise_applet('tally', css='p {}')", "lab.applets[0].css == 'p {}'"),
    "applet's state": Save(
        "page.call('applet_add')",
        "page.call('applet_add') == lab.applet_state('tally')['count']",
        "page = lab.open('tally')",
    ),
    "zip": Save(
        "lab.export(f'{lab.path}/a.zip').path.name", "not lab.load(f'{lab.path}/a.zip').added"
    ),
    "folder": Save("lab.export(lab.path / 'a').path.name", "not lab.load(lab.path / 'a').added"),
    "load": Save(
        "other.load(dataset).added",
        "stored(other) == stored(lab)",
        OTHER,
        "not stored(other)",
    ),
}
OF_FILES = ("demonstration", "skill", "publication", "applet", "zip", "folder", "load")
PAGE_BYTES = 4096


@contextmanager
def mounted(folder, *how):
    subprocess.run(["mount", *how, folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def small_disk(folder):
    folder.mkdir()
    return mounted(folder, "-t", "tmpfs", "-o", "size=8m", "tmpfs")


@contextmanager
def full(scene, room):
    filler = scene.disk / "filler"
    with suppress(OSError), filler.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(2**20))
    os.truncate(filler, filler.stat().st_size - room)
    try:
        yield
    finally:
        filler.unlink()


def prepare(scene, save):
    check("Error" not in (said := scene.kernel.run(save.before)), said)


def recover(scene, save):
    scene.kernel.run("stored(lab)")
    check("Error" not in (said := scene.kernel.run(save.cell)), f"again, it gave {said}")
    scene.kernel.expect(save.saved)
    check(max(scene.ledger.entries[amount] for amount in (11, 13, 14, 15)) < 2, "it wrote twice")


def refused(scene, save, fault):
    """What the cell gave, and whether it had to do without the disk."""
    with scene.case():
        prepare(scene, save)
        with fault:
            said = scene.kernel.run(save.cell)
            said += scene.kernel.warnings()
        if is_refused := "Cannot use" in said:
            scene.kernel.expect(save.kept)
        check(is_refused or "Error" not in said, f"it does not name the cause: {said}")
        recover(scene, save)
    return said, is_refused


def on_full_disk(save, scene):
    """With more room each time, so that the disk fills at different points."""
    first, is_refused = refused(scene, save, full(scene, 0))
    for pages in (4**power for power in count(1)):
        if not is_refused:
            return first
        _, is_refused = refused(scene, save, full(scene, pages * PAGE_BYTES))
    return first


def on_read_only(save, scene):
    return refused(scene, save, mounted(scene.disk, "--bind", "-o", "ro", scene.disk))[0]


def between_files(save, signal, scene):
    """The signal comes as the first file is to be moved into place, then the second, and so on."""
    for moved in count():
        with scene.case():
            prepare(scene, save)
            scene.kernel.run(f"countdown[:] = [{signal!r}, *[None] * {moved}]")
            said = scene.kernel.run(save.cell)
            if scene.kernel.alive:
                scene.kernel.run("countdown.clear()")
                scene.kernel.expect(SETTLED)
                if save is SAVES["load"] and said.startswith("KeyboardInterrupt"):
                    scene.kernel.expect(save.kept)
            else:
                scene.restart()
                prepare(scene, save)
            if save is SAVES["load"]:
                scene.kernel.expect("not other.skills or len(other.demos) == 2")
            recover(scene, save)
        if not said.startswith(("the kernel has ended", "KeyboardInterrupt")):
            return f"at each of {moved} files"
    return None


def without_temporary_room(scene):
    """Chromium's profile is on the disk that is full."""
    with scene.case():
        scene.kernel.run(
            f"import tempfile; usual, tempfile.tempdir = tempfile.gettempdir(), '{scene.disk}'"
        )
        with full(scene, 0):
            said = scene.kernel.run("lab.run(lab.skills['enter'], {'amount': 12})")
        scene.kernel.run("tempfile.tempdir = usual")
    return said


def download_on_full_disk(scene):
    with scene.case():
        scene.kernel.run(OPEN)
        with full(scene, PAGE_BYTES):
            said = scene.kernel.run(DOWNLOAD.cell) + scene.kernel.warnings()
        check("file.bin" in said and "room" in said, f"it does not name the cause: {said}")
        scene.kernel.expect(DOWNLOAD.after)
    return said


def approval_on_full_disk(scene):
    """The write that waits is not made unless its approval is on record."""
    with scene.case():
        scene.kernel.run(WORKS["approval"].before)
        with full(scene, 0):
            said = scene.kernel.run("lab.approve(request)")
        check("Cannot use" in said and not scene.ledger.entries, f"it went on: {said}")
        scene.kernel.expect(f"{WORKS['approval'].cell}.ok")
        scene.check_written_once()
    return said


def deleted_while_idle(scene):
    with scene.case(keeps=False):
        scene.kernel.run(f"{OPEN}skill = lab.skills['enter']; lab.decisions.pending")
        shutil.rmtree(scene.path)
        said = scene.kernel.run("lab.skills['enter']")
        scene.kernel.run(f"{RECORD}\nrun = lab.run(skill, {{'amount': 20}})")
        scene.open(scene.kernel).expect("stored(lab) == {'new', run.id}")
    return said


def deleted_under_a_job(scene):
    with scene.case(keeps=False):
        catch(scene, WORKS["dispatch"])
        eventually(lambda: len(scene.ledger.entries) == 5, "the other rows")
        scene.path.rename(gone := scene.disk / "gone")
        shutil.rmtree(gone)
        scene.ledger.release.set()
        check("deleted" in (said := scene.kernel.finish()), f"it does not say so: {said}")
        scene.check_written_once()
    return said


def cases():
    for name, save in SAVES.items():
        yield f"saving {name} / full disk", partial(on_full_disk, save)
        yield f"saving {name} / read-only", partial(on_read_only, save)
    for name in OF_FILES:
        for fault, signal in {"kernel": "SIGKILL", "interrupt": "SIGINT"}.items():
            yield f"saving {name} / {fault}", partial(between_files, SAVES[name], signal)
    yield "starting / full disk", without_temporary_room
    yield "download / full disk", download_on_full_disk
    yield "approval / full disk", approval_on_full_disk
    yield "workspace / deleted", deleted_while_idle
    yield "dispatch / workspace deleted", deleted_under_a_job
