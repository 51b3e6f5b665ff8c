"""Tokens against success, with a point for each group."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import altair as alt
import polars as pl

from skilllab.experiments.charts import figure as style
from skilllab.experiments.charts.figure import INK, Figure
from skilllab.experiments.statistics import summarize

WIDTH, HEIGHT = 480, 300
LETTER, LINE, GAP = 6.8, 15, 10
"""In pixels: a label's letter, its height, and its distance from its point."""


class Box(NamedTuple):
    left: float
    right: float
    top: float
    bottom: float

    def meets(self, other: "Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom


def tradeoff(runs: pl.DataFrame, by: Sequence[str]) -> Figure:
    groups = summarize(style.labelled(runs, by), ["group"]).to_dicts()
    known = [group for group in groups if group["mean_tokens"] is not None]
    most = max((group["mean_tokens"] for group in known), default=0) or 100
    domain = [-0.04 * most, 1.08 * most]
    _place_labels(known, domain)
    x = alt.X(
        "mean_tokens:Q",
        title="Mean tokens for a run",
        scale=alt.Scale(domain=domain, nice=False),
        axis=alt.Axis(tickCount=5, format=",~f"),
    )
    scale, axis = alt.Scale(domain=[0, 1]), alt.Axis(**style.PERCENT)
    y = alt.Y("success_rate:Q", title="Success", scale=scale, axis=axis)
    points = alt.Chart(alt.InlineData(known)).encode(x=x, y=y, color=style.colours(groups))
    beside: Any = {name: alt.ExprRef(f"datum.{name}") for name in ("dx", "dy", "align")}
    panel = alt.layer(
        points.mark_rule(strokeWidth=1.5).encode(y="success_low:Q", y2="success_high:Q"),
        points.mark_circle(size=110, opacity=1, stroke="white", strokeWidth=1),
        points.mark_text(fontSize=12, **beside).encode(text="group:N", color=alt.value(INK)),
        title=alt.Title(
            "Tokens against success",
            subtitle=f"{style.interval_name(groups)}; up and to the left is better",
            offset=20,
        ),
    )
    missing = ", ".join(group["group"] for group in groups if group not in known)
    notes = style.remarks(runs) + [f"No tokens counted for: {missing}."] * bool(missing)
    return style.figure(
        [panel.properties(width=WIDTH, height=HEIGHT)], "tokens against success", notes
    )


def _place_labels(groups: list[dict[str, Any]], domain: list[float]) -> None:
    """Puts each name in the nearest place where it covers no name, and fewest intervals."""

    def across(group: dict[str, Any]) -> float:
        return float(WIDTH * (group["mean_tokens"] - domain[0]) / (domain[1] - domain[0]))

    def down(rate: float) -> float:
        return HEIGHT * (1 - rate)

    bars = [
        Box(across(g) - 5, across(g) + 5, down(g["success_high"]) - 5, down(g["success_low"]) + 5)
        for g in groups
    ]
    names: list[Box] = []
    for group in groups:
        x, y, length = across(group), down(group["success_rate"]), LETTER * len(group["group"])
        places = {
            Box(left, left + length, y + dy - LINE / 2, y + dy + LINE / 2): (dx, dy)
            for dy in (side * LINE * n for n in range(len(groups)) for side in (1, -1))
            for dx, left in ((GAP, x + GAP), (-GAP, x - GAP - length))
            if left >= 0 and -LINE <= y + dy <= HEIGHT
        }
        names.append(
            min(
                places,
                key=lambda box: (
                    10 * sum(map(box.meets, names))
                    + 2 * sum(map(box.meets, bars))
                    + abs(places[box][1]) / LINE
                    + (box.right > WIDTH) / 2
                ),
            )
        )
        dx, dy = places[names[-1]]
        group |= {"dx": dx, "dy": dy, "align": "left" if dx > 0 else "right"}
