"""Skills taught by mouse and keyboard in real applications, judged by the applications' data.

pip install django && npm install --prefix /tmp/todo todomvc
python benchmarks/applications.py /tmp/todo/node_modules/todomvc [--runs 50] [--builds ...]
"""

import argparse
import json
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

import apps

import skilllab as sl

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from person import Person

STORED_TODOS = """Object.values(localStorage).flatMap(function todos(data) {
  if (typeof data === "string") try { data = JSON.parse(data) } catch { return [] }
  if (typeof data !== "object" || !data) return [];
  return "title" in data ? [[data.title, !!data.completed]] : Object.values(data).flatMap(todos);
})"""
CHORES = [
    f"{verb} the {thing}"
    for verb in ("Wash", "Mend", "Sell", "Paint")
    for thing in ("car", "car seat", "gate", "boat", "shed", "door")
]


def learn(lab, url, name, act, lessons, prepare=lambda page, inputs: None):
    demos = []
    for inputs in lessons:
        with lab.open(url) as page:
            prepare(page, inputs)
            with page.record(inputs=inputs) as recording:
                act(page, **inputs)
        demos.append(recording.demo)
    return lab.synthesize(demos, name=name)


def verdict(run, before, after, wanted):
    if after == wanted:
        return "right" if run.ok else f"false alarm ({run.error})"
    return f"stopped ({run.error})" if after == before and not run.ok else "WRONG"


def sign_in(page, password):
    person = Person(page)
    person.retype("#id_username", "clerk")
    person.retype("#id_password", password)
    person.press("Enter")


def add_customer(page, password, name, email, tier, on_hold):
    person = Person(page)
    sign_in(page, password)
    person.click(".model-customer .addlink")
    person.retype("#id_name", name)
    person.retype("#id_email", email)
    person.press("Tab")
    page.keyboard.type(tier)
    if on_hold:
        person.click("#id_on_hold")
    person.click("[name=_save]")


def change_email(page, password, name, email):
    person = Person(page)
    sign_in(page, password)
    person.click("a", "Customers")
    person.retype("#searchbar", name)
    person.press("Enter")
    person.click("#result_list a", name)
    person.retype("#id_email", email)
    person.click("[name=_save]")


def django(lab, runs):
    rng = random.Random(0)

    def newcomer(n):
        return {
            "password": apps.PASSWORD,
            "name": f"{rng.choice(['Fern', 'Moss', 'Reed & Sons', 'O’Hare'])} {n}",  # noqa: RUF001
            "email": f"hello{n}@example.org",
            "tier": apps.TIERS[n % 3],
            "on_hold": n % 2 == 0,
        }

    names = rng.sample(apps.NAMES, len(apps.NAMES))

    def change(n):
        return {
            "password": apps.PASSWORD,
            "name": names[n % len(names)],
            "email": f"n{n}@example.net",
        }

    with apps.django_admin() as admin:
        skill = learn(lab, admin.url, "add-customer", add_customer, map(newcomer, range(3)))
        for n in range(3, 3 + runs):
            inputs, before = newcomer(n), admin.customers()
            wanted = before | {tuple(inputs.values())[1:]}
            yield skill.name, verdict(lab.run(skill, inputs), before, admin.customers(), wanted)
        skill = learn(lab, admin.url, "change-email", change_email, map(change, range(3)))
        for n in range(3, 3 + runs):
            inputs, before = change(n), admin.customers()
            wanted = {
                (name, inputs["email"] if name == inputs["name"] else email, *rest)
                for name, email, *rest in before
            }
            yield skill.name, verdict(lab.run(skill, inputs), before, admin.customers(), wanted)


def tidy_list(page, add, finish, remove):
    person = Person(page)
    person.retype("#new-todo", add)
    person.press("Enter")
    _, y = person.point("#todo-list label", finish)
    x, _ = person.point("#todo-list .toggle")
    page.mouse.click(x, y)
    person.hover("#todo-list label", remove)
    person.click("#todo-list li:hover .destroy")


def todomvc(lab, url, build, runs):
    def chores(seed):
        rng = random.Random(seed)
        add, *listed = rng.sample(CHORES, rng.randint(4, 7))
        finish, remove = rng.sample(listed, 2)
        return {"add": add, "finish": finish, "remove": remove}, listed

    lists = {}

    def task(seed):
        inputs, lists[json.dumps(inputs)] = chores(seed)
        return inputs

    def prepare(page, inputs):
        for chore in lists[json.dumps(inputs)]:
            Person(page).retype("#new-todo", chore)
            page.keyboard.press("Enter")

    def stored(page):
        page.snapshot()
        return sorted(map(tuple, page.evaluate(STORED_TODOS)))

    url = f"{url}examples/{build}/"
    skill = learn(lab, url, f"todomvc-{build}", tidy_list, map(task, range(3)), prepare)
    for inputs in map(task, range(100, 100 + runs)):
        with lab.open(url) as page:
            prepare(page, inputs)
            before, run = stored(page), lab.run(skill, inputs, page=page)
            left = {*lists[json.dumps(inputs)], inputs["add"]} - {inputs["remove"]}
            wanted = sorted((chore, chore == inputs["finish"]) for chore in left)
            yield skill.name, verdict(run, before, stored(page), wanted)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("todomvc", help="the folder of the npm package")
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--builds", nargs="*", default=["react", "backbone"])
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as home,
        sl.Lab(home) as lab,
        apps.folder(options.todomvc) as url,
    ):
        suites = [todomvc(lab, url, build, options.runs) for build in options.builds]
        for suite in (*suites, django(lab, options.runs)):
            for (name, outcome), count in Counter(suite).items():
                print(f"{name:20} {count:3} {outcome}", flush=True)


if __name__ == "__main__":
    main()
