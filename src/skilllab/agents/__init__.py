"""Models, the agent that drives a page with one, and a model's part in writing skills."""

from skilllab.agents.agent import Agent
from skilllab.agents.models.gemini import Gemini
from skilllab.agents.models.model import Model
from skilllab.agents.models.openai_compatible import OpenAICompatible
from skilllab.agents.models.replay import Replay

__all__ = ["Agent", "Gemini", "Model", "OpenAICompatible", "Replay"]
