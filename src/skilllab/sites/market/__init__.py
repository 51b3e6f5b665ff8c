"""Market: a small shop. All of its state is in the browser."""

from starlette.applications import Starlette

from skilllab.sites.home import home


def app() -> Starlette:
    return Starlette(routes=[home(__file__)])
