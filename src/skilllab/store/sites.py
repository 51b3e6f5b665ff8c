"""The user's own sites, by name, and the logins saved for them."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from skilllab.core.site import Site
from skilllab.core.values import Json
from skilllab.store import files
from skilllab.store.shelf import Lock, missing


class Sites(Mapping[str, Site]):
    """Where each site was last opened."""

    def __init__(self, root: Path, writing: Lock) -> None:
        self._root = root
        self._writing = writing

    def save(self, site: Site) -> Site:
        path, content = _path(self._root, site.name), files.encode(site.model_dump(mode="json"))
        if not path.exists() or files.read(path) != content:
            with self._writing():
                files.write(path, content)
        return site

    def __getitem__(self, name: str) -> Site:
        if name not in self:
            raise missing("site", name, list(self))
        return self._read(_path(self._root, name))

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and _path(self._root, name).exists()

    def __iter__(self) -> Iterator[str]:
        return iter(_names(self._root))

    def __len__(self) -> int:
        return len(_names(self._root))

    def __repr__(self) -> str:
        return f"<Sites {list(self)}>"

    def _read(self, path: Path) -> Site:
        fields = files.read_fields(path)
        if not isinstance(fields.get("url"), str):
            raise files.refusal(path, "At url: an address is required")
        return files.validate(Site, fields, path)


class Logins:
    """Cookies and storage, in files that only their owner can read and that git ignores."""

    def __init__(self, root: Path, writing: Lock) -> None:
        self._root = root
        self._writing = writing

    def save(self, name: str, login: Json) -> None:
        with self._writing(), files.accessing(self._root):
            self._root.mkdir(mode=0o700, exist_ok=True)
            self._root.chmod(0o700)
            if not (self._root / ".gitignore").exists():
                files.write(self._root / ".gitignore", b"*\n")
            content = files.encode({"name": name, "login": login})
            files.write(_path(self._root, name), content, mode=0o600)

    def load(self, name: str) -> Json:
        if name not in self:
            raise missing("saved login", name, list(self))
        path = _path(self._root, name)
        fields = files.read_fields(path)
        if "login" not in fields:
            raise files.refusal(path, "At login: it is missing")
        return fields["login"]

    def __contains__(self, name: str) -> bool:
        return _path(self._root, name).exists()

    def __iter__(self) -> Iterator[str]:
        return iter(_names(self._root))

    def __repr__(self) -> str:
        return f"<Logins {list(self)}>"


def _path(root: Path, name: str) -> Path:
    return root / f"{files.file_name(name)}.json"


def _names(root: Path) -> list[str]:
    return sorted(str(files.read_fields(path).get("name")) for path in root.glob("*.json"))
