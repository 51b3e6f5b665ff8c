"""An operation is a typed function. Its schema, its checks and its errors come of that."""

import inspect
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, TypeAlias, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from skilllab.core.errors import SkillLabError, UsageError
from skilllab.core.values import Json, brief
from skilllab.runtime.schemas import fault
from skilllab.serve.client import Client

T = TypeVar("T")
Reply: TypeAlias = dict[str, Json]
Offset: TypeAlias = Annotated[int, Field(ge=0), "next_offset of the last page."]
Limit: TypeAlias = Annotated[int, Field(ge=1, le=100)]
Name: TypeAlias = Annotated[str, Field(min_length=1, max_length=64)]
PAGE = 20


class FieldError(UsageError):
    """An argument that cannot be used."""

    def __init__(self, field: str, reason: str) -> None:
        super().__init__(f"{field}: {reason}")
        self.field = field


@contextmanager
def field(name: str) -> Iterator[None]:
    """Lays any error in the block to one argument."""
    try:
        yield
    except FieldError:
        raise
    except SkillLabError as error:
        raise FieldError(name, str(error)) from None


def check_inputs(schema: dict[str, Json], inputs: Json, under: str = "") -> None:
    """Holds a skill's inputs to its schema. `under` is the path to them among the arguments."""
    if not isinstance(inputs, dict):
        raise FieldError("arguments", f"give an object, not {brief(inputs)}.")
    known = schema["properties"]
    for name, value in inputs.items():
        if name not in known:
            takes = ", ".join(known) or "none"
            reason = f"it takes no such input. It takes: {takes}. The lab supplies any secrets."
            raise FieldError(under + name, reason)
        if problem := fault(known[name], value):
            raise FieldError(under + name, f"{problem}.")
    for name in schema["required"]:
        if name not in inputs:
            raise FieldError(under + name, "this input is required.")


def paged(
    noun: str, items: Sequence[T], offset: int, limit: int, show: Callable[[T], Json]
) -> Reply:
    """One page of a list, as `{noun, total, next_offset}`."""
    end = offset + limit
    return {
        noun: [show(item) for item in items[offset:end]],
        "total": len(items),
        "next_offset": end if end < len(items) else None,
    }


@dataclass(frozen=True)
class Operation:
    function: Callable[..., Reply]
    read_only: bool

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @cached_property
    def input_schema(self) -> dict[str, Json]:
        schema: dict[str, Json] = _lean(self._arguments.model_json_schema())
        return schema

    def __call__(self, client: Client, arguments: Json) -> Reply:
        """Checks the arguments, as no browser does. A null counts as left out."""
        if not isinstance(arguments, dict):
            raise FieldError("arguments", f"give an object, not {brief(arguments)}.")
        given = {name: value for name, value in arguments.items() if value is not None}
        try:
            checked = self._arguments.model_validate_json(json.dumps(given))
        except ValidationError as error:
            raise self._refusal(error) from None
        return self.function(client, **dict(checked))

    @cached_property
    def _arguments(self) -> type[BaseModel]:
        _, *parameters = inspect.signature(self.function).parameters.values()
        fields: dict[str, Any] = {p.name: _declared(p) for p in parameters}
        config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)
        return create_model(self.name, __config__=config, **fields)

    def _refusal(self, error: ValidationError) -> FieldError:
        faults = error.errors()
        first = next((f for f in faults if f["type"] == "extra_forbidden"), faults[0])
        place = ".".join(map(str, first["loc"])) or "arguments"
        if first["type"] == "extra_forbidden" and len(first["loc"]) == 1:
            known = ", ".join(self._arguments.model_fields) or "none"
            return FieldError(place, f"there is no such argument. {self.name} takes: {known}.")
        return FieldError(place, f"{first['msg']}.")


def reads(function: Callable[..., Reply]) -> Operation:
    """Makes an operation that changes nothing of `function(client, typed arguments...)`.

    The docstring is the description, and a text in `Annotated` describes an argument. The function
    runs on a thread of its own, so it may use the lab's blocking API.
    """
    return Operation(function, read_only=True)


def writes(function: Callable[..., Reply]) -> Operation:
    """As `reads`, for an operation that may change something."""
    return Operation(function, read_only=False)


def _declared(parameter: inspect.Parameter) -> tuple[Any, Any]:
    kind = parameter.annotation
    notes = get_args(kind)[1:] if get_origin(kind) is Annotated else ()
    about = next((note for note in reversed(notes) if isinstance(note, str)), None)
    default = ... if parameter.default is parameter.empty else parameter.default
    return kind, Field(default, description=about)


def _lean(schema: Json) -> Json:
    """Without titles and nulls, which cost tokens, and which some models' APIs refuse."""
    if not isinstance(schema, dict):
        return schema
    options = [option for option in schema.get("anyOf", ()) if option != {"type": "null"}]
    if len(options) == 1:
        schema = options[0] | {key: part for key, part in schema.items() if key != "anyOf"}
    lean = {}
    for key, part in schema.items():
        if key in ("properties", "$defs"):
            lean[key] = {name: _lean(inner) for name, inner in part.items()}
        elif key != "title" and (key, part) not in _NEEDLESS:
            lean[key] = _lean(part) if key in ("items", "additionalProperties") else part
    return lean


_NEEDLESS: list[tuple[str, Json]] = [
    ("additionalProperties", True),
    ("default", None),
    ("default", ""),
]
