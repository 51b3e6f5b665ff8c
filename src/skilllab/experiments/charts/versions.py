"""A skill's versions, in the order in which they were first run."""

import json
from typing import Any

import altair as alt
import polars as pl

from skilllab.experiments.charts import figure as style
from skilllab.experiments.charts.figure import COLOURS, Figure
from skilllab.experiments.statistics import summarize

STEP, LEAST_WIDTH, MOST_WIDTH, HEIGHT = 78, 230, 620, 170
RANGE = [HEIGHT, 8]
"""Nothing juts out above a panel, so the titles stay in line."""


def versions(runs: pl.DataFrame) -> Figure:
    """A row of panels for each skill. Tokens have one only if some were used."""
    runs = style.labelled(runs.sort("started"), ["skill", "version"])
    measures = 3 if runs["tokens"].sum() else 2
    skills = runs.group_by("skill", maintain_order=True)
    panels = [
        panel
        for at, ((name,), own) in enumerate(skills)
        for panel in _panels(str(name), own, COLOURS[at % len(COLOURS)])[:measures]
    ]
    notes = ["Each version is dated by its first run, in UTC."] * bool(panels)
    return style.figure(panels, "versions over time", notes + style.remarks(runs), columns=measures)


def _panels(skill: str, runs: pl.DataFrame, colour: str) -> list[Any]:
    first = dict(runs.group_by("version").agg(pl.min("started")).rows())
    groups = summarize(runs, ["version"]).with_row_index("place").to_dicts()
    is_crowded = STEP * len(groups) > MOST_WIDTH
    for group in groups:
        when, count = first[group["version"]], f"n = {group['runs']:,}"
        parts = group["version"][:7], f"{when:%Y-%m-%d}", f"{when:%H:%M}", count
        group["label"] = " ".join(parts[:2]) if is_crowded else list(parts)
    labels = json.dumps([group["label"] for group in groups])  # a list is a label of several lines
    axis = alt.Axis(labelAngle=-90 * is_crowded, labelExpr=f"{labels}[datum.value]")
    width = min(max(STEP * len(groups), LEAST_WIDTH), MOST_WIDTH)
    base = alt.Chart(alt.InlineData(groups), width=width, height=HEIGHT).encode(
        x=alt.X("place:O", title=None, axis=axis), color=alt.ColorValue(colour)
    )

    def panel(title: str, about: str, y: alt.Y, *reach: str) -> Any:
        bars = [base.mark_rule(strokeWidth=1.5).encode(y=reach[0], y2=reach[1])] if reach else []
        return alt.layer(
            base.mark_line(strokeWidth=1, strokeDash=[3, 3]).encode(y=y),
            *bars,
            base.mark_circle(size=70, opacity=1).encode(y=y),
            title=alt.Title(f"{skill}: {title}", subtitle=about, limit=width + 40),
        )

    def amount(field: str, highest: str) -> alt.Y:
        top = max(group[highest] or 0 for group in groups) or 100
        scale = alt.Scale(domain=[0, top], nice=True, range=RANGE)
        return alt.Y(field, title=None, scale=scale, axis=alt.Axis(tickCount=4, format=",~f"))

    scale = alt.Scale(domain=[0, 1], range=RANGE)
    rate = alt.Y("success_rate:Q", title=None, scale=scale, axis=alt.Axis(**style.PERCENT))
    seconds = amount("median_seconds:Q", "p95_seconds")
    return [
        panel("success", style.interval_name(groups), rate, "success_low:Q", "success_high:Q"),
        panel(
            "latency", "seconds: median, up to p95", seconds, "median_seconds:Q", "p95_seconds:Q"
        ),
        panel("tokens", "mean for a run", amount("mean_tokens:Q", "mean_tokens")),
    ]
