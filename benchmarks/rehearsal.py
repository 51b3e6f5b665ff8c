"""How long a rehearsal takes, and that verifying and rehearsing leave a server's data alone.

An agent is played by a script: only the lab's part is timed, from the write to its card.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import apps

import skilllab as sl
from skilllab.sites.fulfilment import script

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from asking import Errand, click
from providers import call
from servers import Server


def rehearse(lab, page, write, times, think):
    """Rejects the same write many times. Gives the seconds to each card, and the last card."""
    asked, servers, seconds = [], [], []

    def after_thinking(heard):
        time.sleep(think)
        said = write(heard) if callable(write) else write
        asked.append(time.perf_counter())
        return said

    def start_server(files):
        servers.append(Server(files))
        return servers[-1]

    agent = Errand(lab, start_server, page, *[after_thinking] * times, timeout=3600)
    for _ in range(times):
        card = lab.decisions.next()
        seconds.append(time.perf_counter() - asked[-1])
        lab.reject(card)
    assert agent.run.ok, agent.run
    servers[0].close()
    return seconds, card


def report(name, seconds, is_unchanged):
    first, *rest = (1000 * each for each in seconds)
    slow = statistics.quantiles(rest, n=20, method="inclusive")[-1]
    data = "unchanged" if is_unchanged else "CHANGED"
    print(f"| {name} | {first:.0f} | {statistics.median(rest):.0f} | {slow:.0f} | {data} |")
    return is_unchanged


def market(lab, *options):
    with lab.open("market", seed=1) as page:
        before, product = page.state, page.call("search_products")["products"][0]
        seconds, card = rehearse(lab, page, call("add_to_cart", product_id=product["id"]), *options)
        assert card.changes[0].record == product["name"], card
        return report("Market", seconds, page.state == before)


def fulfilment(lab, *options):
    with lab.open("fulfilment", seed=1) as page:
        before = page.state  # read from the server
        demos = [script.demonstrate(page, *lesson, by="tools") for lesson in script.LESSONS]
        page.restore(before)
        assert lab.verify(lab.synthesize(demos, name="fulfil")).ok
        order, item = next(
            (name, item)
            for name, order in before["orders"].items()
            for item in order["items"]
            if before["stock"][item["sku"]]["available"] >= item["quantity"]
        )
        write = call("reserve", order_id=order, sku=item["sku"], quantity=item["quantity"])
        seconds, card = rehearse(lab, page, write, *options)
        assert len(card.changes) == 2, card
        return report("Fulfilment", seconds, page.state == before)


def django(lab, *options):
    def everything():
        tables = admin.sql("select name from sqlite_master where type = 'table'")
        return json.dumps([admin.sql(f"select * from {name}") for (name,) in tables])

    with apps.django_admin() as admin, lab.open(f"{admin.url}crm/customer/1/change/") as page:
        page.fill("Username", "clerk")
        page.fill("Password", apps.PASSWORD)
        page.click("Log in")
        page.save_login("clerk")
        address, demos = page.url, []
        for email in ("a@example.org", "b@example.org"):
            with page.record(inputs={"email": email}) as recording:
                page.fill("Email", email)
                page.click("Save and continue editing")
            demos.append(recording.demo)
            page.goto(address)
        before = everything()
        verdict = lab.verify(lab.synthesize(demos, name="change-email"))
        assert "would send POST" in verdict.model_dump_json(), verdict
        page.fill("Email", "new@example.org")
        seconds, card = rehearse(lab, page, click('button "Save"'), *options)
        assert card.sends[0].fields["email"] == "new@example.org", card
        return report("Django's admin", seconds, everything() == before)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rehearsals", type=int, default=50)
    parser.add_argument("--think", type=float, default=0.3, help="seconds before each write")
    options = parser.parse_args()
    print("| Site | First, ms | Median, ms | 95th, ms | Data |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as home, sl.Lab(Path(home, "lab")) as lab:
        sites = (market, fulfilment, django)
        verdicts = [site(lab, options.rehearsals, options.think) for site in sites]
    sys.exit(not all(verdicts))


main()
