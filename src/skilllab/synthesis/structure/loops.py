"""Loops: for each item, so many times, or until something holds."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from skilllab.core.program import expressions as e
from skilllab.core.program.steps import ForEach, Repeat, Statement, Until
from skilllab.core.program.tree import inputs_in, names_in, stored_by, walk
from skilllab.synthesis.explain.conditions import explain_test
from skilllab.synthesis.explain.guess import Guess
from skilllab.synthesis.explain.terms import lists_of
from skilllab.synthesis.explain.values import explain_value
from skilllab.synthesis.situation import Case, Situation
from skilllab.synthesis.structure.items import Items, items_of
from skilllab.synthesis.structure.layout import Layout, moved
from skilllab.synthesis.structure.moves import (
    CREDIBLE,
    GOOD_ENOUGH,
    LOOP,
    Move,
    Progress,
    Solver,
    checked,
    least_cost,
)
from skilllab.synthesis.structure.sampling import by_sample
from skilllab.synthesis.structure.turns import by_head, by_record, by_separator
from skilllab.synthesis.trace import Event

MAX_LISTS = 3
RETRIES = 10
ENDING = "What ends the loop"


def loops(situation: Situation, solve: Solver) -> Iterator[Move]:
    cases = situation.cases
    lengths = [
        [len(value or ()) for value in source.values]
        for source in lists_of(situation)
        if source.input
    ]
    found = by_head(cases, 1 if lengths else 2)
    found += [
        tuple(cut[: size + 1] for cut, size in zip(cuts, sizes, strict=True))
        for cuts in found
        for sizes in lengths
    ]
    for cuts in dict.fromkeys((*found, *by_record(situation))):
        loop = Loop(situation, cuts, solve)
        repeats = max(loop.counts) > 1
        kinds = {
            loop.for_each: (repeats and not loop.is_routine)
            or (loop.counts in lengths and any(loop.counts)),
            loop.repeat: repeats and loop.is_uniform,
            loop.until: repeats and loop.is_uniform,
            loop.search: repeats and len(set(loop.counts)) > 1,
        }
        if any(kinds.values()) and not loop.is_wizard:
            least = loop.base_cost + 1 + least_cost(turn[1:] for some in loop.runs for turn in some)
            likely = [kind for kind in kinds if kinds[kind]]
            yield Move(least, loop.ends, partial(best_of, likely, least), "loop")
    for cuts in by_separator(cases):
        loop = Loop(situation, cuts, solve)
        works = [turn[: len(turn) - (turn is not some[-1])] for some in loop.runs for turn in some]
        if len({work[0].shape for work in works if work}) == 1 and not loop.is_wizard:
            yield Move(LOOP + 1 + least_cost(filter(None, works)), loop.ends, loop.paged, "loop")


def best_of(kinds: Sequence[Callable[[], Progress | None]], least: float) -> Progress | None:
    """The first kind of loop that explains the turns well, or else the cheapest that can."""
    found = []
    for progress in filter(None, (kind() for kind in kinds)):
        found.append(progress)
        if progress.cost <= least + GOOD_ENOUGH:
            break
    return min(found, key=lambda progress: progress.cost, default=None)


def retries(situation: Situation, solve: Solver) -> Iterator[Move]:
    """A remedy for a failed call that had to be applied more than once."""
    failed = situation.cases[0].done[-1]
    test = Guess(e.apply("not", e.apply("failed", e.Var(name=failed.call.tool))), 0)
    cuts = []
    for case in situation.cases:
        cut, last = [case.at], case.done[-1]
        for at in range(case.at, case.end):
            if last.failure is not None and case.trace.events[at].verb == failed.verb:
                cut.append(at + 1)
                last = case.trace.events[at]
        cuts.append(tuple(cut))
    loop = Loop(situation, tuple(cuts), solve)
    if max(loop.counts) > 1:
        yield Move(LOOP, loop.ends, lambda: loop.advancing(test, RETRIES))


@dataclass(eq=False)
class Loop(Layout):
    solve: Solver

    def block(
        self, turns: Sequence[Sequence[Case]], situation: Situation | None = None
    ) -> Progress | None:
        everyone = (situation or self.situation).among(turn for some in turns for turn in some)
        return by_sample(everyone, self.solve)

    def finished(
        self, step: Statement, cost: float, bodies: Sequence[Progress], items: Sequence[str] = ()
    ) -> Progress | None:
        """`bodies` are the blocks of a turn, in order. All but the first lack the last turn."""
        done = [iter(body.situation.cases) for body in bodies]
        events: list[list[Event]] = []
        for count in self.counts:
            parts = [cases for _ in range(count) for cases in done]
            events.append(
                [
                    event
                    for cases in parts[: len(parts) - len(done) + 1]
                    for event in next(cases).done
                ]
            )
        cost = self.base_cost + max(cost, 0) + sum(body.cost for body in bodies)
        progress = (
            checked(self.situation, (step,), cost, self.ends, events) if bodies[0].steps else None
        )
        return progress and replace(
            progress, situation=progress.situation.adding(gathered=self.tools, items=items)
        )

    def ending(self, stops: Sequence[Sequence[Case]], situation: Situation) -> Guess | None:
        """The test that holds at the last stop of each case, and at none before."""
        flags = [at == len(some) - 1 for some in stops for at in range(len(some))]
        if all(flags):
            return None
        test = explain_test(situation.among(stop for some in stops for stop in some), flags, ENDING)
        enough = CREDIBLE if len(set(self.counts)) > 1 else 2
        return test if test and test.cost <= enough else None

    def over(self, items: Items) -> tuple[str, Situation, list[list[Case]]] | None:
        name = self.situation.scope.fresh(singular(items.name))
        lists = self.situation.values(items.guess.expr)
        if any(
            len(records or ()) < count for records, count in zip(lists, self.counts, strict=True)
        ):
            return None
        turns = [
            [
                some[at].storing(name, record)
                for at, record in zip(order, records or (), strict=False)
            ]
            for some, order, records in zip(self.turns, items.order, lists, strict=True)
        ]
        invented = sorted(inputs_in(items.guess.expr).difference(self.situation.scope.inputs))
        return name, self.situation.adding(items=[name], inputs=invented), turns

    def for_each(self) -> Progress | None:
        for items in items_of(self.situation, self.turns, search=False)[:MAX_LISTS]:
            if bound := self.over(items):
                name, inner, turns = bound
                body = self.block(turns, inner)
                if body and name in names_in(body.steps):
                    step = ForEach(into=name, items=items.guess.expr, body=body.steps)
                    if progress := self.finished(step, 0.3 * items.guess.cost, [body]):
                        return progress
        return None

    def search(self) -> Progress | None:
        """For each item, until something is found."""
        for items in items_of(self.situation, self.turns, search=True)[:MAX_LISTS]:
            if not (bound := self.over(items)):
                continue
            name, inner, turns = bound
            if self.tools:  # the test is of a turn's result, so it cannot come first
                stops = [[moved(turn, turn.end, turn.end) for turn in some] for some in turns]
                test = self.ending(stops, inner.adding(results=self.tools))
            else:
                test = self.ending(self.stops, self.situation)
            body = test and self.block(turns, inner)
            if test and body and name in names_in(body.steps):
                step = ForEach(into=name, items=items.guess.expr, body=body.steps, until=test.expr)
                cost = 1 + 0.3 * (items.guess.cost + test.cost)
                if progress := self.finished(step, cost, [body], [name] * all(self.counts)):
                    return progress
        return None

    def repeat(self) -> Progress | None:
        declared = replace(self.situation, task=replace(self.situation.task, may_invent=False))
        varies = len(set(self.counts)) > 1
        times = explain_value(self.situation if varies else declared, self.counts, "times")
        if not times or times.cost > (CREDIBLE if inputs_in(times.expr) else 2 * varies):
            return None
        body = self.block(self.turns)
        is_worked_out = isinstance(times.expr, e.Apply) and times.expr.function == "subtract"
        cost = 0.6 * times.cost + 0.5 * is_worked_out  # it assumes where the page starts from
        return body and self.finished(Repeat(times=times.expr, body=body.steps), cost, [body])

    def until(self) -> Progress | None:
        if test := self.ending(self.stops, self.situation):
            return self.advancing(test)
        if not all(self.counts) or not self.tools:
            return None
        test = self.ending(
            [some[1:] for some in self.stops], self.situation.adding(results=self.tools)
        )
        body = test and self.block(self.turns)
        if not test or not body or not names_in(test.expr) & stored_by(body.steps):
            return None
        writes = any(not event.reads for some in self.runs for turn in some for event in turn)
        cost = 1.2 + 0.3 * test.cost + writes  # it takes a first turn whatever the state
        return self.finished(Until(body=body.steps, test=test.expr), cost, [body])

    def counted(
        self, situation: Situation, turns: list[list[Case]]
    ) -> tuple[str | None, Situation, list[list[Case]]]:
        """With the number of each turn in scope, from which a page or an offset can follow."""
        if not self.tools:
            return None, situation, turns
        name = situation.scope.fresh("turn")
        turns = [[turn.storing(name, at) for at, turn in enumerate(some, 1)] for some in turns]
        return name, situation.adding(results=[name]), turns

    def advancing(self, test: Guess, limit: int | None = None) -> Progress | None:
        name, inner, turns = self.counted(self.situation, self.turns)
        body = self.block(turns, inner)
        if not body:
            return None
        step = Until(test=test.expr, advance=body.steps, into=name)
        return self.finished(
            step.model_copy(update={"limit": limit or step.limit}), 0.5 + 0.3 * test.cost, [body]
        )

    def paged(self) -> Progress | None:
        """Work, and then one step that leads to more, until there is no more."""
        works = [
            [turn.span(turn.at, turn.end - (turn is not some[-1])) for turn in some]
            for some in self.turns
        ]
        stops = [
            [moved(work, work.end, work.end + (work is not some[-1])) for work in some]
            for some in works
        ]
        inner = self.situation.adding(
            results=[
                tool
                for tool in self.tools
                if all(tool in stop.stored for some in stops for stop in some)
            ]
        )
        test = self.ending(stops, inner)
        name, inner, stops = self.counted(inner, stops)
        advance = test and self.block([some[:-1] for some in stops], inner)
        body = advance and self.block(works)
        if not test or not advance or not body:
            return None
        step = Until(body=body.steps, test=test.expr, advance=advance.steps, into=name)
        is_paging = any(isinstance(node, e.Found) for node in walk(test.expr)) or all(
            turn[-1].reads for some in self.runs for turn in some[:-1]
        )
        unproven = max(self.counts) < 3 and not is_paging  # the remedy was never seen to repeat
        return self.finished(step, 0.3 * test.cost + 3 * unproven, [body, advance])


def singular(name: str) -> str:
    word = re.sub(r"ies$", "y", name)
    word = word if word != name else re.sub(r"(?<=[^s])s$", "", name)
    return word if word != name else "item"
