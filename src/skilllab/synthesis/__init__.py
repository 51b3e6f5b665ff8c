"""Demonstrations to skills: a pure function, with no model and no browser."""

from skilllab.synthesis.answers import answer
from skilllab.synthesis.goals import match_goal
from skilllab.synthesis.learner import synthesize

__all__ = ["answer", "match_goal", "synthesize"]
