"""What makes a program well formed. Every fault is reported with its place."""

from collections.abc import Iterator
from itertools import count

from pydantic import ValidationError

from skilllab.core.action import MARKS, Verb
from skilllab.core.errors import ProgramError
from skilllab.core.program import expressions as e
from skilllab.core.program import steps as s
from skilllab.core.program.functions import FUNCTIONS
from skilllab.core.program.tree import blocks, own_parts, stored_by, walk
from skilllab.core.values import Json, Value

NEEDS_TARGET: set[Verb] = {
    *("click", "double_click", "right_click", "hover", "fill", "select", "check", "drag"),
    *MARKS,
}
NEEDS_VALUE: set[Verb] = {"fill", "select", "check", "press", "upload", "goto", "switch_tab"}


def parse(data: Json) -> s.Program:
    """A checked program from its JSON form."""
    try:
        program = s.Program.model_validate(data)
    except ValidationError as error:
        raise ProgramError(placed(error)) from None
    check(program)
    return program


def placed(error: ValidationError) -> str:
    """The deepest of Pydantic's complaints, with the path to it."""
    fault = max(error.errors(), key=lambda fault: len(fault["loc"]))
    parts = [part for part in fault["loc"] if "[" not in str(part)]
    path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in parts)
    return f"At {path.lstrip('.') or 'the top'}: {fault['msg']}."


def check(program: s.Program) -> None:
    if faults := list(Checker(program).faults()):
        raise ProgramError(" ".join(faults))


class Checker:
    def __init__(self, program: s.Program) -> None:
        self.program = program
        self.inputs = [parameter.name for parameter in program.inputs]
        self.stored: set[str] = set()
        self.pages: set[str] = set()
        self.numbers = count(1)

    def faults(self) -> Iterator[str]:
        for name in sorted({name for name in self.inputs if self.inputs.count(name) > 1}):
            yield f"Inputs: {name!r} is declared twice."
        if not self.program.steps:
            yield "The program has no steps."
        yield from self.in_block(self.program.steps)
        yield from (f"Output: {fault}." for fault in self.in_parts(self.program.output))

    def in_block(self, block: s.Block) -> Iterator[str]:
        for step in block:
            number = next(self.numbers)
            if isinstance(step, s.Until) or getattr(step, "until", None):
                self.stored |= stored_by((step,))  # the test follows a turn
            for fault in (*self.in_step(step), *self.in_parts(own_parts(step))):
                yield f"Step {number}: {fault}."
            if name := getattr(step, "into", None):
                (self.pages if isinstance(step, s.Look) else self.stored).add(name)
            for inner in blocks(step).values():
                yield from self.in_block(inner)

    def in_step(self, step: s.Statement) -> Iterator[str]:
        if getattr(step, "into", None) == "it":
            yield "the name 'it' is kept for the record being tested"
        if blocks(step) and not any(blocks(step).values()):
            yield "it holds no steps"
        if isinstance(step, s.Reach):
            yield from step.book.faults()
        if isinstance(step, s.Act):
            if step.verb in NEEDS_TARGET and step.target is None:
                yield f"{step.verb} needs a target"
            if step.verb in NEEDS_VALUE and step.value is None:
                yield f"{step.verb} needs a value"
            if step.verb == "upload" and not self.is_given(step.value):
                yield "a skill uploads only files that are given as inputs"

    def is_given(self, expr: e.Expr | None) -> bool:
        """Whether a value is an input, or part of one."""
        match expr:
            case e.Get():
                return self.is_given(expr.of)
            case e.Apply(function="list"):
                return all(map(self.is_given, expr.args))
            case e.Var():
                steps = [n for n in walk(self.program) if getattr(n, "into", None) == expr.name]
                return all(isinstance(n, s.ForEach) and isinstance(n.items, e.Input) for n in steps)
        return isinstance(expr, e.Input)

    def in_parts(self, parts: object) -> Iterator[str]:
        nodes = list(walk(parts))
        bound = any(isinstance(node, e.Where | e.Each | e.Pick | e.Top | e.Best) for node in nodes)
        for node in nodes:
            if fault := self.in_node(node, self.stored | ({"it"} if bound else set())):
                yield fault

    def in_node(self, node: Value, names: set[str]) -> str | None:
        match node:
            case e.Input() if node.name not in self.inputs:
                return f"there is no input {node.name!r} (the inputs are {self.inputs})"
            case e.Var() if node.name not in names:
                return f"no earlier step stores {node.name!r}"
            case e.OnPage() if node.seen and node.seen not in self.pages:
                return f"no earlier look is called {node.seen!r}"
            case e.Apply() if node.function not in FUNCTIONS:
                return f"there is no function {node.function!r}"
            case e.Apply() if (arity := FUNCTIONS[node.function].arity) not in (
                None,
                len(node.args),
            ):
                return f"{node.function} takes {arity} arguments, not {len(node.args)}"
            case e.Pick() if (node.by is None) == (node.rule in ("nth", "lowest", "highest")):
                return f"the rule {node.rule} {'takes no' if node.by else 'needs a'} 'by'"
        return None
