"""Seeded tasks on pages with no tools. The page, not the run, says what was done."""

from dataclasses import dataclass

KIT = """<!doctype html><main></main><p role=status></p><script>
const $ = (selector) => document.querySelector(selector);
const NAMES = ["Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Maple", "Oak", "Pine",
  "Rowan", "Spruce", "Teak", "Willow", "Yew", "Aspen"];
let state, writes = [];
const int = (low, high) => {
  state = state * 48271 % 2147483647;
  return low + Math.floor(state / 2147483647 * (high - low + 1));
};
const pick = (list) => list[int(0, list.length - 1)];
const names = (count) => NAMES.map((name) => [int(0, 1e6), name]).sort((a, b) => a[0] - b[0])
  .slice(0, count).map((pair) => pair[1]);
const each = (list, draw) => list.map(draw).join("");
const draw = (html) => { $("main").innerHTML = html; };
const tell = (text) => { writes.push(text); $("[role=status]").textContent = text; };
const table = (heads, rows) => `<table><thead><tr>${each(heads, (h) => `<th>${h}`)}<tbody>`
  + each(rows, (cells) => `<tr>${each(cells, (cell) => `<td>${cell}`)}`) + "</table>";
const button = (label, code) => `<button onclick="${code}">${label}</button>`;
function start(seed) { state = (seed + 7) ** 3 * 7919 % 2147483646 + 1; int(0, 1); return build(seed); }
function build(seed) { BUILD }
</script>"""
TASKS = []


@dataclass
class Task:
    """`build` draws the page, and returns {goal, inputs, wanted: the writes, output?, ...}."""

    name: str
    build: str
    demos: int
    show: object

    @property
    def html(self):
        return KIT.replace("BUILD", self.build)

    def shown(self, lab, url):
        for seed in range(self.demos):
            with lab.open(url) as page:
                told = page.evaluate(f"start({seed})")
                with page.record(told["goal"], told["inputs"]) as recording:
                    self.show(page, recording, told)
                assert page.evaluate("writes") == told["wanted"]
                yield recording.demo

    def outcome(self, lab, url, skill, seed):
        with lab.open(url) as page:
            told = page.evaluate(f"start({seed})")
            run = lab.run(skill, told["inputs"], page=page, timeout=60)
            writes = page.evaluate("writes")
        if told["wanted"] is None:
            is_right = not writes and not run.ok
        else:
            is_right = run.ok and writes == told["wanted"]
            is_right = is_right and told.get("output", run.output) == run.output
        return "right" if is_right else f"{run!r} wrote {writes}, for {told}"


def task(build, demos=3):
    def add(show):
        TASKS.append(Task(show.__name__, build, demos, show))

    return add


@task("""
  const limit = int(20, 40);
  window.files = names(int(6, 9)).map((name, at) => ({name, age: at < 2 ? limit + at : int(1, 60)}))
    .sort((a, b) => a.name.localeCompare(b.name));
  window.show = () => draw(table(["File", "Days idle", ""],
    files.map((f) => [f.name, f.age, button("Archive", `archive('${f.name}')`)])));
  window.archive = (name) => { files = files.filter((f) => f.name != name); show(); tell(`Archived ${name}`); };
  show();
  const old = files.filter((f) => f.age > limit).map((f) => f.name);
  return {goal: `Archive files idle for more than ${limit} days`, inputs: {limit}, old,
    wanted: old.map((name) => `Archived ${name}`)};
""")
def each_row_of_a_table_that_is_redrawn(page, _, told):
    for name in told["old"]:
        page.click("Archive", within=name)


@task("""
  const all = names(8), people = all.filter(() => int(0, 1)).reverse().slice(0, 4);
  draw(each(all, (name) => `<label><input type=checkbox value=${name}> ${name}</label><br>`)
    + button("Invite", "tell('Invited ' + [...document.querySelectorAll(':checked')].map((b) => b.value).sort())"));
  return {goal: `Invite ${people.join(", ")}`, inputs: {people}, wanted: [`Invited ${people.toSorted()}`]};
""")
def tick_each_name_of_a_list(page, _, told):
    for name in told["inputs"]["people"]:
        page.check(name)
    page.click("Invite")


@task("""
  const items = names([2, 3, 1][seed] ?? int(1, 5)).map((name) => ({name, count: int(2, 30)}));
  draw(`<label>Tree <input id=tree></label> <label>Count <input id=count></label>`
    + button("Add", "tell(`Added ${count.value} ${tree.value}`); tree.value = count.value = ''"));
  return {goal: "Enter the order", inputs: {items}, wanted: items.map((i) => `Added ${i.count} ${i.name}`)};
""")
def fill_a_form_for_each_item(page, _, told):
    for item in told["inputs"]["items"]:
        page.fill("Tree", item["name"])
        page.fill("Count", item["count"])
        page.click("Add")


@task("""
  const budget = int(60, 90), cards = names(9).map((name) => ({name, price: int(2000, 12000) / 100, stars: int(1000, 4999) / 1000}));
  cards[int(0, 8)] = {name: "Poplar", price: budget + 5, stars: 5};
  draw(each(cards, (c) => `<article><h3>${c.name}</h3><span class=price>$${c.price.toFixed(2)}</span>
    <span class=rating>${c.stars} stars</span> ${button("Book", `tell('Booked ${c.name}')`)}</article>`));
  const [best] = cards.filter((c) => c.price <= budget).sort((a, b) => b.stars - a.stars);
  return {goal: `Book the best rated cabin for at most $${budget}`, inputs: {budget}, name: best.name,
    wanted: [`Booked ${best.name}`]};
""")
def best_card_within_a_budget(page, _, told):
    page.click("Book", within=told["name"])


@task("""
  const rows = names([7, 3, 11][seed] ?? int(1, 16)).map((name) => ({Tree: name, Height: `${int(2, 40)}`}));
  window.show = (at) => draw(table(["Tree", "Height"], rows.slice(at, at + 4).map(Object.values))
      .replace("<table>", "<table aria-label=Trees>")
    + `<button onclick=show(${at + 4}) ${at + 4 < rows.length ? "" : "disabled"}>Next</button>`);
  show(0);
  return {goal: "List every tree", inputs: {}, pages: Math.ceil(rows.length / 4), wanted: [], output: rows};
""")
def gather_a_table_across_pages(page, recording, told):
    for at in range(told["pages"]):
        if at:
            page.click("Next")
        recording.read("Trees", name="trees")


@task("""
  const rows = names([8, 4, 12][seed] ?? int(2, 16)).map((name) => ({name, status: pick(["Pending", "Paid"])}));
  window.show = (at) => draw(table(["Payee", "Status", ""],
      rows.slice(at, at + 4).map((r) => [r.name, r.status, button("Remind", `tell('Reminded ${r.name}')`)]))
    + (at + 4 < rows.length ? button("Older", `show(${at + 4})`) : ""));
  show(0);
  return {goal: "Remind everyone who is pending", inputs: {}, rows,
    wanted: rows.filter((r) => r.status == "Pending").map((r) => `Reminded ${r.name}`)};
""")
def act_on_the_rows_of_every_page(page, _, told):
    for at, row in enumerate(told["rows"]):
        if at and not at % 4:
            page.click("Older")
        if row["status"] == "Pending":
            page.click("Remind", within=row["name"])


@task("""
  const all = names(12), place = [7, 1, 10][seed] ?? int(0, 11), there = seed % 4 != 3;
  window.show = (open) => draw(each([0, 1, 2, 3], (at) => `<section><h3>${button(`Shelf ${"ABCD"[at]}`, `show(${at})`)}</h3>`
    + (at == open ? `<ul>${each(all.slice(3 * at, 3 * at + 3), (n) => `<li><a href=# onclick="tell('Took ${n}')">${n}</a>`)}</ul>` : "")
    + "</section>"));
  show(-1);
  const name = there ? all[place] : "Poplar";
  return {goal: `Take ${name}`, inputs: {name}, shelves: "ABCD".slice(0, 1 + place / 3), wanted: there ? [`Took ${name}`] : null};
""")
def open_sections_until_it_shows(page, _, told):
    for letter in told["shelves"]:
        page.click(f"Shelf {letter}")
    page.click(told["inputs"]["name"])


@task(
    """
  const from = int(4, 9), level = from + ([3, -2, 1, -3][seed] ?? int(-3, 5));
  draw(`<p>Temperature: <output>${from}</output></p>` + button("Colder", "$('output').value--")
    + button("Warmer", "$('output').value++") + button("Apply", "tell('Set to ' + $('output').value)"));
  return {goal: `Set it to ${level}`, inputs: {level}, gap: level - from, wanted: [`Set to ${level}`]};
""",
    demos=4,
)
def step_either_way(page, _, told):
    for _ in range(abs(told["gap"])):
        page.click("Warmer" if told["gap"] > 0 else "Colder")
    page.click("Apply")


@task("""
  const code = `${pick(NAMES).toUpperCase()}-${int(1000, 9999)}`;
  window.second = () => draw(`<label>Code <input></label>` + button("Verify", "tell('Verified ' + $('input').value)"));
  draw(`<p>Hello ${pick(NAMES)}.</p><p id=mail>Your code is ${code}. It lasts ${int(2, 9)} hours.</p>` + button("Continue", "second()"));
  return {goal: "Verify with the code", inputs: {}, code, wanted: [`Verified ${code}`]};
""")
def retype_part_of_an_earlier_page(page, _, told):
    page.click("Continue")
    page.fill("Code", told["code"])
    page.click("Verify")


@task("""
  const price = int(200, 9000) / 100, count = int(2, 9), total = (price * count).toFixed(2);
  draw(`<dl><dt>Unit price<dd>$${price.toFixed(2)}<dt>In stock<dd>${int(10, 99)}</dl><label>Total <input></label>`
    + button("Quote", "tell('Quoted ' + $('input').value)"));
  return {goal: `Quote for ${count}`, inputs: {count}, total, wanted: [`Quoted ${total}`]};
""")
def multiply_a_shown_price(page, _, told):
    page.fill("Total", told["total"])
    page.click("Quote")


@task("""
  const rows = names(6).map((name) => [name, `${int(100, 999)}`, `${int(1000, 9999)}`]), [name, , extension] = pick(rows);
  draw(table(["Name", "Room", "Extension"], rows) + `<label>Dial <input></label>` + button("Call", "tell('Called ' + $('input').value)"));
  return {goal: `Call ${name}`, inputs: {name}, extension, wanted: [`Called ${extension}`]};
""")
def look_a_value_up_in_a_row(page, _, told):
    page.fill("Dial", told["extension"])
    page.click("Call")


@task(
    """
  const limit = int(300, 600), amount = limit + ([90, -40, 0, 1][seed] ?? int(-200, 200));
  draw(`<dl><dt>Claim<dd>${int(1000, 9999)}<dt>Amount<dd>$${amount}.00</dl>`
    + button("Approve", "tell('Approved')") + button("Escalate", "tell('Escalated')"));
  return {goal: `Escalate the claim if its amount is over $${limit}, or else approve it`, inputs: {limit},
    wanted: [amount > limit ? "Escalated" : "Approved"]};
""",
    demos=4,
)
def branch_on_a_shown_amount(page, _, told):
    page.click("Escalate" if told["wanted"] == ["Escalated"] else "Approve")


@task(
    """
  const badge = ["Draft", "Live", "Live", "Draft"][seed] ?? pick(["Draft", "Live"]), title = pick(NAMES);
  draw(`<p>Status: <b class=badge>${badge}</b></p><label>Title <input></label>` + button("Publish", "tell('Published')")
    + button("Save", "tell('Saved ' + $('input').value)"));
  return {goal: `Retitle it ${title}, and publish it if it is a draft`, inputs: {title},
    wanted: [`Saved ${title}`, ...(badge == "Draft" ? ["Published"] : [])]};
""",
    demos=4,
)
def an_optional_step_by_a_shown_status(page, _, told):
    page.fill("Title", told["inputs"]["title"])
    page.click("Save")
    if "Published" in told["wanted"]:
        page.click("Publish")


@task("""
  window.left = names([3, 1, 4][seed] ?? int(0, 6));
  window.show = () => draw(`<ul>${each(left, (n, at) => `<li><span>${n}</span> ${button("Dismiss", `tell('Dismissed ' + left.splice(${at}, 1)); show()`)}`)}</ul>`);
  show();
  return {goal: "Dismiss all the notices", inputs: {}, left, wanted: left.map((name) => `Dismissed ${name}`)};
""")
def clear_a_list(page, _, told):
    for name in told["left"]:
        page.click("Dismiss", within=name)


@task("""
  const rows = names([3, 5, 4][seed] ?? int(1, 6)).map((name) => ({name, phone: `555-${int(1000, 9999)}`}));
  window.list = () => draw(`<ul>${each(rows, (r, at) => `<li><a href=# onclick=detail(${at})>${r.name}</a>`)}</ul>`);
  window.detail = (at) => draw(`<dl><dt>Name<dd>${rows[at].name}<dt>Phone<dd>${rows[at].phone}</dl>` + button("Back", "list()"));
  list();
  return {goal: "List each person's phone", inputs: {}, wanted: [], output: rows};
""")
def visit_each_row_and_read_it(page, recording, told):
    for row in told["output"]:
        page.click(row["name"])
        recording.read("Name", name="name")
        recording.read("Phone", name="phone")
        page.click("Back")


@task(
    """
  let funds = [0, 1, 0, 1][seed] ?? int(0, 1);
  const wanted = [...(funds ? [] : ["Topped up"]), "Sent"];
  window.send = () => { $("[role=alert]").textContent = funds ? "" : "Payment failed: balance too low."; if (funds) tell("Sent"); };
  window.topUp = () => { funds = 1; $("[role=alert]").textContent = ""; tell("Topped up"); };
  draw(button("Send", "send()") + button("Top up", "topUp()") + "<p role=alert></p>");
  return {goal: "Send it, and top up only if need be", inputs: {}, wanted};
""",
    demos=4,
)
def recover_from_an_error_on_the_page(page, _, told):
    page.click("Send")
    if "Topped up" in told["wanted"]:
        page.click("Top up")
        page.click("Send")


@task("""
  const all = names(14), name = all[[9, 2, 13][seed] ?? int(0, 13)];
  window.show = (count) => draw(`<ul>${each(all.slice(0, count), (n) => `<li><b>${n}</b> ${button("Follow", `tell('Following ${n}')`)}`)}</ul>`
    + (count < all.length ? button("Load more", `show(${count + 4})`) : ""));
  show(4);
  return {goal: `Follow ${name}`, inputs: {name}, more: Math.floor(all.indexOf(name) / 4), wanted: [`Following ${name}`]};
""")
def load_more_until_found(page, _, told):
    for _ in range(told["more"]):
        page.click("Load more")
    page.click("Follow", within=told["inputs"]["name"])


@task("""
  const months = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
  const rows = names(7).map((name, at) => ({name, year: int(2029, 2031), month: int(0, 11), day: 1 + 4 * at + int(0, 2)}))
    .sort((a, b) => a.name.localeCompare(b.name));
  draw(table(["Report", "Filed", "Pages", ""], rows.map((r) =>
    [r.name, `${months[r.month]} ${r.day}, ${r.year}`, int(1, 90), button("Open", `tell('Opened ${r.name}')`)])));
  const [{name}] = rows.toSorted((a, b) => b.year - a.year || b.month - a.month || b.day - a.day);
  return {goal: "Open the most recent report", inputs: {}, name, wanted: [`Opened ${name}`]};
""")
def latest_by_a_written_date(page, _, told):
    page.click("Open", within=told["name"])
