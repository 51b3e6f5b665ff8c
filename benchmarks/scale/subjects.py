"""What is made large. Each function gets the interfaces, and 1 or 10 for the size."""

import csv
import itertools
import random
import subprocess
import sys
import time
import uuid

from interfaces import dispatched
from providers import StandIn, call, finish
from servers import Server

import skilllab as sl
from skilllab.core.decision import Request
from skilllab.core.skill import Goal
from skilllab.runtime.background import wait
from skilllab.sharing.contents import Contents, Kit
from skilllab.sharing.intake import Intake
from skilllab.store.run_rows import pack

ROUTES = ("north", "coast", "valley")
WEST = {"route": "west"}
IN_LAB = ("-w", "lab")
CARD = ".sl-card"
PARCELS_IN_A_MEGABYTE = 4100


def tools(through, times):
    """30 and 300 tools on a page"""
    site = through.site(tools=30 * times - 2, parcels=5)
    through.lab.open(site).close()
    page = through.python("open the page", lambda: through.lab.open(site))
    listed = through.python("list", lambda: page.tools)
    assert len(listed) == 30 * times
    through.shown("show the list", listed)
    van, some = {"reference": "VN-12"}, [t for t in listed if "parcel" not in t.name][:20]
    through.python("call 20 of them", lambda: [page.call(t.name, van) for t in some])
    through.python("reload", lambda: (page.reload(), page.tools))
    demos = through.python("record three", lambda: load_heaviest(through.lab, site))
    learn_and_run(through, demos)

    def start(routes):
        through.callback((server := Server(routes)).close)
        return server

    script = [*[call("get_van", **van)] * 9, finish()]
    agent = sl.Agent(StandIn(start, "openai", script).model)
    run = through.python("ten turns of an agent", lambda: through.lab.run(agent, "Look", page=page))
    assert run.ok, run.error
    through.widget(
        "show the page",
        f"page = lab.open({site.url!r}); page",
        ".sl-item[value=get_van]",
        [
            (
                "search",
                lambda it: it.get_by_label("Search tools").fill("van"),
                ".sl-count:text('of')",
            )
        ],
    )


def results(through, times):
    """results of 0.5 and 5 MB"""
    site = through.site(parcels=PARCELS_IN_A_MEGABYTE * times // 2)
    with through.lab.open(site) as page:
        through.python("call", lambda: page.call("list_parcels", WEST))
        through.shown("show the call", page.calls[-1])
        through.lab.secrets["password"] = "tin-lantern-41"
        through.python("call, with a secret to mask", lambda: page.call("list_parcels", WEST))
    demos = through.python("record three", lambda: load_heaviest(through.lab, site))
    through.python("read one", lambda: through.lab.demos[-1])
    through.shown("show one", demos[0])
    run = learn_and_run(through, demos)
    through.python("read the run", lambda: through.lab.runs.runs[-1])
    share(through)

    def press_call(output):
        output.locator(".sl-item[value=list_parcels]").click()
        output.get_by_label("route").fill("west")
        output.get_by_role("button", name="Call", exact=True).click()

    through.widget(
        "show the inspector",
        f"page = lab.open({site.url!r}); page.inspector",
        ".sl-item",
        [("call", press_call, ".sl-detail .sl-outcome")],
    )
    run_elsewhere(through, run, WEST)


def steps(through, times):
    """demonstrations of 20 and 200 actions"""
    site = through.site(fields=19 * times)

    def audit(inspector):
        inputs = {"inspector": inspector}
        with through.lab.open(site) as page, page.record(f"Audit as {inspector}", inputs) as rec:
            for _ in range(times):
                labels = (
                    "[...document.forms[0].elements].map((e) => [e.type, e.labels[0]?.innerText])"
                )
                for at, (kind, name) in enumerate(page.evaluate(labels)):
                    if kind == "text":
                        page.fill(name, f"Seen, bay {at}" if at > 2 else inspector)
                    elif kind == "select-one":
                        page.select(name, "Cork" if at % 2 else "Linz")
                    elif kind == "checkbox":
                        page.check(name)
                page.click("Go on")
        assert len(rec.demo.steps) == 20 * times
        return rec.demo

    demos = through.python("record two", lambda: [audit("Okafor"), audit("Lindqvist")])
    through.python("read one", lambda: through.lab.demos[-1])
    through.shown("show one", demos[0])
    run = learn_and_run(through, demos, {"inspector": "Moreau"})
    assert through.python("verify", lambda: through.lab.verify("task")).ok
    share(through)
    through.widget("show one", "lab.demos[-1]", CARD)
    through.widget("show the skill", "lab.skills['task']", CARD)
    through.cli("show the skill", "skills", "task", *IN_LAB)
    through.tool("read the skill", "get_skill", skill="task")
    through.tool("read the run", "get_run", run_id=run.id)


def loops(through, times):
    """demonstrations of 20 and 200 calls in a loop"""
    site = through.site(parcels=25 * times)

    def load_all(route):
        goal = f"Load what is not fragile for {route}"
        with through.lab.open(site) as page, page.record(goal, {"route": route}) as rec:
            for parcel in page.call("list_parcels", {"route": route})["parcels"]:
                if not parcel["fragile"]:
                    page.call("load_parcel", {"id": parcel["id"]})
        return rec.demo

    learn_and_run(through, through.python("record three", lambda: list(map(load_all, ROUTES))))
    assert through.python("verify", lambda: through.lab.verify("task")).ok


def skills(through, times):
    """100 and 1,000 skills and demonstrations; a tenth as many protocols and published skills"""
    lab, site = through.lab, through.site(parcels=8)
    demos = load_heaviest(lab, site)
    first = lab.synthesize(demos, "task")
    verbs = ("load", "weigh", "scan", "hold", "label", "trace", "insure", "return", "stack", "seal")
    kinds = ("parcel", "crate", "pallet", "letter", "drum", "tube", "sack", "reel", "cage", "tray")
    shifts = ("dawn", "early", "morning", "noon", "day", "late", "dusk", "night", "spare", "peak")
    contents = Contents()
    for at, (shift, verb, kind) in enumerate(itertools.product(shifts[:times], verbs, kinds)):
        words = f"{verb.title()} the heaviest {kind} of the {shift} shift for "
        demo = demos[0].model_copy(update={"id": uuid.uuid4().hex, "name": f"shown-{at}"})
        skill = first.changed(
            name=f"{verb}-{kind}-{shift}",
            description=f"{words}{{route}}",
            goals=(Goal(parts=(words, first.goals[0].parts[-1])),),
            demos=(demo.id,),
        )
        contents.demos.append(demo)
        contents.kits.append(Kit(skill, None, sl.Suite()))
        if at % 10 == 0:  # approving each in earnest would take minutes
            publisher = lab._skill_publisher
            publisher.publications.release(publisher.edition(skill.changed(demos=())))
            contents.protocols.append(sl.Protocol(f"by-hand-{at}", words, skill.protocol))
    Intake(lab.workspace, contents).carry_out()
    lab.close()
    through.lab = lab = through.python("open", lambda: sl.Lab(lab.path))
    through.callback(lab.close)
    script = [sys.executable, "-c", f"import skilllab; skilllab.Lab({str(lab.path)!r})"]
    through.python("start, import and open", lambda: subprocess.run(script, check=True))
    through.python("list", lambda: list(lab.skills))
    through.python("list again", lambda: list(lab.skills.values()))
    through.python("the newest demonstration", lambda: lab.demos[-1])
    through.python("open a page", lambda: lab.open(site)).close()
    goal = "Scan the heaviest drum of the dawn shift for west"
    assert through.python("run by goal", lambda: lab.run(goal)).ok
    assert through.python("run by name", lambda: lab.run("task", WEST)).ok
    more = through.python("record three", lambda: load_heaviest(lab, site))
    through.python("synthesize one more", lambda: lab.synthesize(more, "more"))
    assert through.python("verify", lambda: lab.verify("more")).ok
    decision = through.python("publish", lambda: lab.approve(lab.request_publish("more")))
    assert decision.status == "done"
    share(through)
    search = "search", lambda it: it.get_by_label("Search skills").fill("seal tray"), ".sl-offer"
    through.widget("library", "lab.library()", ".sl-offer", [search])
    through.cli("help", "--help")
    through.cli("list", "skills", *IN_LAB)
    through.cli("show one", "skills", "task", *IN_LAB)
    through.cli("run by goal", "run", goal, *IN_LAB)
    through.tool("status", "get_status")
    through.tool("list", "list_skills")
    through.tool("search", "search_skills", query="insure a heavy crate")
    through.tool("read one", "get_skill", skill="task")
    through.tool("read demonstrations", "get_workflow_evidence")
    through.client("call a published one", lambda call: call("skilllab_more", **WEST)["result"])
    through.mcp("list tools", lambda client: client.list_tools())
    through.mcp("list resources", lambda client: client.list_resources())
    through.mcp("read a resource", lambda client: client.read_resource("skill://task/SKILL.md"))
    through.console("library", "Library", ".sl-offer")
    through.python("idle for 2 s, all that open", lambda: time.sleep(2))


def runs(through, times):
    """2,000 and 20,000 runs, and as many rows in a table; 100 and 1,000 decisions"""
    lab, chance = through.lab, random.Random(0)
    skill = lab.synthesize(load_heaviest(lab, through.site(parcels=8)), "task")
    run = lab.run(skill, WEST)
    others = ({"id": uuid.uuid4().hex, "seconds": chance.random()} for _ in range(2000 * times))
    with lab.workspace.runs.adding(pack(run.model_copy(update=each)) for each in others):
        pass
    through.python("frame", lambda: lab.runs.frame)
    through.python("summary", lambda: lab.runs.summary())
    through.python("plot", lambda: lab.runs.plot()._repr_mimebundle_())
    through.shown("show", lab.runs)
    share(through)
    through.widget("board", "lab.board()", "tbody tr")
    through.tool("list", "list_runs")
    through.tool("search", "search_runs", goal="west")
    through.tool("statistics", "get_run_statistics")
    through.console("board", "Runs", "tbody tr")

    with (table := through.folder / "routes.csv").open("w") as file:
        csv.writer(file).writerows([["route"], *([f"r{n}"] for n in range(2000 * times))])
    job = through.python("start a table", lambda: lab.dispatch(skill, table, progress=False))
    through.python("cancel it", lambda: (job.cancel(), job.wait()))

    def ask(number):
        request = Request(kind="publish skill", title=f"Publish {number}", caller=f"c{number}")
        return wait(lab._desk.open(request))

    for number in range(100 * times):
        lab.reject(ask(number))
    through.python("ask and reject", lambda: lab.reject(ask(-1)))
    through.python("the log of decisions", lambda: lab.decisions.log)
    ask(-2)
    through.widget("inbox", "lab.decisions", ":text('Publish -2')")
    through.console("inbox", "Decisions", ":text('Publish -2')")


def load_heaviest(lab, site):
    demos = []
    for route in ROUTES:
        goal = f"Load the heaviest parcel for {route}"
        with lab.open(site) as page, page.record(goal, {"route": route}) as rec:
            parcels = page.call("list_parcels", {"route": route})["parcels"]
            page.call("load_parcel", {"id": max(parcels, key=lambda each: each["kilos"])["id"]})
        demos.append(rec.demo)
    return demos


def learn_and_run(through, demos, inputs=WEST):
    skill = through.python("synthesize", lambda: through.lab.synthesize(demos, "task"))
    through.shown("show the skill", skill)
    run = through.python("run", lambda: through.lab.run(skill, inputs, timeout=300))
    assert run.ok, run.error
    through.shown("show the run", run)
    return run


def run_elsewhere(through, run, inputs):
    pairs = (f"--input={name}={value}" for name, value in inputs.items())
    through.cli("run", "run", "task", *pairs, *IN_LAB)
    through.client("run", lambda call: dispatched(call, "task", inputs))
    through.tool("read the run", "get_run", run_id=run.id)
    through.tool("read demonstrations", "get_workflow_evidence")


def share(through):
    path = through.folder / "dataset.zip"
    through.shown("show the export", through.python("export", lambda: through.lab.export(path)))
    with sl.Lab(through.folder / "teammate") as other:
        through.shown("show what was loaded", through.python("load", lambda: other.load(path)))


SUBJECTS = {each.__name__: each for each in (tools, results, steps, loops, skills, runs)}
