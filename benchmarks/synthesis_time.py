"""How long synthesis takes: `python benchmarks/synthesis_time.py`.

Five demonstrations of each task are synthesized at two sizes. The tool tasks are made up here. The
UI tasks are recorded first, on pages served from loopback. The time is that of the processor.
"""

import random
import sys
import tempfile
import time
from pathlib import Path

from starlette.staticfiles import StaticFiles

import skilllab as sl
from skilllab.core.demo import Demo
from skilllab.core.site import Start
from skilllab.core.tool import Call
from skilllab.runtime.background import wait
from skilllab.sites.server import Server
from skilllab.synthesis import synthesize

DEMOS = 5
SIZES = {"20 steps, 20 records": (20, 20), "200 steps": (200, 20), "200 records": (20, 200)}


def records(chance, count):
    return [
        {
            "id": f"r{chance.getrandbits(32):x}",
            "name": f"Item {chance.getrandbits(24):x}",
            "price": chance.randint(100, 99999) / 100,
            "seats": chance.randint(1, 9),
            "active": chance.random() < 0.7,
        }
        for _ in range(count)
    ]


def call(tool, result, **arguments):
    return Call(tool=tool, arguments=arguments, result=result)


def straight_line(chance, steps, size):
    """Every tool is another, and each second call takes the cheapest record that is big enough."""
    inputs, calls = {"town": f"Town {chance.getrandbits(24):x}", "seats": chance.randint(3, 6)}, []
    for at in range(steps // 2):
        found = records(chance, size)
        found[0]["seats"] = 9
        best = min((r for r in found if r["seats"] >= inputs["seats"]), key=lambda r: r["price"])
        calls.append(call(f"search_{at}", {"items": found}, town=inputs["town"]))
        calls.append(call(f"book_{at}", {"ok": True}, id=best["id"], note=f"In {inputs['town']}"))
    return inputs, calls


def loop_with_branch(chance, steps, size):
    """For each line: check it, find a substitute among the records if need be, and reserve."""
    lines = records(chance, round(steps / 2.3) + chance.randint(-1, 1))
    inputs = {"order": f"o{chance.getrandbits(24):x}"}
    calls = [call("get_order", {"lines": lines}, **inputs)]
    for line in lines:
        calls.append(
            call("check", {"in_stock": (in_stock := chance.random() < 0.7)}, id=line["id"])
        )
        if not in_stock:
            calls.append(call("find_others", others := records(chance, size), id=line["id"]))
            line = min(others, key=lambda record: record["price"])
        calls.append(call("reserve", {"ok": True}, id=line["id"]))
    return inputs, calls


def made_up(task, steps, size):
    start = Start(site="made-up", origin="http://localhost")
    for seed in range(DEMOS):
        inputs, calls = task(random.Random(seed), steps, size)
        yield Demo(id=str(seed), name=str(seed), inputs=inputs, start=start, steps=calls)


def long_form(chance, steps, size):
    """A row is chosen by name, and then many fields are filled."""
    found, fields = records(chance, size), range(steps - 2)
    inputs = {"item": chance.choice(found)["name"]}
    inputs |= {f"field_{at}": f"{chance.getrandbits(32):x}" for at in fields}
    boxes = "".join(f"<p><label>Field {at} <input></label>" for at in fields)

    def show(page):
        page.click("Take", within=inputs["item"])
        for at in fields:
            page.fill(f"Field {at}", inputs[f"field_{at}"])
        page.click("Save")

    return f"{table(found)}{boxes}<button onclick=say('Saved')>Save</button>", inputs, show


def each_row(chance, steps, size):
    """A button is pressed in every row whose price is above an input."""
    found = records(chance, steps + size)
    limit = sorted(r["price"] for r in found)[-steps - chance.randint(0, 2)] - 0.001

    def show(page):
        for record in found:
            if record["price"] > limit:
                page.click("Take", within=record["name"])

    return table(found), {"limit": limit}, show


def table(found):
    rows = "".join(
        f"<tr><td>{r['name']}<td>${r['price']:.2f}<td>{r['seats']}"
        f"<td><button onclick=\"say('Took {r['name']}')\">Take</button>"
        for r in found
    )
    say = "<script>const say = text => { note.textContent = text; }</script>"
    return (
        f"{say}<p id=note role=status></p><table><tr><th>Name<th>Price<th>Seats<th>{rows}</table>"
    )


def recorded(lab, folder, url, task, steps, size):
    for seed in range(DEMOS):
        html, inputs, show = task(random.Random(seed), steps, size)
        (folder / "index.html").write_text(f"<!doctype html>{html}")
        with lab.open(url) as page:
            with page.record(inputs=inputs) as recording:
                show(page)
            yield recording.demo


def report(task, size, demos):
    demos = list(demos)
    began = time.thread_time()
    skill = synthesize(demos, "timed")
    seconds = time.thread_time() - began
    print(f"| {task.__name__} | {size} | {seconds:.2f} | {len(skill.lines)} |", flush=True)


def main():
    print("| Task | Size | Seconds | Lines in the program |\n|---|---|---|---|")
    for task in (straight_line, loop_with_branch):
        for name, size in SIZES.items():
            report(task, name, made_up(task, *size))
    if "--tools" in sys.argv:
        return
    with tempfile.TemporaryDirectory() as temporary, sl.Lab(Path(temporary, "lab")) as lab:
        server = wait(Server.start(StaticFiles(directory=temporary, html=True)))
        for task in (long_form, each_row):
            for name, size in SIZES.items():
                report(task, name, recorded(lab, Path(temporary), server.url, task, *size))


if __name__ == "__main__":
    main()
