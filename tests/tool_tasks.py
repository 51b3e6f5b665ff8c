"""Seeded tasks for simulated sites, one or more of each kind that can be learned."""

from contextlib import suppress
from datetime import date, timedelta

from simulated import Lesson, Refused, Simulated, Unsolvable

from skilllab.core.errors import ToolError

TREES = ["alder", "birch", "cedar", "elm", "fir", "hazel", "larch", "maple", "oak", "pine", "yew"]
PEOPLE = ["Ana Reyes", "Bo Chen", "Cy Okafor", "Di Novak", "Ed Haas", "Flo Marin", "Gus Berg"]
TASKS = []


def task(make):
    TASKS.append(make)
    return make


def code(chance):
    return f"{chance.choice('ABCDEFGH')}{chance.getrandbits(24):06x}"


def rows(chance, low, high, **fields):
    return [
        {"id": code(chance)} | {name: make() for name, make in fields.items()}
        for _ in range(chance.randint(low, high))
    ]


def best(choose, records, key):
    if not records:
        raise Unsolvable
    return choose(records, key=key)


def done(**_):
    return {"ok": True}


def day(chance):
    return date(2030, 1, 1) + timedelta(days=chance.randrange(900))


def site(reads, **writes):
    return Simulated(reads | writes, tuple(reads))


@task
def best_rated_within_two_limits(chance):
    vans = rows(
        chance,
        14,
        22,
        seats=lambda: chance.randint(2, 9),
        daily_rate=lambda: f"${chance.randint(3000, 14000) / 100:,.2f}",
        rating=lambda: chance.randint(1000, 4999) / 1000,
    )
    people, budget = chance.randint(4, 7), chance.randint(60, 110)

    def script(call):
        fit = [
            van
            for van in call("list_vans")["vans"]
            if van["seats"] >= people and float(van["daily_rate"][1:]) <= budget
        ]
        call("hire", van=best(max, fit, lambda van: van["rating"])["id"])

    goal = f"Hire the best rated van for at least {people} people, for at most ${budget}"
    inputs = {"people": people, "budget": budget}
    return Lesson(site({"list_vans": lambda: {"vans": vans}}, hire=done), goal, inputs, script)


@task
def earliest_open_slot_after_a_date(chance):
    slots = rows(
        chance,
        9,
        14,
        date=lambda: day(chance).strftime("%d/%m/%Y"),
        open=lambda: chance.random() < 0.6,
    )
    after = day(chance).isoformat()

    def iso(slot):
        return "-".join(slot["date"].split("/")[::-1])

    def script(call):
        fit = [slot for slot in call("get_slots") if slot["open"] and iso(slot) > after]
        slot = best(min, fit, iso)
        call("book", slot_id=slot["id"], day=iso(slot))

    goal = f"Book the earliest open slot after {after}"
    return Lesson(site({"get_slots": lambda: slots}, book=done), goal, {"after": after}, script)


@task
def nth_by_an_ordinal(chance):
    songs = rows(chance, 6, 9, plays=lambda: chance.randint(1, 999))
    place = chance.randint(1, 6)
    word = ["first", "second", "third", "fourth", "fifth", "sixth"][place - 1]

    def script(call):
        call("play", song=call("get_queue")[place - 1]["id"])

    world = site({"get_queue": lambda: songs}, play=done)
    return Lesson(world, f"Play the {word} song", {"which": word}, script)


@task
def last_of_a_sender(chance):
    mail = rows(
        chance, 9, 14, sender=lambda: chance.choice(PEOPLE[:3]), size=lambda: chance.randint(1, 99)
    )
    sender = chance.choice(PEOPLE[:3])

    def script(call):
        theirs = [message for message in call("inbox") if message["sender"] == sender]
        call("star", id=best(max, theirs, theirs.index)["id"])

    world = site({"inbox": lambda: mail}, star=done)
    return Lesson(world, f"Star the last message from {sender}", {"who": sender}, script)


@task
def restock_by_the_shortfall(chance):
    shelf = rows(
        chance, 6, 10, on_hand=lambda: chance.randint(0, 12), minimum=lambda: chance.randint(3, 12)
    )

    def script(call):
        for item in call("list_stock")["items"]:
            if item["on_hand"] < item["minimum"]:
                call("order", item=item["id"], units=item["minimum"] - item["on_hand"])

    world = site({"list_stock": lambda: {"items": shelf}}, order=done)
    return Lesson(world, "Order whatever is below its minimum", {}, script)


@task
def close_each_with_a_status_and_a_tag(chance):
    tickets = rows(
        chance,
        10,
        16,
        status=lambda: chance.choice(["open", "solved", "solved", "waiting"]),
        tags=lambda: chance.sample(TREES[:4], 2),
    )
    tag = chance.choice(TREES[:4])

    def script(call):
        for ticket in call("list_tickets"):
            if ticket["status"] == "solved" and tag in ticket["tags"]:
                call("comment", ticket=ticket["id"], text=f"Closing {ticket['id']} now.")
                call("close", ticket=ticket["id"])

    world = site({"list_tickets": lambda: tickets}, comment=done, close=done)
    return Lesson(world, f"Close the solved tickets tagged {tag}", {"tag": tag}, script)


@task
def look_up_each_item_of_a_list(chance):
    prices = {tree: rows(chance, 3, 6, price=lambda: chance.randint(100, 9999)) for tree in TREES}
    order = [
        {"tree": tree, "count": chance.randint(1, 9)}
        for tree in chance.sample(TREES, chance.randint(1, 4))
    ]

    def script(call):
        for line in order:
            offer = best(min, call("search", term=line["tree"]), lambda offer: offer["price"])
            call("add", offer=offer["id"], quantity=line["count"])
        call("checkout")

    world = site({"search": lambda term: prices[term]}, add=done, checkout=done)
    return Lesson(world, "Buy the cheapest of each sapling", {"order": order}, script)


@task
def two_lists_through_one_tool(chance):
    people = chance.sample(PEOPLE, 7)
    editors, viewers = people[: chance.randint(1, 3)], people[3 : chance.randint(4, 7)]

    def script(call):
        for person in editors:
            call("share", person=person, role="edit")
        for person in viewers:
            call("share", person=person, role="view")

    return Lesson(site({}, share=done), "", {"editors": editors, "viewers": viewers}, script)


@task
def a_loop_in_a_loop(chance):
    teams = rows(chance, 1, 3, name=lambda: chance.choice(TREES))
    members = {
        team["id"]: rows(chance, 2, 5, active=lambda: chance.random() < 0.5) for team in teams
    }

    def script(call):
        for team in call("list_teams"):
            for member in call("list_members", team=team["id"]):
                if not member["active"]:
                    call("remove", team=team["id"], member=member["id"])

    reads = {"list_teams": lambda: teams, "list_members": lambda team: members[team]}
    return Lesson(site(reads, remove=done), "Remove members who are not active", {}, script)


def paged(records, size=3):
    def page(page=1):
        more = page * size < len(records)
        return {"page": page, "has_more": more, "rows": records[(page - 1) * size : page * size]}

    return page


@task
def page_numbers_until_found(chance):
    plants = [{"id": code(chance), "name": tree} for tree in chance.sample(TREES, 10)]
    name = chance.choice(TREES)

    def script(call):
        page = call("list_plants", page=1)
        while not (found := [plant for plant in page["rows"] if plant["name"] == name]):
            if not page["has_more"]:
                raise Unsolvable
            page = call("list_plants", page=page["page"] + 1)
        call("water", plant=found[0]["id"])

    world = site({"list_plants": paged(plants)}, water=done)
    return Lesson(world, f"Water the {name}", {"name": name}, script)


@task
def offsets_until_found(chance):
    plants = [{"id": code(chance), "name": tree} for tree in chance.sample(TREES, 10)]
    name = chance.choice(TREES)

    def script(call):
        for offset in range(0, 12, 3):
            for plant in call("list_plants", offset=offset):
                if plant["name"] == name:
                    call("water", plant=plant["id"])
                    return
        raise Unsolvable

    world = site({"list_plants": lambda offset: plants[offset : offset + 3]}, water=done)
    return Lesson(world, f"Water the {name}", {"name": name}, script)


def every_page(call, tool):
    page = call(tool)
    yield from page["rows"]
    while page["has_more"]:
        page = call(tool, page=page["page"] + 1)
        yield from page["rows"]


@task
def gather_a_table_across_pages(chance):
    sales = rows(chance, 2, 13, total=lambda: chance.randint(1, 999))
    world = site({"list_sales": paged(sales)})
    return Lesson(world, "List all sales", {}, lambda call: list(every_page(call, "list_sales")))


@task
def cheapest_across_pages(chance):
    fares = rows(chance, 2, 13, price=lambda: chance.randint(100, 9999))

    def script(call):
        call(
            "buy", fare=best(min, list(every_page(call, "list_fares")), lambda f: f["price"])["id"]
        )

    return Lesson(site({"list_fares": paged(fares)}, buy=done), "Buy the cheapest fare", {}, script)


@task
def act_on_every_page(chance):
    posts = rows(chance, 2, 13, spam=lambda: chance.random() < 0.5)

    def script(call):
        for post in every_page(call, "list_posts"):
            if post["spam"]:
                call("hide", post=post["id"])

    return Lesson(site({"list_posts": paged(posts)}, hide=done), "Hide all spam", {}, script)


@task
def poll_until_ready(chance):
    job, waits = (
        code(chance),
        iter(["queued"] * chance.randint(0, 1) + ["running"] * chance.randint(0, 3)),
    )
    title = chance.choice(TREES)

    def script(call):
        call("export", title=title)
        while call("get_status", job=job)["status"] != "finished":
            pass
        call("publish", job=job)

    reads = {"get_status": lambda job: {"status": next(waits, "finished")}}
    world = site(reads, export=lambda title: {"job": job}, publish=done)
    return Lesson(world, f"Export and publish {title}", {"title": title}, script)


@task
def try_each_until_one_has_enough(chance):
    depots = rows(chance, 4, 6, town=lambda: chance.choice(TREES))
    units = {depot["id"]: chance.randint(0, 9) for depot in depots}
    quantity = chance.randint(5, 8)

    def script(call):
        for depot in call("list_depots"):
            if call("check_depot", depot=depot["id"])["units"] >= quantity:
                call("ship", depot=depot["id"], quantity=quantity)
                return
        raise Unsolvable

    reads = {"list_depots": lambda: depots, "check_depot": lambda depot: {"units": units[depot]}}
    goal = f"Ship from the first depot that has at least {quantity}"
    return Lesson(site(reads, ship=done), goal, {"quantity": quantity}, script)


@task
def step_to_a_level(chance):
    state, level = {"level": chance.randint(0, 3)}, chance.randint(3, 9)

    def louder():
        state["level"] += 1
        return state

    def script(call):
        call("get_volume")
        while state["level"] < level:
            call("louder")

    world = site({"get_volume": lambda: state}, louder=louder)
    return Lesson(world, f"Turn it up to {level}", {"level": level}, script)


@task
def update_or_create(chance):
    contacts = [{"id": code(chance), "name": name} for name in chance.sample(PEOPLE, 4)]
    name, phone = chance.choice(PEOPLE), str(chance.randint(10**6, 10**7))

    def script(call):
        if found := [contact for contact in call("list_contacts") if contact["name"] == name]:
            call("update", id=found[0]["id"], phone=phone)
        else:
            call("create", name=name, phone=phone)

    world = site({"list_contacts": lambda: contacts}, update=done, create=done)
    return Lesson(world, f"Save {phone} for {name}", {"name": name, "phone": phone}, script)


@task
def branch_on_a_stated_threshold(chance):
    claim, amount = code(chance), chance.randint(100, 900)

    def script(call):
        big = call("get_claim", claim=claim)["amount"] > 500
        call("escalate" if big else "approve", claim=claim)

    reads = {"get_claim": lambda claim: {"amount": amount, "lines": chance.randint(1, 9)}}
    goal = f"Approve {claim}, but escalate it if the amount is over $500"
    return Lesson(site(reads, approve=done, escalate=done), goal, {"claim": claim}, script)


@task
def three_ways_by_an_input(chance):
    action, note = chance.choice(["archive", "delete", "pin"]), code(chance)
    world = site({}, archive_note=done, delete_note=done, pin_note=done)

    def script(call):
        call(f"{action}_note", note=note)

    return Lesson(world, f"{action} {note}", {"action": action, "note": note}, script)


@task
def an_optional_input_and_a_flag(chance):
    inputs = {"parcel": code(chance), "urgent": chance.random() < 0.5}
    if chance.random() < 0.5:
        inputs["message"] = f"For {chance.choice(PEOPLE)}"

    def script(call):
        call("send", parcel=inputs["parcel"], speed="express" if inputs["urgent"] else "standard")
        if "message" in inputs:
            call("add_card", parcel=inputs["parcel"], text=inputs["message"])

    return Lesson(site({}, send=done, add_card=done), "", inputs, script)


@task
def recover_from_a_failure_in_a_result(chance):
    state, file = {"locked": chance.random() < 0.5}, code(chance)

    def save(file):
        if state["locked"]:
            return {"success": False, "message": f"{file} is locked by another editor"}
        return {"success": True, "revision": code(chance)}

    def script(call):
        saved = call("save", file=file)
        if not saved["success"]:
            call("unlock", file=file)
            saved = call("save", file=file)
        call("announce", revision=saved["revision"])

    world = site(
        {}, save=save, unlock=lambda file: state.update(locked=False) or {"ok": True}, announce=done
    )
    return Lesson(world, f"Save {file}", {"file": file}, script)


@task
def recover_within_a_loop(chance):
    pages, state = (
        [code(chance) for _ in range(chance.randint(2, 5))],
        {"paper": chance.randint(0, 3)},
    )

    def print_page(page):
        if not state["paper"]:
            raise Refused("The tray is empty.")
        state["paper"] -= 1
        return {"printed": page}

    def script(call):
        for page in pages:
            try:
                call("print_page", page=page)
            except ToolError:
                call("refill")
                call("print_page", page=page)

    world = site({}, print_page=print_page, refill=lambda: state.update(paper=2) or {"sheets": 2})
    return Lesson(world, "Print these", {"pages": pages}, script)


@task
def fall_back_on_another_tool(chance):
    person, has_phone = chance.choice(PEOPLE), chance.random() < 0.5

    def text(to):
        if not has_phone:
            raise Refused(f"{to} has no mobile number")
        return {"sent": True}

    def script(call):
        try:
            call("text", to=person)
        except ToolError:
            call("email", to=person)
        call("log", entry=f"Told {person}")

    return Lesson(site({}, text=text, email=done, log=done), "", {"person": person}, script)


@task
def go_on_past_a_known_failure(chance):
    names = chance.sample(TREES, chance.randint(2, 5))
    existing = set(chance.sample(TREES, 4))

    def add_label(name):
        if name in existing:
            raise Refused(f"The label {name} already exists")
        return {"ok": True}

    def script(call):
        for name in names:
            with suppress(ToolError):
                call("add_label", name=name)

    return Lesson(site({}, add_label=add_label), "", {"names": names}, script)


@task
def words_formats_and_sums(chance):
    person, start, nights = chance.choice(PEOPLE), day(chance), chance.randint(2, 9)
    rate, reference = chance.randint(40000, 99999) / 100, code(chance)

    def script(call):
        call("get_quote")
        first, last = person.split()
        call(
            "invoice",
            login=f"{first.lower()}.{last.lower()}",
            heading=f"Stay of {last.upper()} from {start:%B} {start.day}, {start.year}",
            total=f"${rate * nights:,.2f}",
            leaves=(start + timedelta(days=nights)).isoformat(),
            reference=reference,
        )

    reads = {"get_quote": lambda: {"rate": rate, "note": f"Quote {reference} holds for a week."}}
    inputs = {"person": person, "start": start.isoformat(), "nights": nights}
    return Lesson(site(reads, invoice=done), "", inputs, script)


@task
def a_result_keyed_by_its_argument(chance):
    when = day(chance).isoformat()
    times = [f"{hour:02}:00" for hour in sorted(chance.sample(range(8, 20), 4))]

    def script(call):
        call("reserve", when={"date": when, "time": call("get_times", date=when)[when][0]})

    world = site({"get_times": lambda date: {date: times}}, reserve=done)
    return Lesson(world, f"Reserve the first time on {when}", {"date": when}, script)


@task
def one_call_for_all_that_match(chance):
    files = rows(chance, 6, 10, age_days=lambda: chance.randint(1, 40))
    days = chance.randint(10, 25)

    def script(call):
        call("purge", ids=[file["id"] for file in call("list_files") if file["age_days"] > days])

    world = site({"list_files": lambda: files}, purge=done)
    return Lesson(world, f"Purge files of more than {days} days", {"days": days}, script)


@task
def one_tool_for_two_things(chance):
    accounts = {name: code(chance) for name in PEOPLE}
    payer, payee = chance.sample(PEOPLE, 2)

    def script(call):
        source, target = (call("find_account", owner=name)["id"] for name in (payer, payee))
        call("transfer", source=source, target=target)

    world = site({"find_account": lambda owner: {"id": accounts[owner]}}, transfer=done)
    return Lesson(world, "", {"payer": payer, "payee": payee}, script)


@task
def compare_details_of_each(chance):
    hosts = rows(chance, 2, 5)
    loads = {host["id"]: chance.randint(1, 9999) for host in hosts}

    def script(call):
        details = [call("get_host", id=host["id"]) for host in call("list_hosts")]
        call("deploy", host=best(min, details, lambda host: host["load"])["id"])

    reads = {"list_hosts": lambda: hosts, "get_host": lambda id: {"id": id, "load": loads[id]}}
    return Lesson(site(reads, deploy=done), "Deploy to the host with the lowest load", {}, script)


@task
def drain_a_queue(chance):
    queue = rows(chance, 1, 4)

    def script(call):
        while job := call("peek")["job"]:
            call("finish", job=job["id"])

    reads = {"peek": lambda: {"job": queue[0] if queue else None}}
    world = site(reads, finish=lambda job: {"finished": queue.pop(0)["id"]})
    return Lesson(world, "Finish every job", {}, script)


@task
def search_as_one_types(chance):
    tree = chance.choice([tree for tree in TREES if len(tree) > 3])
    found = rows(chance, 4, 8, price=lambda: chance.randint(100, 9999))
    pauses, peeks = chance.sample(range(1, 4), chance.randint(0, 2)), chance.random() < 0.5

    def search(query, sort=None):
        return sorted(found, key=lambda offer: offer[sort]) if sort else found

    def script(call):
        for size in (*sorted(pauses), len(tree)):
            call("search", query=tree[:size])
        if peeks:
            call("search", query=tree, sort="price")
            call("view_basket")
        call("add", offer=best(min, found, lambda offer: offer["price"])["id"])

    world = site({"search": search, "view_basket": list}, add=done)
    return Lesson(world, f"Add the cheapest {tree}", {"tree": tree}, script)
