"""Factory: mine, smelt, forge and assemble an electric motor. Its state is in the browser."""

from starlette.applications import Starlette

from skilllab.sites.home import home


def app() -> Starlette:
    return Starlette(routes=[home(__file__)])
