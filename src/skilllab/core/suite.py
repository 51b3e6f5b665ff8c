"""Suites: cases made of steps and assertions, as data."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import dropwhile
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import Field, ValidationError, model_validator

from skilllab.core.errors import UsageError
from skilllab.core.program.checks import placed
from skilllab.core.values import Json, Value, brief

MAX_CASES = 200
MAX_STEPS = 200
MAX_WAIT_SECONDS = 30
Words: TypeAlias = Annotated[str, Field(min_length=1)]


class Step(Value):
    do: str

    def __repr__(self) -> str:
        given = self.model_dump(mode="json", exclude={"do"}, exclude_defaults=True)
        parts = (f"{name}={brief(value, 60)}" for name, value in given.items())
        return " ".join((self.do.replace("_", " "), *parts))


class Attempted(Step):
    fails: bool | Words = False
    """It must fail: in any way, or with this text in its error's code or message."""


class Run(Attempted):
    """Runs the skill that is being verified."""

    do: Literal["run"]
    inputs: dict[str, Json] = {}


class Call(Attempted):
    do: Literal["call"]
    tool: Words
    arguments: dict[str, Json] = {}


class Aimed(Step):
    """Its target goes by the name that a person sees."""

    name: Words
    within: Words | None = None
    nth: Annotated[int, Field(ge=0)] | None = None


class Fill(Aimed):
    """Types into a field, or chooses a select's option."""

    do: Literal["fill"]
    text: str | int | float


class Click(Aimed):
    do: Literal["click"]


class Press(Step):
    do: Literal["press"]
    key: Words
    name: Words | None = None


class Wait(Step):
    """Waits until a text shows, for at most `seconds`; with no text, for just that long."""

    do: Literal["wait"]
    text: Words | None = None
    seconds: Annotated[float, Field(gt=0, le=MAX_WAIT_SECONDS)] = 5


class Restart(Step):
    """Opens the page anew. Only what was stored is left."""

    do: Literal["restart"]


class Assertion(Step):
    pass


class ExpectText(Assertion):
    do: Literal["expect_text"]
    text: Words
    absent: bool = False


class ExpectCount(Assertion):
    """Counts the visible elements of a role, a `tag`, a `.class` or an `#id`."""

    do: Literal["expect_count"]
    of: Words
    containing: Words | None = None
    equals: Annotated[int, Field(ge=0)]


class ExpectValue(Aimed, Assertion):
    """A field's value, whether a box is checked, or the text that follows a label."""

    do: Literal["expect_value"]
    equals: bool | str | int | float


Test: TypeAlias = Literal["equals", "contains", "count"]


class ExpectData(Assertion):
    """Tests the stored state, or the result of the last run or call."""

    do: Literal["expect_state", "expect_result"]
    path: str = ""
    """Keys and places with dots between them, as in `cart.0.name`."""
    test: Test
    value: Json

    @model_validator(mode="before")
    @classmethod
    def _as_written(cls, data: Any) -> Any:
        """`{"count": 2}` is short for `{"test": "count", "value": 2}`."""
        if not isinstance(data, dict) or "test" in data:
            return data
        tests = [key for key in ("equals", "contains", "count") if key in data]
        if len(tests) != 1:
            raise ValueError("give one of equals, contains and count")
        rest = {key: value for key, value in data.items() if key != tests[0]}
        return rest | {"test": tests[0], "value": data[tests[0]]}

    def __repr__(self) -> str:
        words = (self.do.replace("_", " "), self.path, self.test, brief(self.value))
        return " ".join(filter(None, words))


class ExpectUnchanged(Assertion):
    """The stored state is as it was when the case began."""

    do: Literal["expect_unchanged"]


Check: TypeAlias = ExpectText | ExpectCount | ExpectValue | ExpectData | ExpectUnchanged
AnyStep: TypeAlias = Annotated[
    Run | Call | Fill | Click | Press | Wait | Restart | Check, Field(discriminator="do")
]


class Case(Value):
    name: Words
    required: bool = True
    """An informational case is reported, and decides nothing."""
    seed: int | None = None
    state: Json = None
    """What the site's opt-in is set to first. Only a sandbox allows that."""
    steps: tuple[AnyStep, ...] = Field(max_length=MAX_STEPS)

    @model_validator(mode="after")
    def _asserts(self) -> Self:
        if not any(isinstance(step, Assertion) for step in self.steps):
            raise UsageError(
                f"The case {self.name!r} has no assertion, so it would prove nothing. Add an "
                "expect_text, expect_count, expect_value, expect_state, expect_result or "
                "expect_unchanged step."
            )
        return self

    def checks(self, verb: str) -> bool:
        """Whether it has a step of this kind with an assertion after it."""
        rest = dropwhile(lambda step: step.do != verb, self.steps)
        return any(isinstance(step, Assertion) for step in rest)

    def __repr__(self) -> str:
        return f"<Case {self.name}: {len(self.steps)} steps>"


class Suite(Value):
    cases: tuple[Case, ...] = Field(default=(), max_length=MAX_CASES)

    def __init__(self, cases: Sequence[Case | Mapping[str, Json]] = (), **others: Any) -> None:
        try:
            super().__init__(**others | {"cases": cases})
            json.dumps(self.model_dump(), allow_nan=False)
        except ValidationError as error:
            raise UsageError(f"The suite is not valid. {placed(error)}") from None
        except (TypeError, ValueError) as error:
            raise UsageError(f"A suite holds only JSON values: {error}.") from None
        for name, count in Counter(case.name for case in self.cases).items():
            if count > 1:
                raise UsageError(f"{count} cases are named {name!r}. Give each its own name.")

    @classmethod
    def of(cls, given: Json) -> Self:
        """A suite from a list of cases, or from its JSON form."""
        if isinstance(given, cls):
            return given
        return cls(**given) if isinstance(given, Mapping) and "cases" in given else cls(given)

    @property
    def text(self) -> str:
        """A line for each case and step."""
        lines = []
        for case in self.cases:
            lines.append(case.model_dump_json(exclude={"steps"}, exclude_defaults=True))
            lines += [f"    {step.model_dump_json(exclude_defaults=True)}" for step in case.steps]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<Suite {[case.name for case in self.cases]}>"
