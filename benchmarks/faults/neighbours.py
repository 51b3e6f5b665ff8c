"""Two kernels that run the same cell on one workspace at the same time."""

from kernel import Kernel, check
from midway import OPEN, PUBLISH
from saves import SAVES

ADDS = "page = lab.open('tally'); adds(page, 20)"
CELLS = {
    "record": (OPEN + SAVES["demonstration"].cell, "len(lab.demos.versions('new')) == 2"),
    "synthesize": (SAVES["skill"].cell, "len(lab.skills.versions('enter')) == 2"),
    "dispatch": (SAVES["dispatch"].cell, "len(lab.runs) == 6"),
    "experiment": (SAVES["experiment"].cell, "len(lab.runs) == 6"),
    "publish": (PUBLISH, "len(lab.publication('enter').versions) == 1"),
    "applet": (ADDS, "lab.applet_state('tally')['count'] == sum(map(int, said))"),
    "export a zip": SAVES["zip"][:2],
    "export a folder": SAVES["folder"][:2],
    "load": (SAVES["load"].before + SAVES["load"].cell, SAVES["load"].saved),
}


def together(scene):
    """One case for all, since a kernel takes long to start."""
    neighbour = Kernel()
    try:
        return "".join(
            f"\n          {name}: {_both(scene, neighbour, *cell)}" for name, cell in CELLS.items()
        )
    finally:
        neighbour.end()


def _both(scene, neighbour, cell, outcome):
    with scene.case():
        kernels = scene.kernel, scene.open(neighbour)
        for kernel in kernels:
            kernel.start(cell)
        said = [kernel.finish() for kernel in kernels]
        check(not all("Error" in each for each in said), f"neither could do it: {said}")
        for kernel in kernels:
            kernel.expect(f"said = {said}\n{outcome}")
        if "wait()" in cell:
            scene.check_written_once()
        neighbour.run("lab.close(); closing.close()")
        neighbour.check_tidy()
    return " and ".join(each[:100] for each in said)


def cases():
    yield "two kernels", together
