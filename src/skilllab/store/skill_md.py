"""Reading SKILL.md leniently, and keeping a person's edits when it is written again."""

import io
import json
import re
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import PurePath

from skilllab.core.errors import StoreError
from skilllab.core.skill_md import KEPT, document
from skilllab.core.values import Json
from skilllab.store import files

FILE = "SKILL.md"
MAX_HEADER = 64_000
FRONTMATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
BARE_VALUE = re.compile(r"""^([\w-]+): +(?!["'|>])(\S.*(?:\n +\S.*)*)$""", re.MULTILINE)


def decode(content: bytes, path: PurePath) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise files.refusal(path, "It is not UTF-8 text") from None


def parse(text: str, path: PurePath) -> tuple[dict[str, Json], str]:
    """The header and the body, as `document` was given them. Every scalar is text."""
    if not (found := FRONTMATTER.match(text)):
        raise files.refusal(path, "It must begin with a name and a description between --- lines")
    header = _load(found[1], path)
    if isinstance(metadata := header.get("metadata"), dict):
        kept = {}
        for key in [key for key in metadata if key.startswith(KEPT)]:
            with suppress(ValueError, TypeError, RecursionError):
                kept[key.removeprefix(KEPT)] = json.loads(metadata[key])
                del metadata[key]
        if kept and not metadata:
            del header["metadata"]
        header |= kept
    files.check_depth(header, path)
    return header, text[found.end() :].strip("\n")


def merged(base: str, edited: str, fresh: str) -> str:
    """`fresh`, with the changes that a person made to `base`. Where both changed, both stay."""
    if edited == base:
        return fresh
    (old, old_body), (new, new_body) = (parse(each, PurePath(FILE)) for each in (base, fresh))
    try:
        theirs, body = parse(edited, PurePath(FILE))
    except StoreError:
        theirs, body = old, FRONTMATTER.sub(r"\1", edited, count=1)
    header = _merged_keys(old, theirs, new) | {"name": new["name"]}
    if not (isinstance(header["description"], str) and header["description"].strip()):
        header["description"] = new["description"]
    lines = _merged_lines(*(each.split("\n") for each in (old_body, body, new_body)))
    return document(header, "\n".join(lines))


def _merged_keys(old: Json, theirs: Json, new: Json) -> Json:
    if not all(isinstance(each, dict) for each in (old, theirs, new)):
        return theirs
    changed = {key: value for key, value in theirs.items() if value != old.get(key)}
    return new | {k: _merged_keys(old.get(k), value, new.get(k)) for k, value in changed.items()}


def _merged_lines(old: list[str], theirs: list[str], new: list[str]) -> list[str]:
    removed: set[int] = set()
    added: dict[int, list[str]] = {}
    """What they wrote, by the line of `old` that follows it."""
    for change, start, end, first, last in SequenceMatcher(None, old, theirs, False).get_opcodes():
        if change != "equal":
            removed.update(range(start, end))
            added[end] = theirs[first:last]
    lines = added.get(0, [])[:]
    for change, start, end, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
        lines += new[first:last] if change != "equal" else []
        for at in range(start, end):
            lines += [old[at]] if change == "equal" and at not in removed else []
            lines += added.get(at + 1, [])
    return lines


def _load(text: str, path: PurePath) -> dict[str, Json]:
    """A header that is not YAML gets a second try, with its bare values in quotes."""
    import yaml

    if len(text) > MAX_HEADER:
        raise files.refusal(path, f"Its frontmatter is over {MAX_HEADER:,} characters")

    def load(source: str) -> Json:
        depth = 0
        for event in yaml.parse(source, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > files.MAX_DEPTH:
                raise files.too_deep(path)
            if isinstance(event, yaml.AliasEvent):
                raise files.refusal(path, "Its frontmatter has a YAML alias. Write the value out")
        return yaml.load(source, yaml.BaseLoader)

    def quoted(line: re.Match[str]) -> str:
        return f"{line[1]}: {json.dumps(' '.join(line[2].split()), ensure_ascii=False)}"

    try:
        header = load(text)
    except (yaml.YAMLError, ValueError) as error:
        try:
            header = load(BARE_VALUE.sub(quoted, text))
        except (yaml.YAMLError, ValueError):
            why = " ".join(str(error).split())[:200]
            raise files.refusal(path, f"Its frontmatter is not YAML: {why}") from None
    if not isinstance(header, dict):
        raise files.refusal(path, "Its frontmatter must have a name and a description")
    return header
