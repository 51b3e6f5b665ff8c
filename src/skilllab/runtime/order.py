"""Where and how a run is to take place."""

from collections.abc import Mapping
from dataclasses import dataclass

from skilllab.core.site import Site, is_loopback
from skilllab.core.skill import Skill
from skilllab.core.tool import Caller
from skilllab.core.values import Json


@dataclass(frozen=True)
class Order:
    site: Site
    url: str
    seed: int | None
    login: str | None
    timeout: float
    remap: Mapping[str, str]
    skills: Mapping[str, Skill]
    secrets: Mapping[str, str]
    dry: bool = False
    """It takes place in a sealed context, and stops where it would first write to a server."""

    asker: str | None = None
    """Who started it, if not the user. Its writes are then put to the person, as an agent's are."""
    lessee: str | None = None
    """To whom a lease granted on one of its cards belongs, if not to the run alone."""

    def gates(self, caller: Caller, *others: Site) -> bool:
        """Whether this caller's writes need a person. `others` are other sites that it uses."""
        is_others = caller == "agent" or (caller != "user" and self.asker is not None)
        return is_others and not (self.dry or all(site.sandbox for site in (self.site, *others)))

    @property
    def where(self) -> Json:
        """What sets this order's runs apart from others of the same skill and inputs."""
        moved = {old: new for old, new in self.remap.items() if old != new and not is_loopback(new)}
        return [self.seed, self.login, moved]
