"""Replay against a plain Playwright locator script: `python benchmarks/replay.py [FLOW ...]`.

Both use the same Chromium binary and a fresh context for every run, and take turns within one
process. The server's own data says whether each run did its job. Django's flow needs `django`.
"""

import argparse
import asyncio
import itertools
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

import apps
from playwright.async_api import async_playwright

import skilllab as sl
from skilllab.browser.install import find_chromium

REST_SECONDS = 0.4
"""Before each timed run, so that neither side pays for the other's clearing up or preparing."""
WORKERS = 4
KINDS = ["Bolt", "Nut", "Hinge", "Clamp", "Washer", "Rivet", "Bracket", "Dowel"]


@dataclass
class Flow:
    url: str
    inputs: Callable[[int], dict]
    demonstrate: Callable
    script: Callable
    is_done: Callable[[dict], bool]


def shop(stack, rows=0):
    url = stack.enter_context(apps.folder())

    def inputs(n):
        at = (n * 83 + 17) % (rows or 400)
        return {"product": f"{KINDS[at % 8]} {100 + at}", "person": f"Customer {n}"}

    def demonstrate(page, product, person):
        page.fill("Product", product)
        page.click("Search")
        page.click("Add", within=product)
        page.click("Checkout")
        page.fill("Deliver to", person)
        page.click("Place order")

    async def script(page, product, person):
        await page.get_by_label("Product").fill(product)
        await page.get_by_role("button", name="Search").click()
        row = page.locator("tr", has=page.get_by_text(product, exact=True))
        await row.get_by_role("button", name="Add").click()
        await page.get_by_role("button", name="Checkout").click()
        await page.get_by_label("Deliver to").fill(person)
        await page.get_by_role("button", name="Place order").click()
        await page.get_by_text("is placed").wait_for()

    def is_done(given):
        return apps.orders(url).count(given) == 1

    return Flow(f"{url}shop.html?rows={rows}", inputs, demonstrate, script, is_done)


def django(stack):
    admin = stack.enter_context(apps.django_admin())

    def inputs(n):
        person = {"name": f"Moss {n}", "email": f"moss{n}@example.org", "tier": apps.TIERS[n % 3]}
        return {"password": apps.PASSWORD, **person}

    def demonstrate(page, password, name, email, tier):
        page.fill("Username", "clerk")
        page.fill("Password", password)
        page.click("Log in")
        page.click("Add", within="Customers")
        page.fill("Name", name)
        page.fill("Email", email)
        page.select("Tier", tier)
        page.click("Save")

    async def script(page, password, name, email, tier):
        await page.get_by_label("Username").fill("clerk")
        await page.get_by_label("Password").fill(password)
        await page.get_by_role("button", name="Log in").click()
        await page.locator(".model-customer").get_by_role("link", name="Add").click()
        await page.get_by_label("Name").fill(name)
        await page.get_by_label("Email").fill(email)
        await page.get_by_label("Tier").select_option(tier)
        await page.get_by_role("button", name="Save", exact=True).click()
        await page.get_by_text("was added successfully").wait_for()

    def is_done(given):
        return (given["name"], given["email"], given["tier"], 0) in admin.customers()

    return Flow(admin.url, inputs, demonstrate, script, is_done)


FLOWS = {"shop": shop, "django": django, "20000-elements": lambda stack: shop(stack, rows=4000)}


class Race:
    def __init__(self, lab, browser, flow):
        self.lab, self.browser, self.flow = lab, browser, flow
        self.tasks = map(flow.inputs, itertools.count())
        demos = []
        for inputs in itertools.islice(self.tasks, 3):
            with lab.open(flow.url) as page, page.record(inputs=inputs) as recording:
                flow.demonstrate(page, **inputs)
            demos.append(recording.demo)
        self.skill = lab.synthesize(demos, name="flow")

    async def new_page(self):
        context = await self.browser.new_context(viewport={"width": 1024, "height": 640})
        return await context.new_page()

    async def playwright(self, inputs, page=None):
        """Gives the time at which the job was done, which is before the context is closed."""
        page = page or await self.new_page()
        await page.goto(self.flow.url)
        await self.flow.script(page, **inputs)
        done = time.perf_counter()
        await page.context.close()
        return done

    async def single(self, side):
        inputs = next(self.tasks)
        page = await self.new_page() if side == "prepared" else None
        await asyncio.sleep(REST_SECONDS)
        began = time.perf_counter()
        if side == "skilllab":
            run = self.lab.run(self.skill, inputs)
            done = time.perf_counter()
            assert run.ok, run
        else:
            done = await self.playwright(inputs, page)
        assert self.flow.is_done(inputs)
        return done - began

    async def batch(self, side, count):
        rows = list(itertools.islice(self.tasks, count))
        await asyncio.sleep(REST_SECONDS)
        began = time.perf_counter()
        if side == "skilllab":
            job = self.lab.dispatch(self.skill, rows, concurrency=WORKERS, progress=False)
            assert job.wait().frame["success"].all()
        else:
            queue = iter(rows)

            async def work():
                for inputs in queue:
                    await self.playwright(inputs)

            await asyncio.gather(*(work() for _ in range(WORKERS)))
        seconds = time.perf_counter() - began
        assert all(map(self.flow.is_done, rows))
        return count / seconds


async def medians(measure, sides, rounds):
    """The first round only warms up."""
    table = [[await measure(side) for side in sides] for _ in range(rounds + 1)]
    return [statistics.median(column) for column in zip(*table[1:], strict=True)]


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flows", nargs="*", default=list(FLOWS))
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--batch", type=int, default=32)
    options = parser.parse_args()
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_chromium())
        for name in options.flows:
            with ExitStack() as stack:
                lab = stack.enter_context(
                    sl.Lab(stack.enter_context(tempfile.TemporaryDirectory()))
                )
                race = Race(lab, browser, FLOWS[name](stack))
                sides = ("skilllab", "playwright", "prepared")
                ours, plain, prepared = await medians(race.single, sides, options.rounds)
                print(
                    f"{name}: one run {ours * 1000:.0f} ms; Playwright {plain * 1000:.0f} ms "
                    f"({plain / ours:.1f}x), with contexts prepared {prepared * 1000:.0f} ms "
                    f"({prepared / ours:.1f}x)",
                    flush=True,
                )
                if options.batch:
                    ours, plain = await medians(
                        lambda side, race=race: race.batch(side, options.batch), sides[:2], 3
                    )
                    print(
                        f"{name}: {WORKERS} workers {ours:.1f} runs/s; Playwright {plain:.1f} "
                        f"({ours / plain:.2f}x)",
                        flush=True,
                    )


if __name__ == "__main__":
    asyncio.run(main())
