"""Holds an approved operation to the writes that its card showed."""

from collections.abc import Iterator, Sequence

from skilllab.core.decision import Outgoing
from skilllab.core.demo import Step
from skilllab.core.errors import StepError
from skilllab.core.run import writes
from skilllab.core.site import origin_of
from skilllab.core.values import Json
from skilllab.trust.rehearsal.rehearsal import Rehearsal


class Plan:
    def __init__(self, rehearsal: Rehearsal, origin: str) -> None:
        self.rehearsal = rehearsal
        self._origin = origin
        self._requests = list(rehearsal.forked)

    def admit(self, step: Step, earlier: Sequence[Step]) -> None:
        """An id that an earlier write made stands for the one that it made in the rehearsal."""
        made, shown = list(filter(writes, earlier)), self.rehearsal.steps
        aliases = {
            pair
            for real, tried in zip(made, shown, strict=False)
            if real.kind == "call" and tried.kind == "call"
            for pair in _differences(real.result, tried.result)
        }
        due = shown[len(made) : len(made) + 1]
        if not due or not set(_differences(_essence(step), _essence(due[0]))) <= aliases:
            raise StepError("unapproved", f"It came to {step}, which its card did not show.")

    def covers(self, request: Outgoing) -> bool:
        """Whether the rehearsal sent the like of it to the fork. Each covers one request."""
        for tried in self._requests if origin_of(request.url) == self._origin else ():
            if request.method == tried.method and request.url.endswith(f"/{tried.url}"):
                self._requests.remove(tried)
                return True
        return False


def _essence(step: Step) -> Json:
    return (
        [step.tool, step.arguments] if step.kind == "call" else [step.verb, step.label, step.value]
    )


def _differences(one: Json, other: Json) -> Iterator[tuple[str, str]]:
    if isinstance(one, dict) and isinstance(other, dict) and one.keys() == other.keys():
        for key in one:
            yield from _differences(one[key], other[key])
    elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        for pair in zip(one, other, strict=True):
            yield from _differences(*pair)
    elif one != other:
        yield repr(one), repr(other)
