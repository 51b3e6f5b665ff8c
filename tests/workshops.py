"""Sites with a readable state that are only Python, to teach and run recipes with no browser."""

import copy
from collections import Counter
from dataclasses import dataclass, field

from simulated import Refused, Simulated

from skilllab.core.demo import Scene


@dataclass
class Stateful(Simulated):
    """`view` gives the state, as the opt-in would, or through the tool that `reader` names."""

    view: object = dict
    reader: str | None = None
    states: list = field(default_factory=list)

    def __post_init__(self):
        if self.reader:
            self.tools, self.reads = self.tools | {self.reader: self.view}, (self.reader,)

    def __call__(self, tool, /, **arguments):
        self.states.append(copy.deepcopy(self.view()))
        return super().__call__(tool, **arguments)

    async def state(self):
        return None if self.reader else copy.deepcopy(self.view())

    def demo(self, goal="", **inputs):
        states = [*self.states, copy.deepcopy(self.view())]
        scenes = [Scene(state={self.reader: s} if self.reader else s) for s in states]
        readers = (self.reader,) if self.reader else ()
        return (
            super().demo(goal, **inputs).model_copy(update={"scenes": scenes, "readers": readers})
        )

    @property
    def refusals(self):
        return [call for call in self.calls if call.error]


def spend(counts, **amounts):
    if short := [item for item, amount in amounts.items() if counts[item] < amount]:
        raise Refused(f"Not enough {short[0]}.")
    counts.subtract(amounts)


def require(condition):
    if not condition:
        raise Refused("That cannot be done now.")


SHAPES = {
    "map": lambda counts: dict(counts),
    "sparse map": lambda counts: dict(+counts),
    "records": lambda counts: [{"item": i, "qty": n, "unit": "pc"} for i, n in (+counts).items()],
    "labelled": lambda counts: [
        {"id": i, "name": i.title(), "count": n} for i, n in counts.items()
    ],
    "keyed": lambda counts: {i: {"amount": n, "weight": 2} for i, n in (+counts).items()},
    "names": lambda counts: sorted(counts.elements()),
    "things": lambda counts: [{"id": at, "kind": i} for at, i in enumerate(counts.elements())],
}
HANDLING = ("none", "by amount", "one at a time", "with an outlet")


@dataclass
class Rule:
    product: str
    amount: int
    takes: dict
    device: str


@dataclass
class Workshop:
    """Raw things are gathered from finite sources, and rules make the others."""

    rules: list
    shape: str
    handling: str
    reader: str | None
    sources: Counter
    bag: Counter
    trays: dict
    outlets: dict
    log: list = field(default_factory=list)

    def __post_init__(self):
        tools = {"gather": self.gather, "craft": self.craft}
        if self.handling != "none":
            tools = {"gather": self.gather, "put": self.put, "unput": self.unput, "run": self.run}
        keys = ("device", "item") + ("qty",) * (self.handling != "one at a time")
        schemas = {tool: {key: {} for key in keys} for tool in ("put", "unput")}
        self.site = Stateful(
            tools | {"collect": self.collect}, (), schemas, [], self.view, self.reader
        )

    def view(self):
        shape = SHAPES[self.shape]
        devices = [
            {"id": d, "tray": shape(tray), "outlet": shape(self.outlets[d])}
            for d, tray in self.trays.items()
        ]
        world = {"sources": dict(self.sources), "devices": devices}
        return {
            "player": {"bag": shape(self.bag)},
            "world": world,
            "tick": len(self.log),
            "log": self.log[-3:],
        }

    def did(self, what):
        self.log.append(f"{len(self.log)}: {what}")
        return {"ok": True}

    def gather(self, resource):
        spend(self.sources, **{resource: 1})
        self.bag[resource] += 1
        return self.did("gathered")

    def craft(self, recipe):
        rule = self.rules[int(recipe.removeprefix("no. "))]
        spend(self.bag, **rule.takes)
        self.bag[rule.product] += rule.amount
        return self.did("crafted")

    def put(self, device, item, qty=1):
        spend(self.bag, **{item: qty})
        self.trays[device][item] += qty
        return self.did("put")

    def unput(self, device, item, qty=1):
        spend(self.trays[device], **{item: qty})
        self.bag[item] += qty
        return self.did("took")

    def run(self, device):
        tray = self.trays[device]
        rule = next((r for r in self.rules if r.device == device and r.takes == dict(+tray)), None)
        require(rule and not self.outlets[device].total())
        tray.clear()
        (self.outlets[device] if self.handling == "with an outlet" else self.bag)[rule.product] += (
            rule.amount
        )
        return self.did("ran")

    def collect(self, device):
        self.bag.update(self.outlets[device])
        self.outlets[device].clear()
        return self.did("collected")

    @property
    def stock(self):
        return sum((*self.trays.values(), *self.outlets.values()), self.bag)

    def solve(self, item, quantity, rules, raws):
        """The fewest rules that give so many, by trying every order. Only `raws` are gathered."""
        start = self.stock + Counter({raw: self.sources[raw] for raw in raws})
        queue, seen = [(start, ())], set()
        for have, plan in queue:
            if have[item] >= quantity:
                return plan
            for rule in rules:
                if have >= Counter(rule.takes):
                    after = have - Counter(rule.takes) + Counter({rule.product: rule.amount})
                    if (key := frozenset(after.items())) not in seen:
                        seen.add(key)
                        queue.append((after, (*plan, rule)))
        return None

    def follow(self, rule):
        """As a person would: tidy up, fetch what is missing, and make it."""
        site, singly = self.site, self.handling == "one at a time"

        def move(tool, device, item, qty):
            for _ in range(qty if singly else 1):
                site(tool, device=device, item=item, **({} if singly else {"qty": qty}))

        for device, tray in self.trays.items():
            for item, qty in (+tray).items():
                move("unput", device, item, qty)
        for item, qty in rule.takes.items():
            for _ in range(qty - self.bag[item]):
                site("gather", resource=item)
        if self.handling == "none":
            site("craft", recipe=f"no. {self.rules.index(rule)}")
            return
        for item, qty in rule.takes.items():
            move("put", rule.device, item, qty)
        site("run", device=rule.device)
        if self.handling == "with an outlet":
            site("collect", device=rule.device)
