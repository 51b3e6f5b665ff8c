"""Skills: an Agent Skills folder, with the program in a file beside SKILL.md."""

from pathlib import Path

from skilllab.core.skill import Skill
from skilllab.core.values import Json, digest
from skilllab.store import files
from skilllab.store.shelf import Shelf


class Skills(Shelf[Skill]):
    kind = Skill
    noun = "skill"
    file = "program.json"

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
