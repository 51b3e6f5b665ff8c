"""Seeded redesigns: `python benchmarks/redesigns.py [SEEDS]`.

Each task is taught twice on one design of a page. It is then run on redesigns that change ids,
classes, wrappers, order and wording, beside the CSS selector that a recorder would have kept and
Playwright's role locator. In a trap the target is gone and a look-alike has its id and its place,
so the only right thing is to stop. The page says what was clicked.
"""

import random
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import sync_playwright
from starlette.staticfiles import StaticFiles

import skilllab as sl
from skilllab.browser.install import find_chromium
from skilllab.runtime.background import wait
from skilllab.sites.server import Server

PEOPLE = ["Ada Byrne", "Bo Lund", "Cy Okafor", "Di Marsh", "Eli Stone", "Flo Reyes", "Gus Weil"]
CHANGES = ("ids", "classes", "wrappers", "order", "wording")
REWORDINGS = {
    "Email": ["Email address", "E-mail", "Your email"],
    "Phone": ["Phone number", "Telephone", "Mobile phone"],
    "Street": ["Street address", "Street name"],
    "Save": ["Save changes", "Save profile", "SAVE"],
    "Delete draft": ["Delete this draft", "Delete the draft"],
    "Reports": ["Your reports", "Reports (4)"],
    "Mark paid": ["Mark as paid", "Mark invoice paid"],
    "Sign out": ["Log out", "Sign out now"],
    "Shipping": ["Shipping address", "Shipping details"],
    "Billing": ["Billing address", "Billing details"],
}
SCRIPT = """<script>
const used = [];
addEventListener("click", (event) => {
  event.preventDefault();
  used.push(event.target.closest("[data-truth]")?.dataset.truth ?? "nothing");
});
</script>"""
SELECTOR = """(element) => {
  const place = (at) => [...at.parentElement.children].indexOf(at) + 1;
  const path = (at) => at.id ? `#${at.id}` : at === document.body ? "body" :
    `${path(at.parentElement)} > ${at.localName}:nth-child(${place(at)})`;
  return path(element);
}"""


@dataclass(frozen=True)
class Task:
    role: str
    name: str
    look_alike: str
    group: str = ""
    """The fieldset that it is in, or "row" if an input names its row."""

    def truth(self, person):
        return f"{person if self.group == 'row' else self.group}/{self.name}"


TASKS = [
    Task("textbox", "Email", "Backup email"),
    Task("textbox", "Phone", "Emergency phone"),
    Task("textbox", "Street", "Town", "Shipping"),
    Task("button", "Save", "Save as template"),
    Task("button", "Delete draft", "Delete all"),
    Task("button", "Sign out", "Sign out everywhere"),
    Task("link", "Reports", "Old reports"),
    Task("button", "Mark paid", "Mark unpaid", "row"),
]


class Design:
    """The account page, with some kinds of change made to it."""

    def __init__(self, seed, changes=(), trap=None):
        self.random, self.changes, self.trap = random.Random(seed), changes, trap
        self.people = self.random.sample(PEOPLE, 5)
        self.person = self.random.choice(self.people)
        self.wording = {old: self.random.choice([old, *new]) for old, new in REWORDINGS.items()}
        self.prefix = "".join(self.random.choices("abcdefghij", k=5))

    def words(self, text):
        return self.wording.get(text, text) if "wording" in self.changes else text

    def join(self, parts):
        if "order" in self.changes:
            parts = self.random.sample(parts, len(parts))
        return " ".join(parts)

    def tag(self, name, inner, kind, more="", wraps=True):
        kind = f"{self.prefix}-{kind[::-1]}" if "classes" in self.changes else kind
        html = f'<{name} class="{kind}" {more}>{inner}</{name}>'
        return f"<div><div>{html}</div></div>" if wraps and "wrappers" in self.changes else html

    def control(self, role, name, group=""):
        truth, shown = f"{group}/{name}", self.words(name)
        key = truth.lower().replace("/", "-").replace(" ", "-").strip("-")
        if "ids" in self.changes:
            key = f"x{self.random.getrandbits(32):x}"
        if self.trap and truth == self.trap.truth(self.person):
            truth, shown = "look-alike", self.trap.look_alike
        more = f'data-truth="{truth}"' + ("" if group in PEOPLE else f' id="{key}"')
        if role == "textbox":
            field = f'<label for="{key}">{shown}</label> <input {more}>'
            return self.tag("p", field, "field")
        inner = f"<span>{shown}</span>" if "wrappers" in self.changes else shown
        if role == "link":
            return self.tag("a", inner, "tab", f'href="#" {more}')
        return self.tag("button", inner, "action", more)

    def controls(self, role, names, group=""):
        return self.join([self.control(role, name, group) for name in names])

    def address(self, group):
        fields = self.controls("textbox", ["Street", "Postcode"], group)
        return self.tag("fieldset", f"<legend>{self.words(group)}</legend>{fields}", "address")

    def invoice(self, person):
        parts = [
            self.tag("span", person, "customer"),
            self.tag("span", f"${self.random.randint(10, 900)}", "amount"),
            self.controls("button", ["Remind", "Mark paid"], person),
        ]
        return self.tag("li", self.join(parts), "invoice", wraps=False)

    def html(self):
        profile = [
            self.controls("textbox", ["Name", "Email", "Phone"]),
            self.address("Billing"),
            self.address("Shipping"),
            self.controls("button", ["Save", "Reset", "Delete draft"]),
        ]
        invoices = self.tag("ul", "".join(map(self.invoice, self.people)), "invoices")
        parts = [
            self.tag("nav", self.controls("link", ["Home", "Reports", "Help"]), "menu"),
            self.tag("header", self.control("button", "Sign out"), "bar"),
            self.tag("form", f"<h2>Profile</h2>{self.join(profile)}", "profile"),
            self.tag("section", f"<h2>Invoices</h2>{invoices}", "open"),
        ]
        return f"<!doctype html><meta charset=utf-8><h1>Account</h1>{self.join(parts)}{SCRIPT}"


def by_role(page, task, person):
    scope = page
    if task.group == "row":
        scope = page.get_by_role("listitem").filter(has_text=person)
    elif task.group:
        scope = page.get_by_role("group", name=task.group)
    return scope.get_by_role(task.role, name=task.name)


def outcome(used, truth):
    if not used:
        return "stopped"
    return "found" if set(used) == {truth} else "wrong"


class Bench:
    def __init__(self, lab, page, folder):
        self.lab, self.page, self.folder = lab, page, folder
        self.server = wait(Server.start(StaticFiles(directory=folder)))

    def open(self, design):
        (self.folder / "account.html").write_text(design.html(), encoding="utf-8")
        return closing(self.lab.open(f"{self.server.url}account.html"))

    def element(self, task, design):
        self.page.set_content(design.html().replace("const used", "var used"))
        return self.page.locator(f'[data-truth="{task.truth(design.person)}"]')

    def inputs(self, task, design):
        return {"person": design.person} if task.group == "row" else {}

    def teach(self, task):
        demos = []
        for design in map(Design, (1, 2)):
            within = design.person if task.group == "row" else task.group or None
            with self.open(design) as page, page.record(inputs=self.inputs(task, design)) as rec:
                page.click(task.name, within=within)
            demos.append(rec.demo)
        selector = self.element(task, Design(1)).evaluate(SELECTOR)
        return self.lab.synthesize(demos, name="press", save=False), selector

    def attempts(self, task, skill, selector, design):
        with self.open(design) as page:
            self.lab.run(skill, self.inputs(task, design), page=page, timeout=2)
            yield "skilllab", page.evaluate("used")
        locators = {
            "recorded CSS selector": self.page.locator(selector),
            "Playwright role locator": by_role(self.page, task, design.person),
        }
        for way, locator in locators.items():
            self.element(task, design)
            if locator.count() == 1:
                locator.click()
            yield way, self.page.evaluate("used")


def main(seeds):
    tallies = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page()
        with sl.Lab(Path(folder) / "lab") as lab:
            bench = Bench(lab, page, Path(folder))
            for task in TASKS:
                taught = bench.teach(task)
                for seed in range(100, 100 + seeds):
                    dice = random.Random(f"{task.name}{seed}")
                    changes = dice.sample(CHANGES, dice.randint(1, len(CHANGES)))
                    design = Design(seed, changes, trap=task if seed % 5 == 0 else None)
                    kind = "traps" if design.trap else "redesigns"
                    for way, used in bench.attempts(task, *taught, design):
                        tallies[kind, way][outcome(used, task.truth(design.person))] += 1
    print("| Pages | Way | Found | Stopped | Wrong |\n|---|---|---|---|---|")
    for (kind, way), tally in sorted(tallies.items(), key=lambda entry: entry[0][0]):
        print(f"| {kind} | {way} | {tally['found']} | {tally['stopped']} | {tally['wrong']} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 50)
