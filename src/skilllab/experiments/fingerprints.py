"""Versions of the user's functions: of their code, and of the values and helpers that it names.

A version must outlast a restart, so line numbers, memory addresses and loopback ports play no
part. Nor does what the runs themselves change, such as a log that a function appends to.
"""

import dis
import hashlib
import pickle
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date, time, timedelta
from enum import Enum
from functools import partial
from numbers import Number
from operator import getitem
from pathlib import PurePath
from string import Template
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import NamedTuple

from pydantic import BaseModel

from skilllab.agents import Agent, Model
from skilllab.core.demo import Demo
from skilllab.core.skill import Skill
from skilllab.core.values import Json, digest
from skilllab.experiments.callbacks import is_users

PORT = re.compile(r"(localhost|127(?:\.\d+){3}|\[::1\]):\d+")
PLAIN = (Number, bytes, range, PurePath, date, time, timedelta, Enum, re.Pattern, type(None))
TABLES = ("polars", "pandas", "numpy")
MAX_DEPTH = 20
DEFINITIONS = (str, Template, BaseModel, Agent, Model)
"""With functions, what only the user changes. Other variables may be a server's own data."""
LOOK_UPS = {"skills", "run"}
"""A function that has one of these attributes may ask the lab for a skill by its name."""


def portless(text: str) -> str:
    return PORT.sub(r"\1", text)


@dataclass
class Watched:
    """An object that a function names."""

    value: object
    before: str
    """Its content as the user last left it."""
    after: str
    """Its content as the runs last left it."""
    jobs: int = 0


@dataclass
class Binding:
    """A variable that a function reads, and what it held."""

    name: str
    read: Callable[[], object]
    value: object


class Fingerprint(NamedTuple):
    version: str
    sources: tuple[Skill | Demo, ...]
    """The skills and demonstrations that the functions use, and those of their agents."""


class Uses:
    """What the functions of one experiment use. `known` is kept from one call to the next."""

    def __init__(
        self, known: dict[int, Watched], functions: Iterable[object], skills: Mapping[str, Skill]
    ) -> None:
        self._known = known
        self._skills = skills
        self._watched: list[Watched] = []
        self._bindings: list[tuple[Binding, str]] = []
        walk = _Walk()
        for function in functions:
            walk.root(function)
        for variable in walk.variables:
            walk.content(variable.value)
        self._assigned = walk.assigned

    def fingerprint(self, *functions: object) -> Fingerprint:
        """Of these functions together."""
        walk, contents = _Walk(), []
        own = [walk.root(function) for function in functions]
        for variable in walk.variables:  # this list grows as helpers are found
            if variable.name in self._assigned:
                continue
            value, now = variable.value, walk.content(variable.value)
            known = self._known.get(id(value))
            if not (known and (known.jobs or known.after == now)):
                known = self._known[id(value)] = Watched(value, now, now)
            self._watched.append(known)
            contents.append((variable.name, known.before))
            if callable(value) or isinstance(value, DEFINITIONS):
                self._bindings.append((variable, known.before))
        by_name = walk.words.intersection(self._skills) if walk.words & LOOK_UPS else ()
        return Fingerprint(digest([own, contents]), (*walk.sources, *self.stored(by_name)))

    def stored(self, names: Iterable[str]) -> list[Skill]:
        """Skills that each run looks up anew, so that saving one again redefines it."""
        skills = [self._skills[name] for name in sorted(names) if name in self._skills]
        for skill in skills:
            binding = Binding(skill.name, partial(getitem, self._skills, skill.name), skill)
            self._bindings.append((binding, _Walk().content(skill)))
        return skills

    def redefined(self) -> str | None:
        """A definition that has been replaced since, as by running an edited cell."""
        for variable, content in self._bindings:
            with suppress(KeyError, ValueError):  # it was deleted, which the run will show
                if (value := variable.read()) is not variable.value:
                    if _Walk().content(value) != content:
                        return variable.name
                    variable.value = value
        return None

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """What changes within these objects meanwhile is the runs' doing."""
        for each in self._watched:
            each.jobs += 1
        try:
            yield
        finally:
            for each in self._watched:
                each.after = _Walk().content(each.value)
                each.jobs -= 1


class _Walk:
    def __init__(self) -> None:
        self.variables: list[Binding] = []
        self.sources: list[Skill | Demo] = []
        self.words: set[str] = set()
        """The texts and attributes that were met."""
        self.assigned: set[str] = set()
        """Variables that the functions themselves set."""
        self._functions: set[FunctionType] = set()
        self._met: dict[int, object] = {}

    def root(self, function: object) -> Json:
        """It counts by its code even if it is an installed package's."""
        if isinstance(function, FunctionType):
            return self._function(function)
        self.variables.append(_fixed(function))
        return None

    def content(self, value: object) -> str:
        self._met = {}
        return digest(self._describe(value, 0))

    def _describe(self, value: object, depth: int) -> Json:
        if isinstance(value, str):
            self.words.add(value)
            return portless(value)
        if isinstance(value, PLAIN):
            return [repr(value)]
        if isinstance(value, FunctionType) and is_users(value.__module__):
            return self._function(value)
        if id(value) in self._met or depth > MAX_DEPTH:
            return None
        if isinstance(value, Agent | Skill | Demo):
            self.sources += value.sources if isinstance(value, Agent) else [value]
        if not isinstance(value, tuple | frozenset):  # whether equal ones are shared is chance
            self._met[id(value)] = value
        parts = [self._describe(part, depth + 1) for part in _parts(value)]
        return sorted(parts, key=digest) if isinstance(value, set | frozenset) else parts

    def _function(self, function: FunctionType) -> Json:
        if function not in self._functions:
            self._functions.add(function)
            self.variables += self._named_by(function)
        return _code(function.__code__)

    def _named_by(self, function: FunctionType) -> Iterator[Binding]:
        code, scope = function.__code__, function.__globals__
        steps = [step for part in _nested(code) for step in dis.get_instructions(part)]
        self.assigned |= {
            step.argval
            for step in steps
            if step.opname == "STORE_GLOBAL"
            or (step.opname == "STORE_DEREF" and step.argval in code.co_freevars)
        }
        loaded = (step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
        found = {name: partial(getitem, scope, name) for name in loaded}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            found[name] = partial(getattr, cell, "cell_contents")
        attributes = dict.fromkeys(name for part in _nested(code) for name in part.co_names)
        self.words |= {step.argval for step in steps if isinstance(step.argval, str)}
        for name, read in found.items():
            try:
                yield Binding(name, read, value := read())
            except (KeyError, ValueError):  # a built-in, or it has no value yet
                continue
            if isinstance(value, ModuleType) and is_users(value.__name__):
                members = vars(value)
                for each in filter(members.__contains__, attributes):
                    yield Binding(each, partial(getitem, members, each), members[each])
        defaults = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
        yield from map(_fixed, defaults)


def _fixed(value: object) -> Binding:
    return Binding("", lambda: value, value)


def _parts(value: object) -> list[object]:
    """What an object amounts to. An installed package's counts by its name alone."""
    kind = type(value)
    match value:
        case Skill() | Agent():
            return [value.version]
        case Demo():
            return [value.id]
        case Model():
            return [value.identity]
        case BaseModel():
            return list(value)
        case Mapping() if isinstance(value, dict) or is_users(kind.__module__):
            return list(value.items())
        case list() | tuple() | set() | frozenset():
            return list(value)
        case Template():
            return [value.template]
        case partial():
            return [value.func, value.args, value.keywords]
        case MethodType():
            return [value.__func__, value.__self__]
        case staticmethod() | classmethod():
            return [value.__func__]
        case property():
            return [value.fget]
        case type() if is_users(value.__module__):
            members = [(n, m) for n, m in vars(value).items() if callable(m) or n[:2] != "__"]
            return [value.__name__, value.__bases__, members]
    if kind.__module__.partition(".")[0] in TABLES and hasattr(value, "shape"):
        return [hashlib.sha256(pickle.dumps(value)).hexdigest()]
    if isinstance(value, SimpleNamespace) or is_users(kind.__module__):
        slots = [getattr(value, slot, None) for slot in getattr(kind, "__slots__", ())]
        return [kind, getattr(value, "__dict__", None), slots]
    if callable(value) or isinstance(value, ModuleType):
        return [getattr(value, "__name__", kind.__name__), getattr(value, "__wrapped__", None)]
    return [kind.__name__]


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _code(code: CodeType) -> Json:
    def constant(value: object) -> Json:
        if isinstance(value, CodeType):
            return _code(value)
        return sorted(map(repr, value)) if isinstance(value, frozenset) else portless(repr(value))

    names = (code.co_names, code.co_varnames, code.co_freevars)
    return digest([code.co_code.hex(), list(map(constant, code.co_consts)), names])
