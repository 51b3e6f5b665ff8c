"""On any graph of recipes, in any shape of state, a skill agrees with an exhaustive search."""

import random
from collections import Counter

from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st
from workshops import HANDLING, SHAPES, Rule, Workshop

from skilllab.core.errors import StepError
from skilllab.synthesis import synthesize

RAWS = ("clay", "reed", "sand")
MADE = ("brick", "rope", "glass", "lamp", "hut")
DEVICES = ("kiln", "bench")


def random_rules(chance):
    rules = []
    for at, product in enumerate(MADE):
        for _ in range(chance.choice((1, 1, 2))):
            items = {chance.choice(MADE[:at] or RAWS), chance.choice(RAWS + MADE[:at])}
            takes = {item: chance.choice((1, 1, 2)) for item in sorted(items)}
            if all(rule.takes != takes for rule in rules):
                rules.append(Rule(product, chance.choice((1, 1, 2)), takes, chance.choice(DEVICES)))
    return rules


def random_workshop(chance, rules, *kind):
    shop = Workshop(
        rules,
        *kind,
        sources=Counter({raw: chance.randint(0, 7) for raw in RAWS}),
        bag=Counter({item: chance.choice((0, 0, 0, 1, 2)) for item in RAWS + MADE[:-1]}),
        trays={device: Counter() for device in DEVICES},
        outlets={device: Counter() for device in DEVICES},
    )
    if shop.handling != "none" and chance.random() < 0.3:
        shop.trays[chance.choice(DEVICES)][chance.choice(RAWS + MADE[:2])] = chance.randint(1, 2)
    return shop


@settings(max_examples=25, derandomize=True, deadline=None, phases=[Phase.generate])
@given(
    seed=st.integers(0, 10**6),
    shape=st.sampled_from(list(SHAPES)),
    handling=st.sampled_from(HANDLING),
    reader=st.sampled_from([None, "look_around"]),
    is_named=st.booleans(),
)
def test_it_makes_what_can_be_made_and_otherwise_writes_nothing(
    seed, shape, handling, reader, is_named
):
    chance = random.Random(seed)
    rules = random_rules(chance)

    def case():
        shop = random_workshop(chance, rules, shape, handling, reader)
        inputs = {"item": chance.choice(MADE[2:]), "quantity": chance.randint(1, 3)}
        return (shop, inputs, inputs.values()) if is_named else (shop, {}, ("hut", 1))

    demos, shown, raws, loaded = [], [], set(), set()
    for _ in range(60):
        shop, inputs, goal = case()
        if len(demos) < 6 and (plan := shop.solve(*goal, rules, RAWS)):
            for rule in plan:
                shop.follow(rule)
            demos.append(shop.site.demo("" if is_named else "Build a hut", **inputs))
            shown += [rule for rule in plan if rule not in shown]
            raws |= {given["resource"] for tool, given in shop.site.writes if tool == "gather"}
            loaded |= {rule.device for rule in plan}
    assume(len(demos) == 6 and any(set(rule.takes) & {r.product for r in shown} for rule in shown))
    assume(
        not is_named or all(len({d.inputs[name] for d in demos}) > 1 for name in demos[0].inputs)
    )
    skill = synthesize(demos, "make")

    for _ in range(12):
        shop, inputs, (item, quantity) = case()
        for device in set(DEVICES) - loaded:
            shop.trays[device].clear()
        is_possible = shop.solve(item, quantity, shown, raws) is not None
        was_there = shop.bag[item] >= quantity
        outcome = shop.site.run(skill, inputs)
        assert not shop.site.refusals
        assert isinstance(outcome, StepError) != is_possible, outcome
        assert (shop.bag[item] >= quantity) == is_possible
        assert bool(shop.site.writes) == (is_possible and not was_there)
