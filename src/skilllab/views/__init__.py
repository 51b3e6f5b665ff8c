"""Wires widgets to a page or a lab. The widgets' own packages are imported on first use."""

from skilllab.views.answers import offer_answers
from skilllab.views.pages import inspector, live_view, page_view

__all__ = ["inspector", "live_view", "offer_answers", "page_view"]
