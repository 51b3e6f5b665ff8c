"""A run's inputs: where its secrets come from, and what of them may be stored."""

import os
from collections.abc import Mapping

from skilllab.core.errors import StepError
from skilllab.core.values import Json, brief
from skilllab.runtime.schemas import fault

PREFIX = "SKILLLAB_SECRET_"


def environment_secrets() -> dict[str, str]:
    names = (name for name in os.environ if name.startswith(PREFIX))
    return {name.removeprefix(PREFIX).lower(): os.environ[name] for name in names}


def secret_for(name: str, inputs: Mapping[str, Json], in_memory: Mapping[str, str]) -> Json:
    variable = PREFIX + name.upper()
    if (value := inputs.get(name) or in_memory.get(name) or os.environ.get(variable)) is None:
        raise StepError(
            "invalid_input",
            f"{name} is a secret: give it as an input, in lab.secrets[{name!r}], "
            f"or in the environment variable {variable}.",
        )
    return value


def storable(inputs: Mapping[str, Json], schema: Mapping[str, Json]) -> dict[str, Json]:
    """An undeclared input may be a secret under a misspelt name, so it is left out."""
    declared = schema.get("properties", inputs)
    kept = ((name, value) for name, value in inputs.items() if name in declared)
    return {name: brief(value) if fault({}, value) else value for name, value in kept}
