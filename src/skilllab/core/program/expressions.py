"""Expressions. Each gives a JSON value; null means that there is none."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from skilllab.core.screen import Listing, Target
from skilllab.core.values import Json, Value


class Const(Value):
    kind: Literal["const"] = "const"
    value: Json


class Input(Value):
    kind: Literal["input"] = "input"
    name: str


class Var(Value):
    """What a step or a loop last stored under this name."""

    kind: Literal["var"] = "var"
    name: str
    every: bool = False
    """Give a list of all that was ever stored under it instead."""


class Get(Value):
    """A field of an object, or an item of a list."""

    kind: Literal["get"] = "get"
    of: "Expr"
    key: "str | int | Expr"


class Apply(Value):
    """One of `functions.FUNCTIONS`."""

    kind: Literal["apply"] = "apply"
    function: str
    args: tuple["Expr", ...]


class Build(Value):
    """An object."""

    kind: Literal["build"] = "build"
    fields: dict[str, "Expr"]


class When(Value):
    kind: Literal["when"] = "when"
    test: "Expr"
    then: "Expr"
    otherwise: "Expr"


class Where(Value):
    """The records that pass a test, in which each is called `it`."""

    kind: Literal["where"] = "where"
    records: "Expr"
    test: "Expr"


class Each(Value):
    """A value for each record, in which the record is called `it`."""

    kind: Literal["each"] = "each"
    records: "Expr"
    value: "Expr"


Rule: TypeAlias = Literal["only", "first", "last", "nth", "lowest", "highest"]


class Pick(Value):
    """One record. Of several that tie for lowest or highest, it is the first listed."""

    kind: Literal["pick"] = "pick"
    records: "Expr"
    rule: Rule
    by: "Expr | None" = None
    """For nth, the place from 1. For lowest and highest, the key of the record `it`."""


class Top(Value):
    """So many records with the lowest or highest key, or all if there are fewer."""

    kind: Literal["top"] = "top"
    records: "Expr"
    rule: Literal["lowest", "highest"]
    by: "Expr"
    """The key of the record `it`. Of several that tie, those listed first rank first."""
    count: "Expr | None" = None
    """None for all of them."""
    in_rank_order: bool = True
    """Or else as they are listed."""


class Best(Value):
    """All the records that tie for the lowest or highest key."""

    kind: Literal["best"] = "best"
    records: "Expr"
    rule: Literal["lowest", "highest"]
    by: "Expr"


class OnPage(Value):
    seen: str | None = None
    """The name of an earlier `Look`, if the page is not meant as it is now."""


class Element(OnPage):
    """A control that can be acted on: its `ref`, with the fields of the record it is within."""

    kind: Literal["element"] = "element"
    target: Target
    within: "Expr | None" = None


class Read(OnPage):
    """The text of one element."""

    kind: Literal["read"] = "read"
    target: Target


class Records(OnPage):
    """The rows, cards or options of a list on the page."""

    kind: Literal["records"] = "records"
    listing: Listing


class Shows(OnPage):
    """Whether some text on the page reads like this, whatever its numbers."""

    kind: Literal["shows"] = "shows"
    text: str


class Found(Value):
    """Whether a choice or an element is there."""

    kind: Literal["found"] = "found"
    of: "Expr"


class Unknown(Value):
    """A rival that stands for all that cannot be learned. It never has a value."""

    kind: Literal["unknown"] = "unknown"


class Either(Value):
    """Explanations that all fit the demonstrations. It has a value only where they agree."""

    kind: Literal["either"] = "either"
    about: str
    """The question, without its choices."""
    options: tuple["Expr", ...] = Field(min_length=2)


Expr: TypeAlias = Annotated[
    Const
    | Input
    | Var
    | Get
    | Apply
    | Build
    | When
    | Where
    | Each
    | Pick
    | Top
    | Best
    | Element
    | Read
    | Records
    | Shows
    | Found
    | Unknown
    | Either,
    Field(discriminator="kind"),
]

IT = Var(name="it")
UNKNOWN = Unknown()


def apply(function: str, *args: Expr | str | float) -> Apply:
    """An application in which plain values stand for constants."""
    return Apply(
        function=function,
        args=tuple(arg if isinstance(arg, Value) else Const(value=arg) for arg in args),
    )
