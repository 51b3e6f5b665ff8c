"""Verifying and publishing."""

from skilllab.core.applet import Applet
from skilllab.core.decision import Request
from skilllab.core.errors import UsageError, require
from skilllab.core.publication import Edition, Publication
from skilllab.core.report import Report
from skilllab.core.skill import Skill
from skilllab.core.values import Json
from skilllab.lab.deciding import Deciding
from skilllab.runtime.background import wait
from skilllab.store.publications import Suites
from skilllab.trust.publisher import Publisher
from skilllab.trust.skills.publisher import SkillPublisher
from skilllab.trust.skills.tools import PublishedTools
from skilllab.widgets import reports  # noqa: F401  (it registers cards)

Publishable = Skill | Applet | str


class Proving(Deciding):
    _skill_publisher: SkillPublisher
    _published: PublishedTools

    def _start(self) -> None:
        super()._start()
        self._skill_publisher = SkillPublisher(self.workspace, self._desk, self._stage)
        self._published = PublishedTools(
            self.workspace, self._skill_publisher, self._desk, self._stage
        )
        self._closing.callback(lambda: wait(self._published.close()))
        self.skills.before_delete = lambda name: wait(self._skill_publisher.revoke(name, "python"))

    @property
    def suites(self) -> Suites:
        """Each skill's suite, by the skill's name."""
        return self._skill_publisher.suites

    @property
    def published(self) -> list[Skill]:
        """The skills that are published now, each as it was approved."""
        return [frozen.skill for frozen in self._skill_publisher.live()]

    def verify(
        self, skill: Publishable, suite: Json = None, *, allow_writes: bool = False
    ) -> Report:
        """Tries a skill's demonstrations, a case with no match and its suite, in isolated contexts.

        A `suite` that is given is kept as the skill's own. On a site with no sandbox each case
        stops unproved at its first write, unless `allow_writes` lets it change the real data.
        """
        self._check_open()
        require("allow_writes", allow_writes, bool, "True or False")
        edition = self._edition(skill, suite)
        return wait(self._publisher(skill).verify(edition, writes=allow_writes))

    def request_publish(self, skill: Publishable) -> Request:
        """Asks a person to publish what has passed. Approving verifies it again first."""
        self._check_open()
        return wait(self._publisher(skill).request(self._edition(skill, None), "user"))

    def revoke(self, skill: Publishable) -> None:
        """Withdraws whatever version is published, at once. The versions are kept."""
        name = self.publication(skill).name
        wait(self._publisher(skill).revoke(name, "python"))

    def revert(self, skill: Publishable, to: int | str | None = None) -> Request:
        """Asks to publish an earlier version: by default the one before, or the revoked one."""
        publication = self.publication(skill)
        if to is None and publication.live and len(publication.versions) < 2:
            raise UsageError(f"{publication.name} has no earlier version. Use lab.revoke.")
        edition = publication.edition((-2 if publication.live else -1) if to is None else to)
        return wait(self._publisher(skill).request(edition, "user", going_back=True))

    def publication(self, skill: Publishable) -> Publication:
        """Every version that was published under this name, with `.diff()`."""
        self._check_open()
        require("skill", skill, Publishable, "a skill, an applet or a name")
        return self._publisher(skill).publications[skill if isinstance(skill, str) else skill.name]

    def _publisher(self, thing: Publishable) -> Publisher:
        return self._skill_publisher

    def _edition(self, thing: Publishable, suite: Json) -> Edition:
        assert not isinstance(thing, Applet)
        return self._skill_publisher.edition(self._skill(thing), suite)
