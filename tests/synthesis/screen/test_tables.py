"""Everyday rules over the rows of a table, taught three times and run on other data."""

import random
from dataclasses import dataclass

import pytest

import skilllab as sl

NAMES = ["Ada", "Bo", "Cy", "Di", "Eve", "Flo", "Gus", "Hal", "Ivy", "Jon", "Kit", "Lou"]
TAUGHT, UNSEEN = (1, 2, 3), (10, 11)
SCRIPT = """<p id=out role=status></p><script>
  const log = [], did = what => { log.push(what); out.textContent = 'Saved ' + log.length }</script>"""


@dataclass
class Claim:
    name: str
    amount: int
    team: str
    days: int


def claims_of(seed):
    rng = random.Random(seed)
    return [
        Claim(name, rng.randint(5, 400), rng.choice(["Red", "Blue", "Green"]), rng.randint(1, 60))
        for name in rng.sample(NAMES, 6)
    ]


def page_of(seed, buttons):
    rows = "".join(
        f"<tr><td>{c.name}<td>{c.team}<td>${c.amount}<td>{c.days}<td>"
        + " ".join(f"<button onclick=\"did('{b} {c.name}')\">{b}</button>" for b in buttons)
        for c in claims_of(seed)
    )
    return (
        f"<table><thead><tr><th>Name<th>Team<th>Amount<th>Days<th></thead><tbody>{rows}</table>"
        f"<label>Answer <input id=answer></label><button onclick='did(answer.value)'>Send</button>{SCRIPT}"
    )


def largest_first(claims):
    return sorted(claims, key=lambda claim: -claim.amount)


def paying(claims):
    return [f"Pay {claim.name}" for claim in claims]


def in_big_team(claims):
    return max(claims, key=lambda one: sum(claim.team == one.team for claim in claims))


def triage(claims, n):
    limit = 100 + n * 37 % 200
    done = [f"{'Approve' if c.amount < limit else 'Reject'} {c.name}" for c in claims]
    return "Approve claims under ${limit} and reject the rest", {"limit": limit}, done


def action_by_input(claims, n):
    team, action = claims[n % 6].team, ("Approve", "Reject")[n % 2]
    done = [f"{action} {c.name}" for c in claims if c.team == team]
    return "{action} every claim of team {team}", {"action": action, "team": team}, done


def top_n(claims, n):
    done = paying(largest_first(claims)[: 1 + n % 3])
    return "Pay the {count} claims with the largest amounts", {"count": 1 + n % 3}, done


def in_order(claims, n):
    return "Pay every claim, largest amount first", {}, paying(largest_first(claims))


def runner_up(claims, n):
    return "Pay the second largest amount", {}, paying(largest_first(claims)[1:2])


def closest(claims, n):
    aim = 50 + n * 71 % 300
    done = paying([min(claims, key=lambda claim: abs(claim.amount - aim))])
    return "Pay the amount closest to ${aim}", {"aim": aim}, done


def teammates(claims, n):
    one = in_big_team(claims)
    done = paying(c for c in claims if c.team == one.team and c is not one)
    return "Pay everyone else in the same team as {name}", {"name": one.name}, done


def other_teams(claims, n):
    team = claims[n % 6].team
    done = paying(c for c in claims if c.team != team)
    return "Pay everyone who is not in team {team}", {"team": team}, done


def one_or_other(claims, n):
    team, days = claims[n % 6].team, 25 + n * 3 % 20
    done = paying(c for c in claims if c.team == team or c.days > days)
    return (
        "Pay all who are in team {team} or waited over {days} days",
        {"team": team, "days": days},
        done,
    )


def total(claims, n):
    team = in_big_team(claims).team
    amount = sum(claim.amount for claim in claims if claim.team == team)
    return "Enter the total amount of team {team}", {"team": team}, [str(amount)]


def how_many(claims, n):
    days = 10 + n * 11 % 35
    count = sum(claim.days > days for claim in claims)
    return "How many have waited more than {days} days?", {"days": days}, [str(count)]


def by_whim(claims, n):
    liked = random.Random(n).sample(claims, 1 + n % 3)
    chosen = [claim for claim in claims if claim in liked]
    return "Pay the {count} claims that you like", {"count": len(chosen)}, paying(chosen)


def demonstrations(lab, serve, rule):
    buttons = ("Approve", "Reject") if rule in (triage, action_by_input) else ("Pay",)
    url = serve({f"{seed}.html": page_of(seed, buttons) for seed in (*TAUGHT, *UNSEEN)})
    demos = []
    for seed in TAUGHT:
        goal, inputs, done = rule(claims_of(seed), seed)
        with (
            lab.open(f"{url}/{seed}.html") as page,
            page.record(goal.format(**inputs), inputs) as rec,
        ):
            for button, _, name in (each.partition(" ") for each in done):
                if name:
                    page.click(button, within=name)
                else:
                    page.fill("Answer", button)
                    page.click("Send")
        demos.append(rec.demo)
    return url, demos


@pytest.mark.parametrize(
    "rule",
    [
        *(triage, action_by_input, top_n, in_order, runner_up, closest),
        *(teammates, other_teams, one_or_other, total, how_many),
    ],
)
def test_the_rule_holds_on_other_data(lab, serve, rule):
    url, demos = demonstrations(lab, serve, rule)
    skill = lab.synthesize(demos, save=False)
    for seed in UNSEEN:
        _, inputs, done = rule(claims_of(seed), seed)
        with lab.open(f"{url}/{seed}.html") as page:
            assert lab.run(skill, inputs, page=page).error is None
            assert page.evaluate("log") == done


def test_a_rule_beyond_the_grammar_is_refused_rather_than_fitted_by_chance(lab, serve):
    _, demos = demonstrations(lab, serve, by_whim)
    with pytest.raises(sl.SynthesisError, match="part at step"):
        lab.synthesize(demos, save=False)


def test_a_condition_in_the_goal_is_checked_on_the_page(lab, serve):
    offer = "<p>Price: ${}.50<p>Rated 4.{}<p><button onclick=\"did('Buy')\">Buy</button>{}"
    url = serve({f"{price}.html": offer.format(price, price % 7, SCRIPT) for price in (27, 41, 80)})
    demos = []
    for price, limit in (27, 60), (41, 50):
        goal = f"Buy it if it is under ${limit}"
        with lab.open(f"{url}/{price}.html") as page, page.record(goal, {"limit": limit}) as rec:
            page.click("Buy")
        demos.append(rec.demo)
    skill = lab.synthesize(demos, save=False)
    with lab.open(f"{url}/80.html") as page:
        assert "below 75" in lab.run(skill, {"limit": 75}, page=page).error.message
        assert page.evaluate("log") == []
        assert lab.run(skill, {"limit": 85}, page=page).ok


def test_inputs_name_a_row_and_a_column(lab, serve):
    days, rooms = ("Mon", "Tue", "Wed"), ("Oak", "Elm", "Ash")
    rows = "".join(
        f"<tr><th>{room}"
        + "".join(f"<td><button onclick=\"did('{room} {day}')\">Book</button>" for day in days)
        for room in rooms
    )
    url = serve({"index.html": f"<table><tr><th>Room<th>{'<th>'.join(days)}{rows}</table>{SCRIPT}"})
    demos = []
    for room, day in (1, 2), (2, 0), (0, 1):
        with (
            lab.open(url) as page,
            page.record(inputs={"room": rooms[room], "day": days[day]}) as rec,
        ):
            page.click("Book", nth=3 * room + day)
        demos.append(rec.demo)
    with lab.open(url) as page:
        skill = lab.synthesize(demos, "book-a-room", save=False)
        assert lab.run(skill, {"room": "Ash", "day": "Wed"}, page=page).ok
        assert page.evaluate("log") == ["Ash Wed"]
