"""Checks arguments and inputs against a JSON Schema, and names the field at fault."""

from functools import lru_cache
from typing import TYPE_CHECKING

import orjson

from skilllab.core.values import Json, brief
from skilllab.runtime.imports import import_jsonschema

if TYPE_CHECKING:
    from jsonschema.protocols import Validator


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

    try:
        error = best_match(validator.iter_errors(data))
    except Unresolvable:
        return None
    if error is None:
        return None
    message = error.message.replace(repr(error.instance), brief(error.instance), 1)
    return f"{error.json_path.removeprefix('$.')}: {message}" if error.path else message


@lru_cache(maxsize=1024)
def _validator(text: bytes) -> "Validator | None":
    """None for a schema that makes no sense, which a page is free to register."""
    import_jsonschema()
    from jsonschema import Draft7Validator, Draft202012Validator, FormatChecker, SchemaError
    from referencing import Registry

    schema = orjson.loads(text)
    for kind in (Draft202012Validator, Draft7Validator):
        try:
            kind.check_schema(schema)
        except SchemaError:
            continue
        # With an empty registry, a page's $ref cannot make us fetch anything.
        return kind(schema, registry=Registry(), format_checker=FormatChecker(["date"]))
    return None
