"""Fulfilment: a gift-bundle seller's dashboard. Its state is on the server."""

from skilllab.sites.fulfilment.api import app

__all__ = ["app"]
