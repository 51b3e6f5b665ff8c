"""Stored runs as polars frames."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TypeAlias

import polars as pl

from skilllab.core.experiment import Experiment
from skilllab.core.run import Run
from skilllab.core.values import Json
from skilllab.store.runs import Runs

Schema: TypeAlias = dict[str, pl.DataType | type[pl.DataType]]
TRIAL: Schema = {"task": pl.String, "arm": pl.String, "seed": pl.Int64, "repeat": pl.Int64}
PAIRING = ("task", "task_version", "arm", "arm_version")
KINDS = ("input_tokens", "output_tokens", "thinking_tokens", "cached_tokens")
STORED: Schema = {
    **TRIAL,
    "success": pl.Boolean,
    "seconds": pl.Float64,
    "tokens": pl.Int64,
    "output": pl.String,
    "cause": pl.String,
    "crashed": pl.Boolean,
    "remark": pl.String,
    "error": pl.String,
    "step": pl.Int64,
    "message": pl.String,
    "model_seconds": pl.Float64,
    "browser_seconds": pl.Float64,
    **dict.fromkeys((*KINDS, "steps", "turns"), pl.Int64),
    **dict.fromkeys(("given", "goal", "model", "skill", "version", "site"), pl.String),
    **dict.fromkeys(("experiment", "task_version", "arm_version"), pl.String),
    "started": pl.Datetime("us", "UTC"),
    "id": pl.String,
    "inputs": pl.String,
}
"""The store's columns, in the order of a frame."""
MEASURES = (
    *("task", "arm", "seed", "given", "model", "success", "crashed", "cause"),
    *("seconds", "model_seconds", "browser_seconds", "tokens", *KINDS),
)
"""What statistics and charts need."""
OF_EXPERIMENTS = (
    *("experiment", "task", "task_version", "arm", "arm_version", "repeat", "given", "remark"),
)
STEPS: Schema = {
    **TRIAL,
    **{"success": pl.Boolean, "step": pl.Int64, "kind": pl.String, "name": pl.String},
    **{"text": pl.String, "error": pl.String, "seconds": pl.Float64, "id": pl.String},
}
MAX_FIELDS = 200
"""An object with more keys than this, over all runs, is a look-up table rather than a record."""


class MixedError(Exception):
    """No one type holds all the values."""


def stored_frame(rows: list[tuple[object, ...]], columns: Sequence[str]) -> pl.DataFrame:
    """Rows of the store, which hold these columns."""
    in_sqlite = {"success": pl.Int8, "crashed": pl.Int8, "started": pl.Float64}
    schema = {name: in_sqlite.get(name, STORED[name]) for name in columns}
    frame = pl.DataFrame(rows, schema, orient="row")
    if "started" in columns:
        frame = frame.with_columns((pl.col("started") * 1e6).round().cast(pl.Int64))
    return frame.cast({name: STORED[name] for name in columns})


def counted_trials(runs: Runs, experiment: Experiment) -> tuple[pl.DataFrame, bool]:
    """The measures of each present trial's last run, and whether any trial is left out."""
    columns = list(dict.fromkeys(("id", "repeat", *PAIRING, *MEASURES)))
    sql = f"SELECT {', '.join(columns)} FROM runs WHERE experiment = ? ORDER BY number"
    every = stored_frame(runs.query(sql, experiment.name), columns)
    counted = those_that_count(every, experiment)
    return counted, len(counted) < every.n_unique((*PAIRING, "seed", "repeat"))


def those_that_count(runs: pl.DataFrame, experiment: Experiment) -> pl.DataFrame:
    """Of its runs, each trial's last: of a present task and arm, on a seed that was not taught."""
    present = [
        (task, version, arm, record.version)
        for task, version in experiment.tasks.items()
        for arm, record in experiment.arms.items()
    ]
    taught = [(task, seed) for task in experiment.tasks for seed in experiment.left_out(task)]
    return (
        runs.unique((*PAIRING, "seed", "repeat"), keep="last")
        .join(stored_frame([*present], PAIRING).with_row_index(), PAIRING)
        .join(stored_frame([*taught], ("task", "seed")), ("task", "seed"), how="anti")
        .sort("seed", "repeat", "index")
        .drop("index")
    )


def full_frame(stored: pl.DataFrame, rows: Sequence[int] | None) -> pl.DataFrame:
    """With a column for each input. One whose name is taken is called `input.NAME`.

    Runs that are no experiment's have `rows`, and lead with them and with their inputs.
    """
    frame = stored.drop("inputs").with_columns(output=_decoded(stored["output"]))
    inputs, places = _distinct(stored["inputs"])
    if rows is not None:
        unused = OF_EXPERIMENTS * frame["arm"].is_null().all()
        frame = frame.drop(unused).insert_column(0, pl.Series("row", rows, pl.Int64))
    columns = []
    for name in dict.fromkeys(name for given in inputs for name in given):
        column = json_series([given.get(name) for given in inputs])[places]
        if name == "goal" and column.dtype == pl.String and (column == frame["goal"]).all():
            continue  # an agent's, which has its column already
        columns.append(column.alias(f"input.{name}" if name in frame.columns else name))
    if rows is None:
        return frame.hstack(columns)
    return frame.select("row", *columns, pl.exclude("row", "seed"), "seed")


def _distinct(texts: pl.Series) -> tuple[list[Json], pl.Series]:
    """The values of some JSON texts, each read once, and the place among them of each text."""
    once = texts.unique(maintain_order=True)
    places = texts.replace_strict(once, pl.int_range(len(once), eager=True), return_dtype=pl.Int64)
    return json.loads(f"[{','.join(once.to_list())}]"), places.cast(pl.Int64)


def _decoded(texts: pl.Series) -> pl.Series:
    values, places = _distinct(texts)
    return json_series(values)[places]


def steps_frame(runs: Iterable[Run]) -> pl.DataFrame:
    rows = []
    for run in runs:
        trial = run.trial
        place = (trial and trial.task, trial and trial.arm, run.seed, trial and trial.repeat)
        success = trial.success if trial else run.ok
        for number, step in enumerate(run.steps, 1):
            name = step.tool if step.kind == "call" else step.verb
            words = (text and _encodable(text) for text in (name, str(step), step.error))
            rows.append((*place, success, number, step.kind, *words, step.seconds, run.id))
    return pl.DataFrame(rows, STEPS, orient="row", strict=False)


def _encodable(text: str) -> str:
    """polars cannot hold half a surrogate pair."""
    return text.encode(errors="backslashreplace").decode()


def json_series(values: list[Json]) -> pl.Series:
    """JSON values in their own type if they share one, and otherwise as JSON text."""
    with suppress(MixedError, UnicodeError, RecursionError):
        dtype = _common_type(values)
        fitted = [_widened(value, dtype) for value in values] if dtype.is_nested() else values
        return pl.Series(fitted, dtype=dtype, strict=False)
    texts = (json.dumps(value, ensure_ascii=False) for value in values)
    encoded = list(map(_encodable, texts))
    return pl.Series(encoded, dtype=pl.String).replace("null", None)


def _widened(value: Json, dtype: object) -> Json:
    """Inside a struct, polars goes by a list's first number rather than by the type it is given."""
    if isinstance(value, dict) and isinstance(dtype, pl.Struct):
        return {field.name: _widened(value.get(field.name), field.dtype) for field in dtype.fields}
    if isinstance(value, list) and isinstance(dtype, pl.List):
        return [_widened(item, dtype.inner) for item in value]
    return float(value) if isinstance(value, int) and isinstance(dtype, pl.Float64) else value


def _common_type(values: list[Json]) -> pl.DataType:
    present = [value for value in values if value is not None]
    kinds = set(map(type, present))
    if kinds <= {str}:
        "".join(present).encode()
        return pl.String()
    if kinds == {bool}:
        return pl.Boolean()
    if kinds == {int} and max(map(abs, present)) < 2**63:
        return pl.Int64()
    if kinds <= {int, float} and all(type(n) is float or abs(n) <= 2**53 for n in present):
        return pl.Float64()
    if kinds == {list}:
        return pl.List(_common_type([item for value in present for item in value]))
    if kinds == {dict}:
        names = dict.fromkeys(name for value in present for name in value)
        if 0 < len(names) <= MAX_FIELDS:
            return pl.Struct(
                {name: _common_type([value.get(name) for value in present]) for name in names}
            )
    raise MixedError
