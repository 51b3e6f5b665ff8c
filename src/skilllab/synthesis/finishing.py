"""From the steps that the search found to a whole program: its output, and no spare parts."""

from skilllab.core.action import READS
from skilllab.core.program import expressions as e
from skilllab.core.program import steps as s
from skilllab.core.program.tree import blocks, flatten, names_in, rewrite
from skilllab.core.values import Json
from skilllab.synthesis.explain.terms import lists_of
from skilllab.synthesis.situation import Situation


def output_of(steps: s.Block, end: Situation) -> e.Expr | None:
    """What was marked to be read; or else the files downloaded, or the last call's result."""
    looped = {
        id(inner): step
        for step in flatten(steps)
        if isinstance(step, s.ForEach | s.Repeat | s.Until)
        for inner in flatten((step,))
    }
    acts = [step for step in flatten(steps) if isinstance(step, s.Act)]
    if reads := [step for step in acts if step.verb in READS]:
        return marked_output(
            {step.into or "": id(step) in looped for step in reads}, end, named=bool(reads[0].value)
        )
    if any(step.downloads for step in acts):
        return e.apply("flatten", e.Var(name="files", every=True))
    calls = [step for step in flatten(steps) if isinstance(step, s.CallTool)]
    if not calls:
        return None
    last, loop = calls[-1], looped.get(id(calls[-1]))
    if isinstance(loop, s.Until):
        pages = [
            source
            for source in lists_of(end)
            if isinstance(source.expr, e.Apply) and source.expr.function == "flatten"
        ]
        writes = [
            call
            for call in flatten(loop.body)
            if isinstance(call, s.CallTool) and call.tool != last.tool
        ]
        if writes:
            return e.Var(name=writes[-1].tool, every=True)
        if mine := [source for source in pages if last.tool in names_in(source.expr)]:
            return max(mine, key=lambda source: sum(map(len, source.known))).expr
    return e.Var(name=last.tool, every=isinstance(loop, s.ForEach) and loop.until is None)


def marked_output(reads: dict[str, bool], end: Situation, named: bool) -> e.Expr:
    """`reads` says of each name whether a loop reads it. Such values make a table."""
    fields: dict[str, e.Expr] = {name: e.Var(name=name, every=many) for name, many in reads.items()}
    tables = set()
    for name in fields:
        values = [value for some in end.values(e.Var(name=name, every=True)) for value in some]
        if values and all(isinstance(value, list) for value in values):
            tables.add(name)
            fields[name] = e.apply("flatten", fields[name]) if reads[name] else fields[name]
    if len(fields) == 1 and (tables or not named):
        return next(iter(fields.values()))
    whole = e.Build(fields=fields)
    as_table = e.apply("table", whole)
    return (
        as_table
        if all(reads.values()) and not tables and None not in end.values(as_table)
        else whole
    )


def pruned(program: s.Program) -> s.Program:
    """Without the looks and names that the search kept in case a later step would need them."""
    used = names_in(program)

    def prune(node: Json) -> Json:
        if isinstance(node, s.Program):
            return node.model_copy(update={"steps": kept(node.steps)})
        if isinstance(node, s.Act | s.Until) and node.into not in used:
            node = node.model_copy(update={"into": None})
        return node.model_copy(update={name: kept(inner) for name, inner in blocks(node).items()})

    def kept(block: s.Block) -> s.Block:
        return tuple(
            step for step in block if not isinstance(step, s.Look | s.Let) or step.into in used
        )

    return rewrite(program, prune)


def doubting(name: str, shown: list[Json]) -> s.Require:
    """The question about an input that nothing uses. Until it is answered, a new value stops."""
    distinct = [value for at, value in enumerate(shown) if value not in shown[:at]]
    familiar = e.apply("among", e.Input(name=name), e.Const(value=distinct))
    allowed = e.apply("or", e.apply("empty", e.Input(name=name)), familiar)
    about = f"No step uses {{{name}}}. When may the skill run"
    return s.Require(
        test=e.Either(about=about, options=(e.apply("anything", e.Input(name=name)), allowed)),
        evidence="The demonstrations declare this input, but nothing in them depends on it.",
    )
