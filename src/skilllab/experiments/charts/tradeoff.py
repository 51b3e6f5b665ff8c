"""Tokens against success, with a point for each group."""

from collections.abc import Sequence

import altair as alt
import polars as pl

from skilllab.experiments.charts import figure as style
from skilllab.experiments.charts.figure import COLOURS, Figure
from skilllab.experiments.statistics import summarize

WIDTH, HEIGHT = 440, 280
SHAPES = ["circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "triangle-left"]
"""They tell groups apart in black and white."""


def tradeoff(runs: pl.DataFrame, by: Sequence[str]) -> Figure:
    groups = summarize(style.labelled(runs, by), ["group"]).to_dicts()
    names = [group["group"] for group in groups]
    known = [group for group in groups if group["mean_tokens"] is not None]
    most = max((group["mean_tokens"] for group in known), default=0) or 100
    x = alt.X(
        "mean_tokens:Q",
        title="Mean tokens for a run",
        scale=alt.Scale(domain=[-0.04 * most, 1.06 * most], nice=False),
        axis=alt.Axis(tickCount=5, format=",~f", grid=False),
    )
    scale = alt.Scale(domain=[0, 1], range=[HEIGHT, 8])
    y = alt.Y("success_rate:Q", title="Success", scale=scale, axis=alt.Axis(**style.PERCENT))
    legend = alt.Legend(title=None, labelFontSize=12, labelLimit=300, rowPadding=6, symbolLimit=0)
    colours = alt.Scale(domain=names, range=COLOURS)
    points = alt.Chart(alt.InlineData(known)).encode(x=x, y=y)
    panel = alt.layer(
        points.mark_rule(strokeWidth=1.5).encode(
            y="success_low:Q", y2="success_high:Q", color=style.colours(groups)
        ),
        points.mark_point(size=120, opacity=1, filled=True).encode(
            color=alt.Color("group:N", scale=colours, legend=legend),
            shape=alt.Shape("group:N", scale=alt.Scale(domain=names, range=SHAPES), legend=legend),
        ),
        title=alt.Title("Tokens against success", subtitle=style.interval_name(groups)),
    ).resolve_scale(color="independent", shape="independent")
    missing = ", ".join(group["group"] for group in groups if group not in known)
    notes = style.remarks(runs) + [f"No tokens counted for: {missing}."] * bool(missing)
    sized = panel.properties(width=WIDTH, height=HEIGHT)
    return style.figure([sized], "tokens against success", notes)
