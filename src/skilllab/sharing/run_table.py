"""Runs as one table. No `Run` is kept in memory, and few are looked at one by one."""

import io
import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path, PurePath

import orjson
import polars as pl
from pydantic import ValidationError

from skilllab.core.errors import SkillLabError
from skilllab.core.run import Run
from skilllab.core.skill import Skill
from skilllab.core.values import Json, scalars
from skilllab.sharing import bundle, privacy
from skilllab.sharing.scrub import Scrub
from skilllab.store import files
from skilllab.store.run_rows import COLUMNS, Packed, unpack
from skilllab.store.runs import Runs

MAX_RUNS = 1_000_000
TYPES = {"TEXT": pl.String, "INTEGER": pl.Int64, "REAL": pl.Float64}
STORED = pl.Schema(
    {name: TYPES[kind.split()[0]] for name, kind in COLUMNS.items()}
    | {"trace": pl.String, "screenshot": pl.Binary}
)
FLAGS = ("success", "crashed", "wrote")
REQUIRED = ("id", "skill", "version", "site", "inputs", "output", "trace", "started", *FLAGS)
JSON = ("inputs", "output", "trace")
WORDS = ("site", "model", "goal", "remark", "message")


def read(runs: Runs, ids: Sequence[str]) -> pl.DataFrame:
    return _frame(runs.packed(ids))


def _frame(runs: Iterable[Packed]) -> pl.DataFrame:
    cells = [(*run.fields.values(), run.trace, run.screenshot) for run in runs]
    return pl.DataFrame(cells, STORED, orient="row")


def rows(frame: pl.DataFrame) -> Iterator[Packed]:
    names = frame.columns[:-2]
    for row in frame.iter_rows():
        yield Packed(dict(zip(names, row, strict=False)), *row[-2:])


def without_gaps(frame: pl.DataFrame) -> pl.DataFrame:
    """Columns that are all empty would only slow the storing down."""
    return frame.drop(name for name in COLUMNS if frame[name].null_count() == len(frame))


def renamed(
    frame: pl.DataFrame, skills: Iterable[tuple[Skill, Skill]], experiments: Mapping[str, str]
) -> pl.DataFrame:
    """Each skill's runs pass to the skill that it is paired with."""
    pairs = [(old, new) for old, new in skills if old is not new]
    return frame.with_columns(
        pl.col("skill").replace({old.name: new.name for old, new in pairs}),
        pl.col("version").replace({old.version: new.version for old, new in pairs}),
        pl.col("experiment").replace(dict(experiments)),
    )


def is_private(skills: Collection[str]) -> pl.Expr:
    signed_in = pl.col("trace").str.contains('"signed_in": true', literal=True)
    return signed_in | pl.col("skill").is_in(list(skills))


def withheld(frame: pl.DataFrame, which: pl.Expr) -> pl.DataFrame:
    """These runs without what their pages showed."""
    places = frame.select(which.arg_true()).to_series()
    bare = [json.dumps(privacy.bare_run(json.loads(each))) for each in frame["trace"][places]]

    def blanked(name: str, value: str | None) -> pl.Expr:
        had = which & pl.col(name).is_not_null()
        return pl.when(had).then(pl.lit(value)).otherwise(name).alias(name)

    return frame.with_columns(
        frame["trace"].clone().scatter(places, pl.Series(bare, dtype=pl.String)),
        *(blanked("output", "null"), blanked("screenshot", None)),
        *(blanked("message", privacy.WITHHELD), blanked("remark", "")),
    )


def scrubbed(frame: pl.DataFrame, scrub: Scrub) -> pl.DataFrame:
    """A run in which something is found loses its screenshot too, which may show the same."""
    traces = frame["trace"]
    for trace in traces.filter(traces.str.contains(r'"verb": "upload"')).unique():
        steps = (step for step in json.loads(trace)["steps"] if step.get("verb") == "upload")
        scrub.learn((), (str(path) for step in steps for path in scalars(step.get("value"))))
    text = frame.select(pl.concat_str(*JSON, *WORDS, separator="\n", ignore_nulls=True)).to_series()
    found = (text.filter(text.str.contains(each)).str.extract_all(each) for each in scrub.suspects)
    pieces = sorted({piece for each in found for piece in each.explode().drop_nulls().unique()})
    telltales = [piece for piece in pieces if scrub.alters(piece)]
    scrub.learn(telltales, ())
    if not (needles := [*telltales, *scrub.literals]):
        return frame
    numbered = frame.with_row_index("place")
    suspect = text.str.contains_any(needles)
    cleaned = _frame(_scrubbed_run(run, scrub) for run in rows(frame.filter(suspect)))
    cleaned = cleaned.insert_column(0, numbered["place"].filter(suspect))
    return pl.concat([numbered.filter(~suspect), cleaned]).sort("place").drop("place")


def _scrubbed_run(run: Packed, scrub: Scrub) -> Packed:
    before = {name: run.fields[name] for name in WORDS}
    before |= {name: json.loads(run.fields.get(name, run.trace)) for name in JSON}
    if (after := scrub(before)) == before:
        return run
    after |= {name: json.dumps(after[name]) for name in JSON}
    trace = after.pop("trace")
    return Packed(run.fields | after, trace, None)


def encode(frame: pl.DataFrame) -> bytes:
    started = (pl.col("started") * 1e6).round().cast(pl.Int64).cast(pl.Datetime("us", "UTC"))
    content = io.BytesIO()
    table = frame.with_columns(started, pl.col(FLAGS).cast(pl.Boolean)).rechunk()
    table.write_parquet(content, statistics=False, row_group_size=10_000)
    return content.getvalue()


def decode(content: bytes, path: PurePath) -> pl.DataFrame:
    """Every run is checked here, so that none fails when it is opened later."""
    try:
        table = pl.scan_parquet(io.BytesIO(content))
        if table.select(pl.len()).collect().item() > MAX_RUNS:
            raise files.refusal(path, f"It is past the limit of {MAX_RUNS:,} runs")
        seconds = pl.col("started").dt.epoch("us")
        frame = table.select(STORED.names()).with_columns(seconds).cast(STORED).collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        why = str(error).partition("\n")[0][:200]
        raise files.refusal(path, f"It is no table of runs ({why})") from None
    sizes = frame.select(pl.col(pl.String).str.len_bytes(), pl.col("screenshot").bin.size())
    bundle.check_limits(sizes.cast(pl.Int64).sum().row(0, named=True), path)
    if empty := [name for name in REQUIRED if frame[name].has_nulls()]:
        raise files.refusal(path, f"Its column {empty[0]} has empty cells")
    for place, parts in enumerate(frame.select(JSON).iter_rows()):
        if not _is_plainly_valid(*parts):
            for part in parts:
                files.check_depth(files.parse_json(part, path), path)
            unpack(next(rows(frame.slice(place, 1))), Path(path))
    return frame.with_columns(started=pl.Series([each / 1e6 for each in frame["started"]]))


def _is_plainly_valid(inputs: str, output: str, trace: str) -> bool:
    """The quick test. It refuses a few valid runs, such as one with half an emoji."""
    try:
        orjson.loads(inputs), orjson.loads(output)
        Run.model_validate_json(f'{trace[:-1]}, "inputs": {inputs}, "output": {output}{trace[-1:]}')
    except (ValidationError, ValueError, RecursionError, SkillLabError):
        return False
    return True


def tallies(frame: pl.DataFrame, *by: str) -> dict[Json, tuple[int, int]]:
    """The successes and the runs of each group. A crash says nothing of either."""
    groups = frame.filter(pl.col("crashed") == 0).group_by(by)
    counted = groups.agg(pl.col("success").sum(), pl.len()).sort(by)
    return {row[:-2]: row[-2:] for row in counted.iter_rows()}


def extras(frame: pl.DataFrame) -> dict[str, int]:
    return frame.select(
        (pl.col("output") != "null").sum(),
        pl.col("screenshot").count(),
        pl.col("trace").str.contains(r'"turns": \[\{"text"').sum().alias("agent transcript"),
    ).row(0, named=True)
