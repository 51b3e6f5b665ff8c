"""Skills: an Agent Skills folder, with the program in a file beside SKILL.md."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from skilllab.core.demo import Demo
from skilllab.core.skill import Skill
from skilllab.core.skill_md import slug
from skilllab.core.values import Json, digest
from skilllab.store import files, skill_md
from skilllab.store.shelf import Packed, Shelf

GENERATED = "versions/generated.md"
"""SKILL.md as the program alone gives it. What differs from this is a person's."""


class Prose(NamedTuple):
    base: str
    edited: str


def pack(skill: Skill, prose: Prose | None) -> Packed:
    fresh = skill.markdown
    page = skill_md.merged(prose.base or fresh, prose.edited, fresh) if prose else fresh
    texts = {skill_md.FILE: page, GENERATED: fresh}
    parts = {name: text.encode(errors="backslashreplace") for name, text in texts.items()}
    return Packed(skill.model_dump(mode="json"), parts)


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
        return self._root / (slug(name) or files.file_name(name))

    def _parse(self, fields: dict[str, Json], path: Path) -> Skill:
        return files.validate(Skill, fields, path)

    def prose(self, name: str) -> Prose | None:
        """What a person made of a skill's SKILL.md, if anything."""
        folder = self._folder(name)
        page, original = folder / skill_md.FILE, folder / GENERATED
        if not page.exists():
            return None
        edited = files.read(page).decode("utf-8-sig", "replace").replace("\r\n", "\n")
        if original.exists():
            base = files.read(original).decode(errors="replace")
        else:  # the folder was copied here by hand
            base = next((skill.markdown for skill in reversed(self.versions(name))), "")
        return None if edited == base else Prose(base, edited)

    def _lay_out(self, value: Skill, folder: Path) -> dict[str, Json]:
        prose = self.prose(value.name)
        fields, parts = pack(value, prose)
        if prose:
            earlier = files.read(folder / skill_md.FILE)
            files.write(folder / "versions" / f"SKILL-{digest(prose.edited)}.md", earlier)
        for name, content in parts.items():
            files.write(folder / name, content)
        return fields
