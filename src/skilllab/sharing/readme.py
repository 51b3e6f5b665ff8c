"""A dataset's card."""

import re
from collections.abc import Iterable, Iterator, Sequence

from skilllab.sharing.contents import Contents
from skilllab.sharing.loaded import tally
from skilllab.sharing.manifest import Manifest

MARKUP = re.compile(r"[\\`*\[\]<>|&#!]|(?<!\w)_|_(?!\w)")
LOADING = """\
```python
import skilllab as sl

lab = sl.Lab("my-lab")
loaded = lab.load("path/to/this/dataset")  # its folder, its zip or its address
```

Skills arrive unpublished and unverified. Check one with `lab.verify(name)`, and run it with
`lab.run(name, inputs)`. Without skilllab:

| Path | Is |
|---|---|
| `skills/`, `protocols/` | Agent Skills folders. Give one to any agent that reads `SKILL.md` |
| `demos/` | Each demonstration as JSON, with its JPEG frames and page snapshots |
| `runs.parquet` | A row for each run. `trace` has its steps and any agent's transcript, as JSON |
| `experiments/` | The arms, tasks and provenance of each experiment, as JSON |
| `manifest.json` | The format's version, and the SHA-256 of every file |"""


def readme(listed: Manifest, contents: Contents) -> str:
    skills = (
        (
            *(entry.name, entry.description, entry.site),
            _share(entry.successes, entry.runs) if entry.runs else "not measured",
        )
        for entry in listed.skills
    )
    demos = (
        (entry.name, entry.site, entry.made_by, entry.steps, entry.frames) for entry in listed.demos
    )
    origins: dict[str, dict[str, None]] = {}
    for entry in listed.skills:
        origins.setdefault(entry.site, {}).update(dict.fromkeys(entry.origins))
    sites = ((site, ", ".join(places)) for site, places in sorted(origins.items()))
    sections = {
        "Skills": _table(("Skill", "What it does", "Site", "Runs that succeeded"), skills),
        "Sites": _table(("Site", "Origins when its skills were taught"), sites),
        "Demonstrations": _table(("Name", "Site", "Made by", "Steps", "Frames"), demos),
        "Protocols": _table(("Name", "Summary"), ((p.name, p.summary) for p in contents.protocols)),
        "Applets": _table(
            ("Name", "What it is"), ((a.name, a.description) for a in contents.applets)
        ),
        "Experiments": "\n\n".join(_experiments(contents)),
        "What it includes": "\n".join(f"- {_inert(line)}" for line in listed.includes),
        "What was left out": "\n".join(f"- {_inert(line)}" for line in listed.left_out),
        "How to load it": LOADING,
    }
    summary = f"It holds {tally(listed.counts)}. Licence: {_inert(listed.license)}."
    parts = [f"## {title}\n\n{body}" for title, body in sections.items() if body]
    opening = (f"# {_inert(listed.title)}", listed.note.strip(), summary)
    return "\n\n".join(filter(None, (*opening, *parts))) + "\n"


def _experiments(contents: Contents) -> Iterator[str]:
    if contents.runs is None:
        return
    from skilllab.experiments.frames import those_that_count
    from skilllab.sharing import run_table

    for each in contents.experiments:
        trials = those_that_count(contents.runs.filter(experiment=each.name), each)
        counted = run_table.tallies(trials, "task", "arm")
        rows = (
            (task, arm, each.arms[arm].model or "none", _share(*result))
            for (task, arm), result in counted.items()
        )
        machines = "; ".join(dict.fromkeys(call.machine for call in each.calls))
        yield f"### {_inert(each.name)}"
        yield f"Run on: {_inert(machines)}. Crashes are not counted. See `lab.results(name)`."
        yield _table(("Task", "Arm", "Model", "Trials that succeeded"), rows)


def _share(successes: int, runs: int) -> str:
    return f"{successes:,} of {runs:,}"


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(_inert(str(cell)) for cell in row)} |" for row in rows]
    head = f"| {' | '.join(header)} |\n{'|---' * len(header)}|"
    return "\n".join((head, *lines)) if lines else ""


def _inert(text: str) -> str:
    """One line that Markdown shows as it is."""
    return MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
