"""What the sites' scripts share. A script gives demonstrations, and cases to judge a skill by."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Literal, Protocol, TypeAlias

from skilllab.core.demo import Demo
from skilllab.core.values import Json, Value

Means: TypeAlias = Literal["ui", "tools"]


class Case(Value):
    """A skill's inputs, and the state in which a right run leaves a fresh instance of the site."""

    inputs: dict[str, Json]
    end_state: Json


class Recording(Protocol):
    @property
    def demo(self) -> Demo: ...


class Page(Protocol):
    """The part of `skilllab.Page` that scripts use."""

    @property
    def state(self) -> Json: ...
    def call(self, tool: str, arguments: Mapping[str, Json]) -> Json: ...
    def click(self, name: str, *, within: str | None = None) -> None: ...
    def fill(self, name: str, text: str) -> None: ...
    def select(self, name: str, option: str) -> None: ...
    def record(
        self, goal: str, inputs: Mapping[str, Json], name: str
    ) -> AbstractContextManager[Recording]: ...


def ends_as_expected(page: Page, expected: Json) -> bool:
    """The check of a task whose set-up gives the whole state that a right run leaves."""
    return bool(page.state == expected)
