"""Writing applets. They are opened, verified and published by the same calls as all else."""

import copy
from collections.abc import Iterable, Mapping
from typing import Any

from skilllab.agents import Model
from skilllab.applets.author import AppletAuthor
from skilllab.applets.publisher import AppletPublisher
from skilllab.core.applet import Applet
from skilllab.core.errors import UsageError, require
from skilllab.core.publication import Edition
from skilllab.core.values import Json
from skilllab.lab.proving import Proving, Publishable
from skilllab.page import Page
from skilllab.runtime.background import wait
from skilllab.store.applets import Applets
from skilllab.trust.publisher import Publisher
from skilllab.views.studio import Studio


class Building(Proving):
    _applet_publisher: AppletPublisher
    _studios: dict[str, Studio]

    def _start(self) -> None:
        super()._start()
        self._applet_publisher = AppletPublisher(self.workspace, self._desk, self._stage)
        self._studios = {}
        self.applets.before_delete = lambda name: wait(
            self._applet_publisher.revoke(name, "python")
        )
        self._closing.callback(lambda: wait(self._applet_publisher.hosting.close()))

    @property
    def applets(self) -> Applets:
        """The newest version of each applet, by name or by place."""
        return self.workspace.applets

    def create_applet(self, name: str, **fields: Any) -> Applet:
        """Saves a draft with the fields of `sl.Applet`. Under a known name it is a new version."""
        return self.revise_applet(Applet(name, **fields))

    def revise_applet(
        self, applet: Applet | str, edits: Iterable[Mapping[str, str]] = (), **fields: Any
    ) -> Applet:
        """Saves a new draft with these fields replaced. An edit is `{"part", "old", "new"}`."""
        self._check_open()
        revised = self._applet(applet).changed(edits, **fields)
        return self.applets.save(self._applet_publisher.hosting.check(revised))

    def draft_applet(
        self, description: str, name: str | None = None, *, model: Model, revisions: int = 3
    ) -> Applet:
        """A model writes a draft with a suite, and revises it until that passes or it runs out."""
        self._check_open()
        if not (isinstance(description, str) and description.strip()):
            raise UsageError('Describe it in words, as in lab.draft_applet("A guest list", ...).')
        if not (isinstance(revisions, int) and revisions >= 0):
            raise UsageError(f"revisions is {revisions!r}. Give a whole number from 0.")
        publisher = self._applet_publisher
        if name is not None:  # before any token is spent
            publisher.hosting.check(Applet(name))
        author = AppletAuthor(
            model,
            self.secrets,
            lambda draft: wait(publisher.verify(publisher.hosting.check(draft).edition)),
        )
        return self.applets.save(author.write(description, name, self.applets, revisions))

    def applet_state(self, applet: Applet | str) -> Json:
        """The state that the lab keeps for an applet. None until a published version writes."""
        return copy.deepcopy(self.applets.kept(self._applet(applet).name))

    def studio(self, applet: Applet | str, *, seed: int | None = None) -> Studio:
        """An applet's preview, source and evidence. The one before it, of that name, is closed."""
        self._check_open()
        require("seed", seed, int | None, "a whole number")
        found = self._applet(applet)
        page = Page(wait(self._stage.open(found, seed, None, sandbox=True, headed=False)))
        if earlier := self._studios.get(found.name):
            earlier.page.close()
        self._studios[found.name] = Studio(found, page, self._applet_publisher)
        return self._studios[found.name]

    def _applet(self, applet: object) -> Applet:
        require("applet", applet, Applet | str, "an applet or its name")
        if isinstance(applet, Applet):
            return applet
        return self._applet_publisher.hosting.newest(str(applet)) or self.applets[str(applet)]

    def _is_applet(self, thing: Publishable) -> bool:
        if not (isinstance(thing, str) and self._applet_publisher.hosting.newest(thing)):
            return isinstance(thing, Applet)
        if thing in self.skills:
            raise UsageError(
                f"{thing} names a skill and an applet. "
                f"Give lab.skills[{thing!r}] or lab.applets[{thing!r}]."
            )
        return True

    def _publisher(self, thing: Publishable) -> Publisher:
        return self._applet_publisher if self._is_applet(thing) else super()._publisher(thing)

    def _edition(self, thing: Publishable, suite: Json) -> Edition:
        if not self._is_applet(thing):
            return super()._edition(thing, suite)
        applet = self._applet(thing)
        applet = applet if suite is None else self.revise_applet(applet, suite=suite)
        return self._applet_publisher.hosting.adopt(applet).edition
