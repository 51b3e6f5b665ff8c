"""Success, latency and tokens side by side, with a row for each group."""

from collections.abc import Callable, Sequence
from math import ceil, floor, log10
from typing import Any, TypeAlias

import altair as alt
import polars as pl

from skilllab.experiments.charts import figure as style
from skilllab.experiments.charts.figure import INK, MUTED, Figure, unchecked
from skilllab.experiments.statistics import summarize

Groups: TypeAlias = list[dict[str, Any]]
WIDTH, ROW_HEIGHT, BAR = 230, 52, 16
DROP = 9
"""Marks sit this far below the middle of their row, with their figures above them."""
LEFT = alt.XValue(0)  # type: ignore[no-untyped-call]
MAX_DOTS = 400
"""Over all rows. More runs than that are shown by their quantiles."""
WIDE_RANGE = 30
"""Medians that lie so many times apart call for a log scale."""
GIVEN = {
    "goal": "given the goal",
    "inputs": "given parsed inputs",
    "goal and inputs": "given the goal and inputs",
    "nothing": "given nothing",
}


@unchecked
def overview(runs: pl.DataFrame, by: Sequence[str], panels: Sequence[str]) -> Figure:
    runs = style.labelled(runs, by)
    given = dict(runs.group_by("group").agg(pl.col("given").drop_nulls().unique()).rows())
    groups = summarize(runs, ["group"]).to_dicts()
    for group in groups:
        told = given[group["group"]]
        group |= _figures(group) | {"given": GIVEN.get(told[0], "") if len(told) == 1 else ""}
    names = alt.Scale(domain=[group["group"] for group in groups])
    rows = alt.Chart().encode(
        y=alt.Y("group:N", axis=None, scale=names), color=style.colours(groups)
    )
    layers = [PANELS[panel](rows, groups, runs) for panel in panels]
    layers[0].layer += _names(rows, groups)
    size = {
        "data": alt.InlineData(groups),
        "width": WIDTH,
        "height": ROW_HEIGHT * max(1, len(groups)),
    }
    about = " and ".join(filter(None, (", ".join(panels[:-1]), panels[-1])))
    sized = [layer.properties(**size) for layer in layers]
    return style.figure(sized, about, style.remarks(runs))


def _success(rows: alt.Chart, groups: Groups, _: pl.DataFrame) -> Any:
    axis = alt.Axis(**style.PERCENT)
    x = alt.X("success_rate:Q", title=None, scale=alt.Scale(domain=[0, 1]), axis=axis)
    ink = alt.ColorValue(INK)
    cap = rows.mark_tick(size=8, thickness=1.2, opacity=1, yOffset=DROP).encode(color=ink)
    return alt.layer(
        _bars(rows).encode(x=x),
        rows.mark_rule(strokeWidth=1.2, yOffset=DROP).encode(
            x="success_low:Q", x2="success_high:Q", color=ink
        ),
        cap.encode(x="success_low:Q"),
        cap.encode(x="success_high:Q"),
        _labels(rows, "success_label"),
        title=alt.Title("Success", subtitle=style.interval_name(groups)),
    )


def _latency(rows: alt.Chart, groups: Groups, runs: pl.DataFrame) -> Any:
    timed = runs.filter(~pl.col("crashed")).drop_nulls("seconds")
    dots = []
    for (group,), own in timed.group_by("group", maintain_order=True):
        times = own["seconds"].sort()
        count = min(len(times), MAX_DOTS // max(4, len(groups)))
        for dot in range(count):
            seconds = times[(2 * dot + 1) * len(times) // (2 * count)]
            scatter = (dot * 0.618 + 0.5) % 1 - 0.5  # the golden ratio spreads neighbours evenly
            dots.append({"group": group, "seconds": seconds, "scatter": scatter})
    shown = [dot["seconds"] for dot in dots] or [1]
    medians = [group["median_seconds"] for group in groups if group["median_seconds"]] or [1]
    is_log = min(shown) > 0 and max(medians) > WIDE_RANGE * min(medians)
    x = _decades(min(shown), max(shown)) if is_log else _from_zero("seconds:Q", max(shown) or 1)
    each = "runs" if len(dots) == len(timed) else "quantiles"
    return alt.layer(
        rows.properties(data=alt.InlineData(dots))
        .mark_circle(size=26, opacity=0.6, yOffset=alt.ExprRef(f"{DROP} + datum.scatter * {BAR}"))
        .encode(x=x),
        rows.mark_tick(size=BAR + 4, thickness=2, opacity=1, yOffset=DROP).encode(
            x="median_seconds:Q", color=alt.ColorValue(INK)
        ),
        _labels(rows, "latency_label"),
        title=alt.Title("Latency", subtitle=f"seconds{', log scale' * is_log}: {each} and median"),
    )


def _tokens(rows: alt.Chart, groups: Groups, _: pl.DataFrame) -> Any:
    most = max((group["mean_tokens"] or 0 for group in groups), default=0)
    return alt.layer(
        _bars(rows).encode(x=_from_zero("mean_tokens:Q", most or 95)),
        rows.mark_tick(size=BAR, thickness=2, opacity=1, yOffset=DROP).encode(x="mean_tokens:Q"),
        _labels(rows, "tokens_label"),
        title=alt.Title("Tokens", subtitle="mean for a run"),
    )


PANELS: dict[str, Callable[[alt.Chart, Groups, pl.DataFrame], Any]] = {
    "success": _success,
    "latency": _latency,
    "tokens": _tokens,
}


def _from_zero(field: str, most: float) -> alt.X:
    scale = alt.Scale(domain=[0, most * 1.03], nice=True)
    return alt.X(field, title=None, scale=scale, axis=alt.Axis(tickCount=4, format=",~f"))


def _decades(least: float, most: float) -> alt.X:
    ticks = [10.0**power for power in range(floor(log10(least)), ceil(log10(most)) + 1)]
    scale = alt.Scale(type="log", domain=[ticks[0], ticks[-1]])
    return alt.X("seconds:Q", title=None, scale=scale, axis=alt.Axis(values=ticks, format=",~f"))


def _bars(rows: alt.Chart) -> Any:
    return rows.mark_bar(size=BAR, opacity=0.85, yOffset=DROP)


def _labels(rows: alt.Chart, field: str) -> Any:
    text = rows.mark_text(align="left", dx=3, dy=-10, fontSize=12)
    return text.encode(x=LEFT, text=f"{field}:N", color=alt.ColorValue(INK))


def _names(rows: alt.Chart, groups: Groups) -> list[Any]:
    """Each group's name, over what it was given."""
    lift = 12 * any(group["given"] for group in groups)
    side: Any = {"align": "right", "dx": -12, "limit": 280}
    name = rows.mark_text(dy=DROP - lift, fontSize=13, fontWeight="bold", **side)
    given = rows.mark_text(dy=DROP + 3, fontSize=11, **side)
    return [
        name.encode(x=LEFT, text="group:N", color=alt.ColorValue(INK)),
        given.encode(x=LEFT, text="given:N", color=alt.ColorValue(MUTED)),
    ]


def _figures(group: dict[str, Any]) -> dict[str, str]:
    if not group["runs"]:
        return {"success_label": "every run crashed", "latency_label": "", "tokens_label": ""}
    median, slow, tokens = group["median_seconds"], group["p95_seconds"], group["mean_tokens"]
    share = f"{group['successes']:,} of {group['runs']:,}"
    if overflows := group["context_overflows"]:
        share += f"; {overflows:,} overflowed"
    return {
        "success_label": f"{style.percent(group['success_rate'])} ({share})",
        "latency_label": (
            "not timed" if median is None else f"{style.time(median)} (p95 {style.time(slow)})"
        ),
        "tokens_label": "not counted" if tokens is None else f"{tokens:,.0f}",
    }
