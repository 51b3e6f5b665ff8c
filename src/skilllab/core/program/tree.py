"""Walking and rewriting a program."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

from skilllab.core.program import expressions, steps
from skilllab.core.program.expressions import Const, Either, Input, OnPage, Var, apply
from skilllab.core.program.steps import Block, ForEach, If, Repeat, Statement, Until
from skilllab.core.values import Value

T = TypeVar("T")
NODE_MODULES = {expressions.__name__, steps.__name__}


def is_node(thing: object) -> bool:
    return type(thing).__module__ in NODE_MODULES


def walk(thing: object) -> Iterator[Value]:
    """Every node in a node or a collection of nodes, parents first."""
    if isinstance(thing, Value) and is_node(thing):
        yield thing
        thing = () if isinstance(thing, Const) else vars(thing)
    if isinstance(thing, tuple | list | dict):
        for part in thing.values() if isinstance(thing, dict) else thing:
            yield from walk(part)


def rewrite(thing: T, change: Callable[[Any], Any]) -> T:
    """A copy in which each node has been through `change`, children first."""
    if isinstance(thing, Const):
        return cast(T, change(thing))
    if isinstance(thing, Value) and is_node(thing):
        return cast(T, change(thing.model_copy(update=rewrite(vars(thing), change))))
    if isinstance(thing, tuple):
        return cast(T, tuple(rewrite(part, change) for part in thing))
    if isinstance(thing, dict):
        return cast(T, {key: rewrite(part, change) for key, part in thing.items()})
    return thing


def blocks(step: Statement) -> dict[str, Block]:
    """The blocks directly inside a step, by field."""
    match step:
        case If():
            return {"then": step.then, "otherwise": step.otherwise}
        case Until():
            return {"body": step.body, "advance": step.advance}
        case ForEach() | Repeat():
            return {"body": step.body}
    return {}


def own_parts(step: Statement) -> list[object]:
    """The fields of a step, apart from its blocks."""
    inner = blocks(step)
    return [part for field, part in vars(step).items() if field not in inner]


def flatten(block: Block) -> Iterator[Statement]:
    """Every step, in the order of their numbers."""
    for step in block:
        yield step
        for inner in blocks(step).values():
            yield from flatten(inner)


def inputs_in(thing: object) -> set[str]:
    return {node.name for node in walk(thing) if isinstance(node, Input)}


def inputs_needed(thing: object) -> set[str]:
    """The inputs that are used however the open questions are answered."""

    def common(node: Any) -> Any:
        if not isinstance(node, Either):
            return node
        shared = set.intersection(*map(inputs_in, node.options))
        return apply("list", *(Input(name=name) for name in shared))

    return inputs_in(rewrite(thing, common))


def names_in(thing: object) -> set[str]:
    """The stored names that are read."""
    nodes = list(walk(thing))
    pages = {node.seen for node in nodes if isinstance(node, OnPage) and node.seen}
    return pages | {node.name for node in nodes if isinstance(node, Var)}


def stored_by(block: Block) -> set[str]:
    return {name for step in flatten(block) if (name := getattr(step, "into", None))}


def reads_page(thing: object) -> bool:
    return any(isinstance(node, OnPage) and not node.seen for node in walk(thing))
