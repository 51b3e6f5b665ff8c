"""Whether a rule that fits is more than chance.

The further a rule is fetched, the more there are like it, and the likelier it is that one of them
fits whatever was done. So what a rule assumes must be paid for by how much it predicts.
"""

from collections.abc import Callable
from math import comb, log2

from skilllab.core.program import expressions as e
from skilllab.core.program.steps import Block
from skilllab.core.program.tree import rewrite, walk
from skilllab.core.values import Json
from skilllab.synthesis.situation import Task

PLAIN = 2.0
"""There are so few rules that assume no more than this, that one which fits is believed."""
BITS_PER_COST = 2.6


def weigh(task: Task, rule: e.Expr, assumed: float, bits: Callable[[], float]) -> None:
    """Notes what a rule predicted. It is proven if it ever predicted enough."""
    if assumed > PLAIN:
        key = repr(rule)
        task.proven[key] = task.proven.get(key) or bits() >= BITS_PER_COST * assumed


def bits_in(chosen: int, among: int) -> float:
    """How surprising it is that a rule names just those that were chosen."""
    return log2(comb(among, chosen)) if among >= chosen else 0


def with_doubts(steps: Block, task: Task) -> Block:
    """Each rule that may be chance gains a rival: that something else was meant."""
    unproven = {rule for rule, is_proven in task.proven.items() if not is_proven}

    def doubted(node: Json) -> Json:
        if isinstance(node, e.Either):  # its own question covers those of its options
            in_doubt = all(e.UNKNOWN in walk(option) for option in node.options)
            options = (*rewrite(node.options, undoubted), *[e.UNKNOWN] * in_doubt)
            return node.model_copy(update={"options": options})
        if isinstance(node, e.Pick | e.Where | e.Apply | e.Found) and repr(node) in unproven:
            about = "So little was shown that this may fit by chance. Which is meant"
            return e.Either(about=about, options=(node, e.UNKNOWN))
        return node

    return rewrite(steps, doubted) if unproven else steps


def undoubted(node: Json) -> Json:
    is_doubt = isinstance(node, e.Either) and node.options[1] == e.UNKNOWN
    return node.options[0] if is_doubt else node
