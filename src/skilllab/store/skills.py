"""Skills: an Agent Skills folder, with the program in a file beside SKILL.md."""

from collections.abc import Iterable
from pathlib import Path

from skilllab.core.demo import Demo
from skilllab.core.skill import Skill
from skilllab.core.values import Json, digest
from skilllab.store import files
from skilllab.store.shelf import Shelf


class Skills(Shelf[Skill]):
    kind = Skill
    noun = "skill"
    file = "program.json"

    def learned_from(
        self, demos: Iterable[Demo], name: str | None, model: str | None
    ) -> Skill | None:
        """The newest version that came of just these demonstrations and this co-author."""
        wanted = tuple(demo.id for demo in demos), model
        versions = (v for each in ([name] if name else self) for v in self.versions(each)[::-1])
        return next(
            (v for v in versions if (v.demos, v.authorship and v.authorship.model) == wanted), None
        )

    def _identity(self, value: Skill) -> str:
        return value.version

    def _folder(self, name: str) -> Path:
        """Named as in SKILL.md, which the Agent Skills format requires."""
        slug = Skill.model_construct(name=name).slug  # type: ignore[call-arg]
        return self._root / (slug or files.file_name(name))

    def _parse(self, fields: dict[str, Json], path: Path) -> Skill:
        return files.validate(Skill, fields, path)

    def _lay_out(self, value: Skill, folder: Path) -> dict[str, Json]:
        page = folder / "SKILL.md"
        if page.exists():
            prose = files.read(page)
            if all(prose != known.markdown.encode() for known in self.versions(value.name)[::-1]):
                files.write(folder / "versions" / f"SKILL-{digest(prose.hex())}.md", prose)
        files.write(page, value.markdown.encode())
        fields: dict[str, Json] = value.model_dump(mode="json")
        return fields
