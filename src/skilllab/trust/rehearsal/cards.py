"""Words an operation, or a request that it sends, for the person who is to decide."""

from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from skilllab.core.decision import Outgoing, Request
from skilllab.core.demo import Step
from skilllab.core.errors import SkillLabError
from skilllab.core.values import Json
from skilllab.runtime.attempt import Attempt, safe_picture
from skilllab.runtime.guard import Operation
from skilllab.runtime.secrets import CREDENTIAL, HIDDEN, concealed
from skilllab.trust.rehearsal.rehearsal import Rehearsal

PAUSES = "Whatever it sends that may write will be shown to you first."
LEAVES = "It uses a secret, a file or another origin, which no script on the page could."


@dataclass(frozen=True)
class Cards:
    attempt: Attempt

    def bare(self, operation: Operation, step: Step | None) -> Request:
        """What is known before any rehearsal."""
        if skill := operation.skill:
            inputs = {n: v for n, v in operation.inputs.items() if n not in skill.secrets}
            return self._request(skill.name, arguments=inputs)
        assert step
        if step.kind == "call":
            return self._request(step.tool, arguments=step.arguments)
        words = str(step.model_copy(update={"value": None}))
        value = HIDDEN if step.verb == "fill" and CREDENTIAL.search(step.label) else step.value
        return self._request(words, arguments={} if value is None else {"value": value})

    def full(
        self, operation: Operation, step: Step | None, rehearsal: Rehearsal, *notes: str
    ) -> Request:
        shown = rehearsal.changes
        lines = [*notes, LEAVES * operation.always_asks, rehearsal.problem]
        if operation.skill and shown is not None:
            lines += [f"{at}. {each}" for at, each in enumerate(self._masked(rehearsal.steps), 1)]
        elif operation.skill:
            lines += [
                operation.skill.description,
                f"It begins with {self._masked(step)}." * bool(step),
            ]
        lines.append(PAUSES * (shown is None or bool(rehearsal.stopped)))
        told = {
            "changes": shown and tuple(map(concealed, shown)),
            "sends": tuple(map(concealed, rehearsal.stopped)),
            "notes": tuple(filter(None, lines)),
        }
        return self.bare(operation, step).model_copy(update=self._masked(told))

    async def picture(self, step: Step | None) -> dict[str, Json]:
        """The fields of a card that show the page, with the step's target outlined."""
        session = self.attempt.session
        assert session
        ref, box = step.target if step and step.kind == "action" else None, None
        with suppress(SkillLabError):  # a dialog is open
            session.context.prompts.check_clear()
            tab = session.context.tab
            if ref is not None and tab.frame_of(ref) is tab.main:
                box = await tab.main.run("shareOfView", ref)
            if picture := await safe_picture(session):
                return {"picture": picture, "target": box and tuple(box)}
        return {}

    def sending(self, request: Outgoing, note: str) -> Request:
        title = f"{request.method} {urlsplit(request.url).path}"
        return self._request(title, sends=(request,), notes=(note,))

    def _request(self, title: str, **told: Json) -> Request:
        attempt = self.attempt
        assert attempt.session
        return Request(
            caller=attempt.order.asker or "agent",
            site=attempt.order.site.name,
            run=attempt.order.lessee or attempt.id,
            page=attempt.session.id,
            **self._masked({"title": title, **told}),
        )

    def _masked(self, data: Json) -> Json:
        return self.attempt.mask(data)
