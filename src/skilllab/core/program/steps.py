"""Steps, and the program that holds them."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from skilllab.core.action import Verb
from skilllab.core.program.expressions import Expr
from skilllab.core.program.formats import is_number
from skilllab.core.program.outcome import Outcome
from skilllab.core.program.recipes.book import Book, mark
from skilllab.core.screen import Effect
from skilllab.core.values import Json, Value

Limit: TypeAlias = Annotated[int, Field(ge=1, le=100_000)]
LIMIT = 1000


class Explained(Value):
    evidence: str = ""
    """What the demonstrations showed, in words."""


class CallTool(Explained):
    kind: Literal["call"] = "call"
    tool: str
    arguments: dict[str, Expr] = {}
    optional: tuple[str, ...] = ()
    """Arguments that are left out when they have no value. Any other then stops the run."""
    into: str | None = None
    expect: Outcome = Outcome()
    read_only: bool = False


class Act(Explained):
    """A UI action. Its targets are expressions that give an `Element`."""

    kind: Literal["act"] = "act"
    verb: Verb
    target: Expr | None = None
    onto: Expr | None = None
    value: Expr | None = None
    into: str | None = None
    """Stores what was read, or the files that were downloaded, or else the target's record."""
    expect: Effect = Effect()
    downloads: bool = False


class UseSkill(Explained):
    kind: Literal["skill"] = "skill"
    skill: str
    inputs: dict[str, Expr] = {}
    into: str | None = None


class Let(Explained):
    kind: Literal["let"] = "let"
    into: str
    value: Expr


class Look(Explained):
    """Keeps the page as it is now, for a later step to read."""

    kind: Literal["look"] = "look"
    into: str


class Require(Explained):
    kind: Literal["require"] = "require"
    test: Expr


class If(Explained):
    kind: Literal["if"] = "if"
    test: Expr
    then: "Block"
    otherwise: "Block" = ()


class ForEach(Explained):
    kind: Literal["for_each"] = "for_each"
    into: str
    """The name of the item."""
    items: Expr
    body: "Block"
    until: Expr | None = None
    """Makes it a search, which ends as soon as this holds and fails if the items run out."""
    limit: Limit = LIMIT


class Repeat(Explained):
    kind: Literal["repeat"] = "repeat"
    times: Expr
    body: "Block"
    limit: Limit = LIMIT


class Until(Explained):
    """Does `body`, ends if the test holds, or else does `advance` and starts over."""

    kind: Literal["until"] = "until"
    body: "Block" = ()
    test: Expr
    advance: "Block" = ()
    into: str | None = None
    """A name for the number of the turn, from 1."""
    limit: Limit = LIMIT


class Reach(Explained):
    """Reaches a state by known recipes. It plans before it acts, and does only what is missing."""

    kind: Literal["reach"] = "reach"
    goal: dict[str, Json] = Field(min_length=1)
    """Facts, each with the least count or the status that it must have."""
    more: bool = False
    """The counts are on top of what there is at the start."""
    slots: dict[str, Expr] = {}
    """The values for which `{name}` stands in the goal and the recipes."""
    counts: tuple[str, ...] = ()
    """The slots that hold a count."""
    book: Book
    readers: tuple[str, ...] = ()
    """The read-only tools that give the state. With none, the site's opt-in does."""
    viewers: tuple[str, ...] = ()
    """Tools that show the opt-in's state to an agent."""
    names: tuple[str, ...] = ()
    """The fields by which the state's records are named."""
    into: str | None = None
    limit: Limit = LIMIT

    def is_count(self, wanted: Json) -> bool:
        return is_number(wanted) or wanted in map(mark, self.counts)


Statement: TypeAlias = Annotated[
    CallTool | Act | UseSkill | Let | Look | Require | If | ForEach | Repeat | Until | Reach,
    Field(discriminator="kind"),
]
Block: TypeAlias = tuple[Statement, ...]


class Parameter(Value):
    """An input of a program."""

    name: str
    accepts: dict[str, Json] = {}
    """A JSON Schema."""
    required: bool = True
    secret: bool = False


class Program(Value):
    inputs: tuple[Parameter, ...] = ()
    steps: Block
    output: Expr | None = None
    tolerates: tuple[str, ...] = ()
    """The failures of actions that the demonstrations had too. Any other fails its step."""
