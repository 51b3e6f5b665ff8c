"""A model describes demonstrations, proposes a program, criticizes it and documents it."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TypeVar

from pydantic import BaseModel

from skilllab.agents.authoring import prompts, revisions
from skilllab.agents.authoring.interview import Interview
from skilllab.agents.authoring.proof import proved
from skilllab.agents.models.model import Model
from skilllab.agents.models.provider import NO_IMAGES
from skilllab.core.chat import Message, Outliner, as_data
from skilllab.core.demo import Demo
from skilllab.core.errors import ModelError, SynthesisError
from skilllab.core.program.checks import parse
from skilllab.core.screen import Snapshot
from skilllab.core.site import Start
from skilllab.core.skill import Skill
from skilllab.core.tool import Tool
from skilllab.core.turn import Authorship
from skilllab.synthesis import synthesize
from skilllab.synthesis.learner import skill_of, traces_of

A = TypeVar("A", bound=BaseModel)
FRAMES = 6
"""Of one demonstration, spread evenly over it."""
UNNAMED = "skill"


class Author:
    """Makes one skill. Its methods block, so that induction stays off the core's thread."""

    def __init__(self, model: Model, secrets: Mapping[str, str]) -> None:
        self._interview = Interview(model, prompts.SYSTEM, secrets)
        self._mask = self._interview.mask
        self._notes: list[str] = []
        self._sees = True

    def write(self, demos: Sequence[Demo], name: str | None) -> Skill:
        """Induction comes first. The model writes the program only where that finds none."""
        traces_of(demos)  # refuses what no program could explain, before any token is spent
        descriptions = list(map(self._describe, demos))
        try:
            skill = synthesize(demos, name)
        except SynthesisError as error:
            try:
                skill = self.propose(demos, name, descriptions)
            except SynthesisError as second:
                raise SynthesisError(f"{error} {second}") from None
        return self._signed(self._documented(self._criticized(skill), name))

    def propose(
        self, demos: Sequence[Demo], name: str | None, descriptions: Sequence[str] = ()
    ) -> Skill:
        """A skill whose program the model wrote, and which repeats every demonstration."""

        def accept(proposal: prompts.Proposal) -> Skill:
            program, comparison = proved(parse(proposal.program), demos, proposal.demo_inputs)
            traces = traces_of(demos)
            for trace, stated in zip(traces, proposal.demo_inputs, strict=False):
                trace.inputs = {**stated, **trace.inputs}
            return skill_of(program, comparison, traces, name)

        lessons = prompts.lessons(self._mask(list(demos)), descriptions)
        parts = (prompts.LANGUAGE, lessons, prompts.PROPOSE)
        skill = self._interview.get(prompts.Proposal, accept, *parts, enforced=False)
        self._notes.append("The model wrote the program. It repeats every demonstration.")
        return self._signed(skill)

    def draft(
        self, task: str, name: str | None, start: Start, tools: list[Tool], page: Snapshot
    ) -> Skill:
        """A skill from words alone. It is well formed and fits the tools, but nothing proves it."""

        def accept(proposal: prompts.Proposal) -> Skill:
            program = revisions.fitted(parse(proposal.program), tools, re.findall(r"{(\w+)}", task))
            return Skill(
                name=name or UNNAMED,
                description=self._mask(task),
                program=program,
                start=start,
                unverified=True,
            )

        site = prompts.tools(tools), Outliner(start.origin).show(page)
        parts = (prompts.LANGUAGE, *site, f"Task: {self._mask(task)}", prompts.DRAFT)
        skill = self._interview.get(prompts.Proposal, accept, *parts, enforced=False)
        return self._signed(self._documented(self._criticized(skill), name))

    def _describe(self, demo: Demo) -> str:
        scenes = self._mask.scenes(list(demo.scenes))
        frames = list(dict.fromkeys(scene.frame for scene in scenes if scene.frame))
        if len(frames) > FRAMES:
            frames = [frames[at * (len(frames) - 1) // (FRAMES - 1)] for at in range(FRAMES)]
        text = f"{prompts.events(self._mask(demo))}\n\n{prompts.DESCRIBE}"
        try:
            reply = self._interview.ask(
                Message(role="user", text=text, images=tuple(frames) * self._sees)
            )
        except ModelError as error:
            if not (self._sees and frames and NO_IMAGES.search(error.message)):
                raise
            self._sees = False
            self._notes.append("The model takes no pictures, so it was shown the events alone.")
            return self._describe(demo)
        self._notes.append(f"{demo.name}: {reply.message.text.strip() or 'not described'}")
        return self._notes[-1]

    def _criticized(self, skill: Skill) -> Skill:
        if not (values := revisions.fixed_values(skill.program)):
            return skill

        def accept(critique: prompts.Critique) -> Skill:
            program = skill.program
            for fixed in critique.fixed:
                program = revisions.freed(program, fixed.value, fixed.input)
            self._notes += [
                f"{as_data(f.value)} was fixed, and is now the default of {f.input}. {f.why}"
                for f in critique.fixed
            ]
            return skill.changed(program=program)

        listed = f"Its fixed values: {as_data(self._mask(values))}"
        return self._revised(skill, prompts.Critique, accept, listed, prompts.CRITICIZE)

    def _documented(self, skill: Skill, name: str | None) -> Skill:
        def accept(words: prompts.Documentation) -> Skill:
            return skill.changed(
                name=name or words.name.strip(),
                description=words.description,
                program=revisions.explained(skill.program, words.inputs),
            )

        return self._revised(skill, prompts.Documentation, accept, *self._notes, prompts.DOCUMENT)

    def _revised(
        self, skill: Skill, shape: type[A], accept: Callable[[A], Skill], *parts: str
    ) -> Skill:
        """A sound skill is kept as it is if the model has nothing usable to say of it."""
        with suppress(SynthesisError):
            about = self._mask(f"The skill: {skill.description}\n\n{skill.protocol}")
            return self._interview.get(shape, accept, about, *parts)
        self._notes.append(f"The model gave no usable {shape.__name__.lower()}.")
        return skill

    def _signed(self, skill: Skill) -> Skill:
        model, tokens = self._interview.model.name, self._interview.tokens
        return skill.changed(
            authorship=Authorship(model=model, tokens=tokens, notes=tuple(self._notes))
        )
