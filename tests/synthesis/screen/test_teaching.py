"""Skills taught on one page and run on another, through `sl.Lab`."""

import pytest
from person import Person

USED = """<script>const used = [];
addEventListener("click", (event) => used.push(event.target.closest("[data-is]")?.dataset.is));
const say = (text) => { document.querySelector("[role=status]").textContent = text; };
</script><p role=status></p>"""
WANTED = "[data-is=wanted]"


@pytest.fixture
def trial(lab, start_server):
    """Teaches a click on each (html, inputs), and runs it on one more. Gives the run and clicks."""

    def teach_and_run(*versions):
        *taught, (html, inputs) = [v if isinstance(v, tuple) else (v, {}) for v in versions]
        server, demos = start_server({}), []
        for shown, given in taught:
            server.files["index.html"] = USED + shown
            page = lab.open(server.url)
            with page.record(inputs=given) as recording:
                Person(page).click(WANTED)
            demos.append(recording.demo)
            page.close()
        server.files["index.html"] = USED + html
        page = lab.open(server.url)
        run = lab.run(
            lab.synthesize(demos, name="press", save=False), inputs, page=page, timeout=20
        )
        used = page.evaluate("used")
        page.close()
        return run, used

    return teach_and_run


def button(text, wanted=True, more=""):
    return f"<button data-is={'wanted' if wanted else 'other'} {more}>{text}</button>"


def members(names, wanted, row="<li><span class=who>{}</span> {}</li>", action="Remove"):
    rows = "".join(row.format(name, button(action, name == wanted)) for name in names.split(","))
    return f"<h2>Members</h2><ul>{rows}</ul>", {"member": wanted}


def addresses(*titles):
    parts = (f"<section><h2>{t}</h2>{button('Edit', 'Shipping' in t)}</section>" for t in titles)
    return "".join(parts)


TEAMS = members("Ada,Bo,Cy", "Bo"), members("Di,Eli,Flo,Gus", "Gus")
CARD = "<div class=c1><div><p class=zz>{}</p></div><footer>{}</footer></div>"
ICONS = (
    "<button data-is={0}><i class={1}></i></button><button data-is={2}><i class={3}></i></button>"
)

FOUND = {
    "reworded and moved": [
        button("Send", more="id=a") + button("Clear", False, "id=b"),
        f"<div>{button('Clear', False, 'id=a')}<a href=# data-is=wanted>Send message</a></div>",
    ],
    "twins that swap": [addresses("Billing", "Shipping"), addresses("Shipping address", "Billing")],
    "wrapped twins that swap": [
        f"<div>{addresses('Billing', 'Shipping')}</div>".replace("section", "div"),
        f"<div>{addresses('Shipping', 'Billing')}</div>".replace("section", "div"),
    ],
    "icons that swap": [
        ICONS.format("wanted", "star", "other", "bin"),
        ICONS.format("other", "bin", "wanted", "star"),
    ],
    "a row among longer names": [*TEAMS, members("Jo Ann,Hal,Jo", "Jo")],
    "the only row": [*TEAMS, members("Jo", "Jo")],
    "rows that became cards": [*TEAMS, members("Hal,Jo,Kit", "Jo", CARD, "Remove member")],
}
STOPPED = {
    "a look-alike in its place": [
        button("Archive", more="id=a"),
        button("Archive all", False, "id=a"),
    ],
    "a longer name that was there all along": [
        button("Export") + button("Export logs", False),
        button("Export logs", False),
    ],
    "only the twin is left": [addresses("Billing", "Shipping"), addresses("Billing")],
    "a new twin": [button("Apply"), button("Apply", False) * 2],
    "another icon": [
        ICONS.format("wanted", "star", "other", "bin"),
        ICONS.format("other", "flag", "other", "bin"),
    ],
    "only a longer name": [*TEAMS, members("Jo Ann,Hal", "Jo")],
    "the row has no button": [
        *TEAMS,
        (
            members("Hal,Kit", "Jo")[0].replace("<ul>", "<ul><li><span class=who>Jo</span>"),
            {"member": "Jo"},
        ),
    ],
    "another dialog": [
        *[f"<dialog open><h2>Discard the draft?</h2>{button('Yes')}</dialog>"] * 2,
        f"<dialog open><h2>Close your account?</h2>{button('Yes', False)}</dialog>",
    ],
}


@pytest.mark.parametrize("case", FOUND)
def test_the_target_is_found(trial, case):
    run, used = trial(*FOUND[case])
    assert run.ok, run.error
    assert used == ["wanted"]


@pytest.mark.parametrize("case", STOPPED)
def test_nothing_else_is_taken_for_the_target(trial, case):
    run, used = trial(*STOPPED[case])
    assert run.error.code in ("target_missing", "ambiguous", "no_match")
    assert used == []


def order(handler, item, extra=""):
    other = "<li>spoons " + button("Order", False)
    wanted = f"<li>{item} " + button("Order", more=f'onclick="{handler}"')
    return f"{extra}<ul>{other + wanted if len(item) % 2 else wanted + other}</ul>", {"item": item}


TICKER = "<p>Visitors: <b id=n>0</b></p><script>setInterval(() => n.textContent++, 40)</script>"
ORDERS = order("say('Ordered 2 mugs, no. 17')", "mugs"), order("say('Ordered 1 pot, no. 4')", "pot")
SILENT = [order("document.body.append(document.createElement('input'))", "x", TICKER)] * 2


@pytest.mark.parametrize(
    ("versions", "ok"),
    [
        ([*ORDERS, order("say('Ordered 5 lamps, no. 90')", "lamps")], True),
        ([*ORDERS, order("say('Thanks! You have ordered lamps.')", "lamps")], True),
        ([*ORDERS, order("say('Ordered 5 vases, no. 90')", "lamps")], False),
        ([*ORDERS, order("say('Sorry, lamps cannot be ordered')", "lamps")], False),
        ([*ORDERS, order("", "lamps")], False),
        ([*SILENT, SILENT[0]], True),
        ([*SILENT, order("", "x", TICKER)], False),
        ([order("", "x"), order("say('Server error')", "x")], False),
        ([order("", "x"), order("document.body.append('Pick a smaller one')", "x")], False),
        (
            [*ORDERS, order("say('Ordered lamps'); document.body.append('It failed')", "lamps")],
            False,
        ),
    ],
)
def test_a_run_is_ok_only_if_its_effect_shows(trial, versions, ok):
    run, used = trial(*versions)
    assert used == ["wanted"]
    assert run.ok if ok else run.error.code == "postcondition", run.error
