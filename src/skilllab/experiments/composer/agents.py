"""Agents and models as settings that can be stored, and back."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from skilllab.agents import Agent, Gemini, Model, OpenAICompatible
from skilllab.agents.models.provider import Provider
from skilllab.core.composing import AgentSettings, ModelSettings
from skilllab.core.errors import SetupError, UsageError, require
from skilllab.core.site import origin_of
from skilllab.core.values import digest
from skilllab.store import Workspace
from skilllab.store.composer import read_model, write_model

AS_THEY_ARE = (
    *("ui", "screenshots", "tools", "protocols", "secrets", "instructions"),
    *("max_steps", "max_tokens", "timeout"),
)


class Agents:
    """No key is stored. A model that this process was given is used itself, with its key."""

    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self._workspace = workspace
        self._folder = folder
        self._models: dict[str, Model] = {}

    @property
    def default(self) -> ModelSettings | None:
        return read_model(self._folder)

    def use(self, model: Model) -> None:
        require("model", model, Model, "sl.Gemini() or sl.OpenAICompatible(...)")
        write_model(self._folder, self._remember(model))

    def settings_of(self, agent: Agent) -> AgentSettings:
        workspace = self._workspace
        unsaved = [skill.name for skill in agent.skills if skill.name not in workspace.skills]
        unsaved += [demo.name for demo in agent.examples if demo.name not in workspace.demos]
        if unsaved:
            raise UsageError(
                f"The agent uses {unsaved[0]!r}, which is not in this lab. Save it first, with "
                "lab.skills.save(...) or lab.demos.save(...)."
            )
        return AgentSettings(
            **{name: getattr(agent, name) for name in AS_THEY_ARE},
            model=self._remember(agent.model),
            skills=tuple(skill.name for skill in agent.skills),
            examples=tuple(demo.name for demo in agent.examples),
            name=None if agent.name == agent.model.name else agent.name.removesuffix(" (replayed)"),
            start=next(iter(agent.starts), None),
        )

    def agent_of(self, settings: AgentSettings) -> Agent:
        return Agent(
            self.model(settings.model),
            **{name: getattr(settings, name) for name in AS_THEY_ARE},
            skills=[self._workspace.skills[name] for name in settings.skills],
            examples=[self._workspace.demos[name] for name in settings.examples],
            name=settings.name,
        )

    def _remember(self, model: Model) -> ModelSettings:
        url, options = (model.base_url, model.settings) if isinstance(model, Provider) else ("", {})
        settings = ModelSettings(
            provider=type(model).__name__,
            name=model.name,
            base_url=origin_of(url) + urlsplit(url).path if url else None,
            settings=options,
        )
        self._models[digest(settings.model_dump())] = model
        return settings

    def model(self, settings: ModelSettings | None = None) -> Model:
        """That model, or else the default."""
        if (settings := settings or self.default) is None:
            if not (os.environ.get("GEMINI_API_KEY") or os.environ.get("GOOGLE_API_KEY")):
                raise SetupError(
                    "No skill can do this, and no model is chosen. Set GEMINI_API_KEY, or "
                    "choose a model in a notebook with lab.composer.use(model)."
                )
            return Gemini()
        if model := self._models.get(digest(settings.model_dump())):
            return model
        options = {n: v for n, v in settings.settings.items() if n not in ("base_url", "record")}
        if settings.provider == OpenAICompatible.__name__:
            return OpenAICompatible(settings.name, settings.base_url, **options)
        # A file must not decide where the key in the environment is sent.
        if settings.provider == Gemini.__name__ and not settings.base_url:
            return Gemini(settings.name, **options)
        raise SetupError(
            f"The model {settings.name} cannot be made from what is stored. "
            "Give it to this process with lab.composer.use(model)."
        )
