"""The fixed list of operations, one subject to a module."""

from skilllab.serve.operation import Operation
from skilllab.serve.operations import (
    applets,
    composer,
    general,
    runs,
    saved_agents,
    skills,
    teaching,
)

OPERATIONS = {
    operation.name: operation
    for module in (general, skills, runs, saved_agents, composer, teaching, applets)
    for operation in vars(module).values()
    if isinstance(operation, Operation)
}
