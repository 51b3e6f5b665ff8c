"""Checks arguments and inputs against a JSON Schema, and names the field at fault.

A page writes its own schemas, so no check may take without bound. What cannot be checked in
bounded time is left to the page.
"""

import json
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

import orjson
from pydantic_core import SchemaError, SchemaValidator, core_schema

from skilllab.core.values import Json, brief
from skilllab.runtime.imports import import_jsonschema

if TYPE_CHECKING:
    from jsonschema import ValidationError
    from jsonschema.protocols import Validator

REFERENCE_SECONDS = 1
"""Of processor time. References can make a small schema as large as they like."""
_deadline: ContextVar[float] = ContextVar("deadline")


def fault(schema: dict[str, Json], data: Json) -> str | None:
    """What is wrong with the data, or None."""
    try:
        orjson.dumps(data)
    except TypeError as refusal:
        return f"only JSON values can be given ({refusal})"
    if (validator := _validator(orjson.dumps(schema))) is None:
        return None
    from jsonschema.exceptions import best_match
    from referencing.exceptions import Unresolvable

    _deadline.set(time.thread_time() + REFERENCE_SECONDS)
    try:
        error = best_match(validator.iter_errors(data))
    except (Unresolvable, RecursionError, TimeoutError):
        return None
    if error is None:
        return None
    message = error.message.replace(repr(error.instance), brief(error.instance), 1)
    return f"{error.json_path.removeprefix('$.')}: {message}" if error.path else message


@lru_cache(maxsize=1024)
def _validator(text: bytes) -> "Validator | None":
    """None for a schema that makes no sense, which a page is free to register."""
    import_jsonschema()
    from jsonschema import Draft7Validator, Draft202012Validator, FormatChecker
    from referencing import Registry

    schema = json.loads(text, object_hook=_without_dialect)
    for kind in (Draft202012Validator, Draft7Validator):
        if kind(kind.META_SCHEMA).is_valid(schema):
            # With an empty registry, a page's $ref cannot make us fetch anything.
            options = {"registry": Registry(), "format_checker": FormatChecker(["date"])}
            validator: Validator = _bounded(kind)(schema, **options)
            return validator
    return None


def _without_dialect(part: dict[str, Json]) -> dict[str, Json]:
    """A part that names its dialect would be checked by that dialect's own, unbounded keywords."""
    return {key: each for key, each in part.items() if key != "$schema" or type(each) is not str}


@cache
def _bounded(kind: Any) -> Any:
    from jsonschema import ValidationError, validators

    def pattern(_: Any, regex: str, data: Json, __: Json) -> Iterator["ValidationError"]:
        if isinstance(data, str) and not _matcher(regex)(data):
            yield ValidationError(f"{data!r} does not match {regex!r}")

    def pattern_properties(validator: Any, schemas: Json, data: Json, _: Json) -> Iterator[Any]:
        for regex, schema in schemas.items() if isinstance(data, dict) else ():
            for name in filter(_matcher(regex, otherwise=False), data):
                yield from validator.descend(data[name], schema, path=name)

    def additional_properties(validator: Any, allowed: Json, data: Json, schema: Json) -> Any:
        names = data if isinstance(data, dict) else ()
        patterns = schema.get("patternProperties", ())
        matched = {name: True for regex in patterns for name in filter(_matcher(regex), names)}
        known = {"properties": schema.get("properties", {}) | matched}
        return kind.VALIDATORS["additionalProperties"](validator, allowed, data, known)

    def in_time(keyword: str) -> Callable[..., Any]:
        def follow(*given: Any) -> Any:
            if time.thread_time() > _deadline.get():
                raise TimeoutError
            return kind.VALIDATORS[keyword](*given)

        return follow

    keywords = {
        "pattern": pattern,
        "patternProperties": pattern_properties,
        "additionalProperties": additional_properties,
        **{name: in_time(name) for name in ("$ref", "$dynamicRef") if name in kind.VALIDATORS},
        **dict.fromkeys(("unevaluatedProperties", "unevaluatedItems"), lambda *_: ()),
    }
    return validators.extend(kind, keywords)  # type: ignore[no-untyped-call]


@lru_cache(maxsize=1024)
def _matcher(regex: str, otherwise: bool = True) -> Callable[[str], bool]:
    """Pydantic's engine takes linear time. `otherwise` is for what it lacks: look-around."""
    try:
        return SchemaValidator(core_schema.str_schema(pattern=regex)).isinstance_python
    except SchemaError:
        return lambda _: otherwise
