"""Where a skill from elsewhere would go, and what of this workspace's it would use."""

from collections.abc import Iterator

from skilllab.core.site import origin_of
from skilllab.core.skill import Skill
from skilllab.sharing.contents import with_used
from skilllab.sites import Bundled
from skilllab.store import Workspace


class Reach:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._bundled = Bundled().names

    def origins(self, skill: Skill) -> tuple[str, ...]:
        """A bundled site goes by its name. A site that the user has named is where they put it."""
        start, logins = skill.start, self._workspace.logins
        if start.site in self._bundled:
            own = [f"{start.site} (bundled)"]
        elif start.site in self._workspace.applets:
            own = [f"{start.site} (an applet)"]
        elif site := self._workspace.sites.get(start.site):
            own = [site.origin, *site.origins]
        else:
            own = [start.origin]
        others = [o for each in with_used([skill], self._workspace.skills) for o in each.origins]
        if start.login and start.login in logins:
            others += logins.load(start.login)["visited"]
        return tuple(dict.fromkeys((*own, *map(_origin, others))))

    def needs(self, skill: Skill) -> Iterator[str]:
        if login := skill.start.login:
            if login in self._workspace.logins:
                yield f"{skill.name} would run with your saved login {login!r}."
            else:
                yield f"{skill.name} needs a login: sign in and call page.save_login({login!r})."
        if skill.secrets:
            yield f"{skill.name} would be given your secrets of these names: {list(skill.secrets)}."


def _origin(address: str) -> str:
    try:
        return origin_of(address)
    except ValueError:
        return address
