"""Rules that people state in passing, each taught on three seeds and judged on others."""

from datetime import date, timedelta
from itertools import accumulate
from operator import itemgetter

import pytest
from simulated import Lesson, Unsolvable, judged, taught
from tool_tasks import PEOPLE, TREES, code, day, done, rows, site

RULES = []


def rule(make):
    RULES.append(make)
    return make


def choosing(records, goal, chosen, listed=None, **inputs):
    """The records are listed, and each chosen one is picked."""

    def script(call):
        call("list_items")
        if chosen is None:
            raise Unsolvable
        for record in chosen if isinstance(chosen, list) else [chosen]:
            call("pick", id=record["id"])

    reads = {"list_items": lambda: {"items": records, **(listed or {})}}
    return Lesson(site(reads, pick=done), goal.format(**inputs), inputs, script)


def sending(found, goal, calls, **inputs):
    """Something is read, and each set of arguments is sent."""

    def script(call):
        call("get_facts")
        for arguments in calls:
            call("send", **arguments)

    tools = site({"get_facts": lambda: found}, send=done)
    return Lesson(tools, goal.format(**inputs), inputs, script)


def greatest(chance, goal, field, make):
    """`make` gives a size, and how it is written."""
    sizes = [make() for _ in range(8)]
    records = [{"id": code(chance), field: text} for _, text in sizes]
    return choosing(records, goal, records[sizes.index(max(sizes, key=itemgetter(0)))])


def money(chance, most=90):
    return chance.randint(100, 100 * most) / 100


@rule
def cheapest_with_shipping(chance):
    offers = rows(chance, 6, 9, price=lambda: money(chance), shipping=lambda: money(chance, 30))
    best = min(offers, key=lambda offer: offer["price"] + offer["shipping"])
    return choosing(offers, "Buy the cheapest offer including shipping", best)


@rule
def lowest_unit_price(chance):
    bags = rows(chance, 6, 9, price=lambda: money(chance), weight_kg=lambda: money(chance, 9))
    best = min(bags, key=lambda bag: bag["price"] / bag["weight_kg"])
    return choosing(bags, "Buy the bag with the lowest price per kg", best)


@rule
def a_tie_broken_by_a_second_key(chance):
    tickets = rows(
        chance, 8, 10, priority=lambda: chance.randint(1, 3), opened=lambda: str(day(chance))
    )
    best = min(tickets, key=lambda ticket: (-ticket["priority"], ticket["opened"]))
    return choosing(tickets, "Take the highest priority, and of those the oldest", best)


@rule
def a_level_in_words(chance):
    levels = chance.sample(list(enumerate(["Low", "Medium", "High", "Urgent"])), 3)
    tickets = [{"id": code(chance), "priority": word} for _, word in levels]
    return choosing(tickets, "Take the highest priority", tickets[levels.index(max(levels))])


@rule
def the_latest_version(chance):
    def make():
        parts = (chance.randint(1, 2), chance.randint(0, 14), chance.randint(0, 12))
        return parts, ".".join(map(str, parts))

    return greatest(chance, "Install the latest version", "version", make)


@rule
def sizes_in_mixed_units(chance):
    def make():
        size, (unit, scale) = money(chance, 900), chance.choice([("KB", 1e3), ("MB", 1e6)])
        return size * scale, f"{size} {unit}"

    return greatest(chance, "Delete the largest file", "size", make)


@rule
def shortened_counts(chance):
    def make():
        size, (mark, scale) = chance.randint(2, 999), chance.choice([("", 1), ("", 1), ("K", 1e3)])
        return size * scale, f"{size}{mark}"

    return greatest(chance, "Like the video with the most views", "views", make)


@rule
def times_ago(chance):
    def make():
        units = [("minutes", 1), ("hours", 60), ("days", 1440), ("months", 44000)]
        count, (unit, scale) = chance.randint(2, 11), chance.choice(units)
        return -count * scale, f"{count} {unit} ago"

    return greatest(chance, "Open the most recent note", "updated", make)


@rule
def free_is_cheapest(chance):
    def make():
        price = money(chance) * (chance.random() > 0.06)
        return -price, f"${price:.2f}" if price else "Free"

    return greatest(chance, "Choose the cheapest delivery", "price", make)


@rule
def a_blank_price_does_not_compete(chance):
    goods = rows(chance, 5, 7, price=lambda: money(chance))
    best = min(goods, key=itemgetter("price"))
    goods.insert(chance.randrange(5), {"id": code(chance), "price": ""})
    return choosing(goods, "Buy the cheapest", best)


@rule
def odd_numbers(chance):
    seats = rows(chance, 7, 10, seat=lambda: chance.randint(1, 60))
    return choosing(seats, "Block every odd seat", [s for s in seats if s["seat"] % 2])


@rule
def missing_from_another_list(chance):
    people = [{"id": code(chance), "name": name} for name in chance.sample(PEOPLE, 6)]
    members = chance.sample(people, chance.randint(1, 3))
    listed = {"members": [{"person": member["id"]} for member in members]}
    others = [person for person in people if person not in members]
    return choosing(people, "Invite everyone who is no member yet", others, listed)


@rule
def older_than_some_days(chance):
    today, days = day(chance), chance.randint(25, 60)
    notes = rows(chance, 7, 10, created=lambda: str(today - timedelta(chance.randint(1, 90))))
    old = [note for note in notes if (today - date.fromisoformat(note["created"])).days > days]
    return choosing(
        notes, "Archive what is older than {days} days", old, {"today": str(today)}, days=days
    )


@rule
def having_every_tag(chance):
    hotels = rows(
        chance, 10, 14, tags=lambda: chance.sample(TREES[:5], 3), price=lambda: money(chance)
    )
    wanted = chance.sample(TREES[:5], chance.randint(1, 2))
    fitting = [hotel for hotel in hotels if set(wanted) <= set(hotel["tags"])]
    best = min(fitting, key=itemgetter("price"), default=None)
    return choosing(hotels, "Book the cheapest with all of {wanted}", best, wanted=wanted)


@rule
def a_preference(chance):
    goods = rows(chance, 4, 6, brand=lambda: chance.choice(TREES[:7]), price=lambda: money(chance))
    brand = chance.choice(TREES[:7])
    best = min([g for g in goods if g["brand"] == brand] or goods, key=itemgetter("price"))
    return choosing(
        goods, "Buy the cheapest {brand}, or else the cheapest of all", best, brand=brand
    )


@rule
def the_best_of_nested_lists(chance):
    hotels = rows(chance, 3, 4, rooms=lambda: rows(chance, 2, 4, price=lambda: money(chance)))
    best = min((room for hotel in hotels for room in hotel["rooms"]), key=itemgetter("price"))
    return choosing(hotels, "Book the cheapest room of any hotel", best)


@rule
def a_variant_of_a_product(chance):
    def variants():
        return [{"id": code(chance), "size": size} for size in chance.sample("SML", 3)]

    products = [{"name": name, "variants": variants()} for name in chance.sample(TREES, 5)]
    variant = chance.choice((product := chance.choice(products))["variants"])
    return choosing(
        products, "Add {name} in size {size}", variant, name=product["name"], size=variant["size"]
    )


@rule
def while_a_budget_lasts(chance):
    bills, budget = rows(chance, 7, 9, amount=lambda: money(chance)), chance.randint(100, 300)
    totals = accumulate(bill["amount"] for bill in bills)
    paid = [bill for bill, total in zip(bills, totals, strict=True) if total <= budget]
    return choosing(bills, "Pay in order until ${budget} runs out", paid, budget=budget)


@rule
def all_but_the_newest(chance):
    backups = rows(chance, 4, 8, created=lambda: str(day(chance)))
    newest = max(backups, key=itemgetter("created"))
    return choosing(backups, "Delete all except the newest", [b for b in backups if b != newest])


@rule
def the_first_few_that_pass(chance):
    tickets = rows(chance, 7, 10, status=lambda: chance.choice(["open", "open", "closed"]))
    count = chance.randint(2, 4)
    first = [ticket for ticket in tickets if ticket["status"] == "open"][:count]
    return choosing(tickets, "Assign the first {count} open tickets", first, count=count)


@rule
def a_word_of_the_goal(chance):
    topics = ["invoice", "meeting", "lunch"]
    mail = rows(chance, 7, 9, subject=lambda: f"{chance.choice(TREES)} {chance.choice(topics)}")
    flagged = [message for message in mail if "invoice" in message["subject"]]
    return choosing(mail, "Flag every message that mentions invoice", flagged)


@rule
def the_lesser_of_two(chance):
    left, wanted = chance.randint(3, 20), chance.randint(3, 20)
    return sending(
        {"left": left}, "Order up to {wanted}", [{"units": min(left, wanted)}], wanted=wanted
    )


@rule
def a_percentage_off(chance):
    price, off = chance.randint(20, 300), chance.choice([5, 10, 15, 20, 25, 30])
    calls = [{"price": round(price * (100 - off) / 100, 2)}]
    return sending({"price": price}, "Take {off}% off", calls, off=off)


@rule
def whole_packs(chance):
    units, size = chance.randint(13, 90), chance.choice([4, 6, 8, 12])
    return sending(
        {"pack_size": size}, "Order {units}", [{"packs": -(-units // size)}], units=units
    )


@rule
def the_nights_between_dates(chance):
    start, nights = day(chance), chance.randint(2, 12)
    stay = {"start": str(start), "end": str(start + timedelta(nights))}
    return sending(
        {}, "Stay from {start} to {end}", [{"day": stay["start"], "nights": nights}], **stay
    )


@rule
def the_end_of_a_meeting(chance):
    start, length = 15 * chance.randint(32, 64), chance.choice([30, 45, 60, 90])
    begins, ends = (f"{at // 60:02}:{at % 60:02}" for at in (start, start + length))
    return sending({}, "Meet for {length} at {start}", [{"end": ends}], start=begins, length=length)


@rule
def the_total_of_lines(chance):
    lines = rows(chance, 2, 5, price=lambda: money(chance), quantity=lambda: chance.randint(1, 5))
    total = round(sum(line["price"] * line["quantity"] for line in lines), 2)
    return sending({"lines": lines}, "Charge the total", [{"total": total}])


@rule
def more_than_the_highest(chance):
    bids = rows(chance, 3, 6, amount=lambda: chance.randint(20, 400))
    calls = [{"amount": max(bid["amount"] for bid in bids) + 5}]
    return sending({"bids": bids}, "Bid 5 more than the highest bid", calls)


@rule
def counting_the_turns(chance):
    count, name = chance.randint(2, 5), chance.choice(TREES)
    calls = [{"name": f"{name} {at}"} for at in range(1, count + 1)]
    return sending({}, "Make {count} rooms called {name}", calls, count=count, name=name)


@rule
def each_item_with_its_place(chance):
    tracks = chance.sample(TREES, chance.randint(2, 5))
    calls = [{"track": track, "place": at} for at, track in enumerate(tracks, 1)]
    return sending({}, "Add the tracks in order", calls, tracks=tracks)


@rule
def two_lists_side_by_side(chance):
    items = chance.sample(TREES, chance.randint(2, 4))
    counts = [chance.randint(2, 30) for _ in items]
    calls = [{"item": item, "count": count} for item, count in zip(items, counts, strict=True)]
    return sending({}, "Order these", calls, items=items, counts=counts)


@rule
def a_switch_that_is_not_yet_as_wanted(chance):
    now, wanted = chance.random() < 0.5, chance.random() < 0.5
    return sending({"dark": now}, "Set dark mode to {dark}", [{}] * (now != wanted), dark=wanted)


@rule
def a_condition_that_every_demonstration_met(chance):
    price, limit = money(chance), chance.randint(30, 90)

    def script(call):
        call("get_offer")
        if price >= limit:
            raise Unsolvable
        call("buy")

    tools = site({"get_offer": lambda: {"price": price, "stock": 3}}, buy=done)
    return Lesson(tools, f"Buy it if it costs under ${limit}", {"limit": limit}, script)


@rule
def the_cheapest_of_either(chance):
    flights = rows(
        chance, 8, 10, city=lambda: chance.choice(TREES[:5]), price=lambda: money(chance)
    )
    one, other = chance.sample(TREES[:5], 2)
    fitting = [flight for flight in flights if flight["city"] in (one, other)]
    best = min(fitting, key=itemgetter("price"), default=None)
    return choosing(flights, "Book the cheapest to {one} or {other}", best, one=one, other=other)


@rule
def times_in_several_zones(chance):
    def make():
        hour, minute, zone = chance.randint(8, 20), chance.randint(0, 59), chance.randint(-5, 5)
        return 60 * (hour - zone) + minute, f"2030-05-01T{hour:02}:{minute:02}:00{zone:+03}:00"

    return greatest(chance, "Take the latest", "departs", make)


@rule
def falling_in_a_month(chance):
    receipts = rows(
        chance, 9, 12, date=lambda: str(date(2030, chance.randint(1, 4), chance.randint(1, 28)))
    )
    month = date.fromisoformat(receipts[chance.randrange(9)]["date"])
    chosen = [receipt for receipt in receipts if receipt["date"].startswith(f"{month:%Y-%m}")]
    return choosing(receipts, "Export those of {month}", chosen, month=f"{month:%B}")


@rule
def last_first(chance):
    changes = rows(chance, 3, 6)
    return choosing(changes, "Undo every change", changes[::-1])


@rule
def a_list_with_one_more(chance):
    *tags, tag = chance.sample(TREES, chance.randint(2, 4))
    return sending({"tags": tags}, "Tag it {tag}", [{"tags": [*tags, tag]}], tag=tag)


@rule
def a_list_made_of_another(chance):
    lines = rows(chance, 2, 5, quantity=lambda: chance.randint(1, 9), price=lambda: money(chance))
    again = [{"sku": line["id"], "count": line["quantity"]} for line in lines]
    return sending({"lines": lines}, "Order it again", [{"lines": again}])


@rule
def a_list_written_as_text(chance):
    goods = [(money(chance), code(chance), name) for name in chance.sample(PEOPLE, 5)]
    lines = (f"- {name} (id: {key}) ${price:.2f}" for price, key, name in goods)
    return sending("\n".join(["Found 5:", *lines]), "Add the cheapest", [{"id": min(goods)[1]}])


@rule
def rows_of_bare_cells(chance):
    cells = [[code(chance), name, money(chance)] for name in chance.sample(TREES, 6)]
    return sending({"rows": cells}, "Add the largest", [{"id": max(cells, key=itemgetter(2))[0]}])


def paging(chance, count_of):
    """Every page is read, and the cheapest record is picked."""
    goods = rows(chance, 3, 14, price=lambda: money(chance))

    def script(call):
        for page in range(1, (len(goods) + 3) // 4 + 1):
            call("list_items", page=page)
        call("pick", id=min(goods, key=itemgetter("price"))["id"])

    def list_items(page):
        return {"items": goods[4 * page - 4 : 4 * page], **count_of(goods)}

    return Lesson(site({"list_items": list_items}, pick=done), "Buy the cheapest", {}, script)


@rule
def pages_up_to_their_number(chance):
    return paging(chance, lambda goods: {"total_pages": (len(goods) + 3) // 4})


@rule
def pages_up_to_the_total(chance):
    return paging(chance, lambda goods: {"total": len(goods)})


@rule
def trying_from_the_cheapest(chance):
    goods = rows(chance, 5, 7, price=lambda: money(chance))
    stocked = {each["id"]: chance.random() < 0.4 for each in goods}

    def script(call):
        call("list_items")
        for each in sorted(goods, key=itemgetter("price")):
            if call("check_stock", id=each["id"])["in_stock"]:
                call("pick", id=each["id"])
                return
        raise Unsolvable

    reads = {"list_items": lambda: goods, "check_stock": lambda id: {"in_stock": stocked[id]}}
    return Lesson(site(reads, pick=done), "Buy the cheapest that is in stock", {}, script)


@rule
def another_tool_for_each_status(chance):
    tools = {"draft": "send", "overdue": "remind"}
    bills = rows(chance, 5, 7, status=lambda: chance.choice([*tools, "paid"]))

    def script(call):
        call("list_items")
        for bill in bills:
            if bill["status"] in tools:
                call(tools[bill["status"]], id=bill["id"])

    return Lesson(
        site({"list_items": lambda: bills}, send=done, remind=done), "Tidy up", {}, script
    )


@pytest.mark.parametrize("task", RULES, ids=lambda task: task.__name__)
def test_the_rule_holds_on_other_data(task):
    skill = taught(task, 3)
    assert judged(task, skill, range(1000, 1020)) == {"right": 20}, skill.protocol
