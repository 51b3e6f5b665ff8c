"""Tools that are kept, places, flags, stages, slots, batches and hand-ins."""

from collections import Counter

import pytest
from simulated import Refused
from workshops import Stateful, require, spend

from skilllab.core.errors import ProgramError, StepError
from skilllab.core.program.steps import Reach
from skilllab.synthesis import match_goal, synthesize


def shown(site, script, goal="", **inputs):
    """A demonstration of calls written as "tool" or "tool key=value"."""
    for call in script.split(", "):
        tool, *pairs = call.split()
        given = dict(pair.split("=") for pair in pairs)
        site(tool, **{key: int(v) if v.isdigit() else v for key, v in given.items()})
    return site.demo(goal, **inputs)


def tools_of(site):
    return [tool for tool, _ in site.writes]


def camp(at="camp", trees=9, **bag):
    """An axe is needed and not used up, and each job has its place."""
    bag, world = Counter(bag), {"at": at, "trees": Counter(trees=trees)}

    def job(place, takes, gives, needs=None):
        def do():
            require(world["at"] == place and (not needs or bag[needs]))
            spend(world["trees"] if "trees" in takes else bag, **takes)
            bag.update(gives)

        return do

    tools = {
        "go": lambda to: world.update(at=to),
        "make_axe": job("camp", {"flint": 1}, {"axe": 1}),
        "chop": job("forest", {"trees": 1}, {"log": 1}, needs="axe"),
        "saw": job("camp", {"log": 1}, {"plank": 2}),
        "build": job("shore", {"plank": 4}, {"raft": 1}),
    }
    return Stateful(tools, view=lambda: {"bag": sorted(bag.elements()), **world})


@pytest.fixture(scope="module")
def raft():
    rest = "go to=camp, saw, saw, go to=shore, build"
    return synthesize(
        [
            shown(camp(flint=1), f"make_axe, go to=forest, chop, chop, {rest}"),
            shown(camp("shore", axe=1, log=1), f"go to=forest, chop, {rest}"),
            shown(camp("forest", axe=1, plank=2), "chop, go to=camp, saw, go to=shore, build"),
        ],
        "raft",
    )


def test_it_makes_a_tool_only_when_the_work_needs_it(raft):
    site = camp("shore", flint=1, plank=2)
    site.run(raft, {})
    assert [t for t in tools_of(site) if t != "go"] == ["make_axe", "chop", "saw", "build"]
    assert not site.refusals
    site = camp(flint=1, log=2)
    site.run(raft, {})
    assert tools_of(site) == ["saw", "saw", "go", "build"]


def test_without_the_tool_it_writes_nothing(raft):
    site = camp(log=1)
    assert "1 `bag.flint` (for axe, for log" in site.run(raft, {}).message
    assert not site.calls


def test_an_effect_that_does_not_come_stops_the_run(raft):
    site = camp(log=2)
    site.tools["saw"] = lambda: {"ok": True}
    error = site.run(raft, {})
    assert error.code == "postcondition"
    assert "`bag.plank` is 0, not 2" in error.message
    assert "build" not in tools_of(site)


def test_a_smaller_yield_is_made_up_for(raft):
    site = camp(log=4)
    bag = Counter(log=4)
    site.view = lambda: {
        "bag": sorted(bag.elements()),
        "at": "shore" if "go" in tools_of(site) else "camp",
    }
    site.tools["saw"] = lambda: bag.update(log=-1, plank=1)
    site.tools["build"] = lambda: bag.update(plank=-4, raft=1)
    assert site.run(raft, {})["recipes"].count("saw plank") == 4


def pad(power=False, tank="empty", hatch="open", crew=False):
    state = {"power": power, "tank": tank, "hatch": hatch, "crew": crew, "launched": False}

    def step(needs, **sets):
        def do():
            require(needs.items() <= state.items())
            state.update(sets)

        return do

    tools = {
        "power_up": step({}, power=True),
        "chill": step({"power": True, "tank": "empty"}, tank="cold"),
        "fill": step({"tank": "cold"}, tank="full"),
        "board": step({"hatch": "open"}, crew=True),
        "close_hatch": step({"hatch": "open"}, hatch="shut"),
        "launch": step({"tank": "full", "crew": True, "hatch": "shut"}, launched=True),
    }
    return Stateful(tools, view=lambda: state, reader="get_status")


def test_flags_and_statuses():
    lessons = [
        shown(pad(), "get_status, power_up, chill, fill, board, close_hatch, launch"),
        shown(pad(True, "cold"), "fill, board, close_hatch, launch"),
        shown(pad(True, crew=True), "chill, get_status, fill, close_hatch, launch"),
    ]
    skill = synthesize(lessons, "launch")
    for site, due in [
        (pad(True, "full"), {"board", "close_hatch", "launch"}),
        (pad(crew=True, hatch="shut"), {"power_up", "chill", "fill", "launch"}),
    ]:
        assert site.run(skill, {})["reached"] == {"launched": True}
        assert (sorted(tools_of(site)), site.refusals) == (sorted(due), [])
    site = pad(hatch="shut")
    assert '`hatch` is "open"' in site.run(skill, {}).message
    assert "launch" not in tools_of(site)


def garage(spares=1, **stages):
    store = Counter(spares=spares, steel=2)

    def stage(old, new, **takes):
        def do(car):
            require(stages[car] == old)
            spend(store, **takes)
            stages[car] = new

        return do

    def cast():
        spend(store, steel=1)
        store["spares"] += 1

    tools = {
        "inspect": stage("broken", "seen"),
        "mend": stage("seen", "fixed", spares=1),
        "cast": cast,
    }
    cars = lambda: [{"id": car, "status": status} for car, status in stages.items()]  # noqa: E731
    return Stateful(tools, view=lambda: {"store": dict(store), "cars": cars()})


def test_recipes_for_a_record_that_an_input_names_hold_for_any_record():
    lessons = [
        shown(
            garage(0, a="broken", b="broken"), "inspect car=a, cast, mend car=a", "Fix a", car="a"
        ),
        shown(garage(1, a="fixed", b="broken"), "inspect car=b, mend car=b", "Fix b", car="b"),
    ]
    skill = synthesize(lessons, "fix").renamed({"car": "plate"})
    site = garage(0, a="broken", z="seen")
    site.run(skill, {"plate": "Z"})
    assert site.writes == [("cast", {}), ("mend", {"car": "z"})]
    assert 'mend(car="{plate}")' in skill.protocol


def mill(grain=20, **bag):
    bag, sent = Counter(bag), []
    bag["grain"] = grain
    rules = {"flour": {"grain": 2}, "bread": {"flour": 1}, "cake": {"flour": 3}}

    def make(item, count):
        if count > 4:
            raise Refused("Too many.")
        spend(bag, **{name: n * count for name, n in rules[item].items()})
        bag[item] += count

    def send(to):
        spend(bag, cake=1)
        sent.append(to)
        return {"sent": True}

    schemas = {"make": {"count": {"maximum": 4}}}
    site = Stateful({"make": make, "send": send}, schemas=schemas, view=lambda: dict(bag))
    site.bag, site.sent = bag, sent
    return site


def baking(inputs=True):
    lessons = [
        (mill(), "make item=flour count=2, make item=bread count=2", "bread", 2),
        (mill(flour=1), "make item=flour count=2, make item=cake count=1", "cake", 1),
        (mill(flour=2, bread=1), "make item=bread count=2", "bread", 3),
    ]
    return [
        shown(
            site,
            script,
            *([f"Have {n} {item}"] * inputs),
            **({"item": item, "n": n} if inputs else {}),
        )
        for site, script, item, n in lessons
    ]


def test_a_goal_named_by_inputs_is_made_in_batches_that_the_tool_allows():
    skill = synthesize(baking(), "bake")
    site = mill(cake=1)
    site.run(*match_goal("Have 3 cakes", [skill]))
    assert (site.bag["cake"], site.bag["grain"], site.refusals) == (3, 8, [])
    assert len(site.writes) < 8
    assert "pie" in mill().run(skill, {"item": "pie", "n": 1}).message
    assert mill(10**9).run(skill, {"item": "cake", "n": 10**6}).code == "limit"


def test_inputs_are_invented_where_the_endings_differ():
    skill = synthesize(baking(inputs=False), "bake")
    site = mill()
    site.run(skill, {"item": "cake", "quantity": 2})
    assert site.bag["cake"] == 2


def test_so_many_more_is_told_from_so_many_in_all():
    lessons = [
        shown(mill(bread=2), "make item=flour count=1, make item=bread count=1", n=1),
        shown(mill(flour=1, bread=1), "make item=flour count=1, make item=bread count=2", n=2),
    ]
    site = mill(bread=5)
    site.run(synthesize(lessons, "more"), {"n": 3})
    assert site.bag["bread"] == 8


def test_a_list_names_several_things_to_have():
    script = "make item=flour count=4, make item=cake count=1, make item=bread count=1"
    lessons = [
        shown(mill(), script, items=["cake", "bread"]),
        shown(mill(flour=1), "make item=bread count=1", items=["bread"]),
    ]
    site = mill(bread=1)
    site.run(synthesize(lessons, "basket"), {"items": ["bread", "cake"]})
    assert (site.bag["bread"], site.bag["cake"]) == (1, 1)


def test_a_closing_call_hands_the_product_in():
    lessons = [
        shown(mill(), "make item=flour count=3, make item=cake count=1, send to=Ada", who="Ada"),
        shown(mill(flour=3), "make item=cake count=1, send to=Bo", who="Bo"),
    ]
    skill, site = synthesize(lessons, "send"), mill(cake=1)
    assert site.run(skill, {"who": "Cy"}) == {"sent": True}
    assert site.writes == [("send", {"to": "Cy"})]


def still(slot=None, **bag):
    """A device with one slot, which is a status and not a count."""
    bag, device = Counter(bag), {"slot": slot}
    gives = {"herb": "oil", "oil": "balm"}

    def insert(item):
        require(device["slot"] is None)
        spend(bag, **{item: 1})
        device["slot"] = item

    def distil():
        require(device["slot"] in gives)
        bag[gives[device["slot"]]] += 1
        device["slot"] = None

    return Stateful({"insert": insert, "distil": distil}, view=lambda: {"bag": dict(bag), **device})


def test_a_device_with_a_slot():
    lessons = [
        shown(still(herb=1), "insert item=herb, distil, insert item=oil, distil"),
        shown(still(oil=1), "insert item=oil, distil"),
    ]
    site = still("herb")
    assert site.run(synthesize(lessons, "balm"), {})["reached"]["bag.balm"] == 1
    assert tools_of(site) == ["distil", "insert", "distil"]


def kitchen(oven="off", energy=5, **pantry):
    """Fuel lights the oven, which is put out in the end. Rest refills energy."""
    pantry, state = Counter(pantry, energy=energy), {"oven": oven}

    def job(takes, gives, needs=None, **sets):
        def do():
            require(needs in (None, state["oven"]))
            spend(pantry, **takes)
            pantry.update(gives)
            state.update(sets)

        return do

    tools = {
        "light": job({"wood": 1}, {}, "off", oven="on"),
        "douse": job({}, {}, oven="off"),
        "knead": job({"flour": 2, "energy": 3}, {"dough": 1}),
        "bake": job({"dough": 1}, {"bread": 1}, "on"),
        "rest": lambda: pantry.update(energy=5 - pantry["energy"]),
    }
    return Stateful(tools, view=lambda: {"pantry": dict(pantry), **state})


def test_a_refill_and_tidying_up_are_not_taken_for_the_goal():
    lessons = [
        shown(kitchen(flour=4, wood=1), "light, knead, rest, knead, bake, bake, douse", n=2),
        shown(kitchen("on", 1, flour=2), "rest, knead, bake, douse", n=1),
        shown(kitchen(dough=3, wood=2), "light, bake, bake, bake, douse", n=3),
    ]
    skill, site = synthesize(lessons, "bread"), kitchen(energy=0, flour=8, wood=1)
    assert site.run(skill, {"n": 3})["reached"] == {"pantry.bread": 3, "oven": "off"}
    assert not site.refusals
    site = kitchen(flour=8)
    assert "1 `pantry.wood`" in site.run(skill, {"n": 1}).message
    assert not site.writes


def dyer(vat=(), **bag):
    """The product stays in the vat, whose lid is shut for the work."""
    bag, vat, lid = Counter(bag), Counter(vat), ["open"]
    gives = {("leaf", "leaf"): "dye", ("dye", "wool"): "cloth"}

    def move(source, target):
        def do(item):
            require(lid == ["open"])
            spend(source, **{item: 1})
            target[item] += 1

        return do

    def boil():
        held = tuple(sorted(vat.elements()))
        require(lid == ["shut"] and held in gives)
        vat.clear()
        vat[gives[held]] = 1

    tools = {"put": move(bag, vat), "take": move(vat, bag), "boil": boil}
    tools |= {word: lambda word=word: lid.__setitem__(0, word) for word in ("open", "shut")}
    state = lambda: {"bag": dict(bag), "vat": list(vat.elements()), "lid": lid[0]}  # noqa: E731
    return Stateful(tools, view=lambda: state() | {"is_empty": not vat.total()})


def test_a_lid_and_a_product_that_must_be_taken_out():
    dye = "put item=leaf, put item=leaf, shut, boil, open, take item=dye"
    cloth = "put item=dye, put item=wool, shut, boil, open, take item=cloth"
    lessons = [shown(dyer(leaf=2, wool=1), f"{dye}, {cloth}"), shown(dyer(dye=1, wool=2), cloth)]
    site = dyer(["wool", "leaf"], leaf=1)
    assert site.run(synthesize(lessons, "cloth"), {})["reached"] == {"bag.cloth": 1}
    assert not site.refusals


def test_prerequisites_on_a_list_of_names():
    before = {"fire": [], "wheel": [], "metal": ["fire"], "cart": ["wheel", "metal"]}

    def school(*known):
        known = list(known)

        def study(topic):
            require(set(before[topic]) <= set(known))
            known.append(topic)

        return Stateful({"study": study}, view=lambda: {"known": known})

    def lesson(site, *topics):
        return shown(site, ", ".join(f"study topic={t}" for t in topics), topic=topics[-1])

    lessons = [
        lesson(school(), "fire", "wheel", "metal", "cart"),
        lesson(school(), "fire", "metal"),
        lesson(school("fire", "metal"), "wheel", "cart"),
    ]
    site = school("wheel")
    site.run(synthesize(lessons, "study"), {"topic": "cart"})
    assert ([given["topic"] for _, given in site.writes], site.refusals) == (
        ["fire", "metal", "cart"],
        [],
    )


def desk(**tickets):
    def move(old, new):
        def do(id):
            require(tickets[id] == old)
            tickets[id] = new

        return do

    def view():
        return [{"id": id, "status": status} for id, status in tickets.items()]

    tools = {"assign": move("open", "assigned"), "close": move("assigned", "closed")}
    return Stateful(tools, view=view, reader="list_tickets")


def test_a_loop_over_records_is_left_to_the_ordinary_learner():
    def lesson(**tickets):
        each = [f"assign id={id}, close id={id}" for id in tickets if tickets[id] == "open"]
        return shown(desk(**tickets), ", ".join(("list_tickets", *each)))

    lessons = [
        lesson(t1="open", t2="closed", t3="open"),
        lesson(t1="closed", t2="open", t3="open"),
        lesson(t1="open", t2="open", t3="open"),
    ]
    skill, site = synthesize(lessons, "close"), desk(t1="closed", t9="open")
    assert not isinstance(site.run(skill, {}), StepError)
    assert not isinstance(skill.program.steps[0], Reach)
    assert site.writes == [("assign", {"id": "t9"}), ("close", {"id": "t9"})]


def test_work_that_carries_an_input_is_done_every_time():
    def outbox():
        counts = Counter()
        tools = {
            "draft": lambda text: counts.update(drafts=1),
            "seal": lambda: counts.update(drafts=-1, sealed=1),
            "send": lambda: counts.update(sealed=-1, sent=1),
        }
        return Stateful(tools, view=lambda: dict(counts))

    lessons = [
        shown(outbox(), f"draft text={text}, seal, send", text=text) for text in ("hi", "yo")
    ]
    skill, site = synthesize(lessons, "mail"), outbox()
    for text in ("one", "two"):
        site.run(skill, {"text": text})
    assert site.view()["sent"] == 2


def test_a_goal_to_empty_a_list_is_not_met_while_an_unknown_name_is_on_it():
    def boat(*faults):
        faults = list(faults)
        tools = {"bail": lambda: faults.remove("water"), "sew": lambda: faults.remove("tear")}
        return Stateful(tools, view=lambda: {"faults": faults})

    lessons = [shown(boat("water"), "bail"), shown(boat("tear", "water"), "sew, bail")]
    skill = synthesize([*lessons, shown(boat("tear"), "sew")], "repair")
    site = boat("water", "tear")
    site.run(skill, {})
    assert site.view() == {"faults": []}
    site = boat("water", "rust")
    assert "faults.rust" in site.run(skill, {}).message
    assert not site.writes


def test_an_edited_book_is_checked(raft):
    program = raft.program.model_dump(mode="json")
    program["steps"][0]["book"]["recipes"][0]["trays"] = ["oven"]
    with pytest.raises(ProgramError, match="unknown tray 'oven'"):
        raft.edited(program)


def test_a_state_that_a_tool_tells_in_words():
    def yard(**stock):
        stock = Counter(stock)

        def turn(takes, gives):
            return lambda: (spend(stock, **takes), stock.update(gives))[1]

        def told():
            return "In the yard: " + ", ".join(f"{item}: {n}" for item, n in stock.items()) + "."

        tools = {
            "chop": turn({}, {"log": 1}),
            "saw": turn({"log": 1}, {"plank": 2}),
            "build": turn({"plank": 4}, {"raft": 1}),
        }
        return Stateful(tools, view=told, reader="look")

    demos = [shown(yard(), "chop, chop, saw, saw, build"), shown(yard(plank=2), "chop, saw, build")]
    site = yard(log=1, plank=3)
    site.run(synthesize(demos, "raft"), {})
    assert tools_of(site) == ["saw", "build"]
