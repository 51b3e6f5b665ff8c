"""Where and how a run is to take place."""

from collections.abc import Mapping
from dataclasses import dataclass

from skilllab.core.site import Site, is_loopback
from skilllab.core.skill import Skill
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

    @property
    def where(self) -> Json:
        """What sets this order's runs apart from others of the same skill and inputs."""
        moved = {old: new for old, new in self.remap.items() if old != new and not is_loopback(new)}
        return [self.seed, self.login, moved]
