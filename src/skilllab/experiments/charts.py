"""Altair charts. They hold summaries rather than runs, so their size does not grow."""

import base64
import io
from typing import Any

import altair as alt
import polars as pl

from skilllab.experiments.statistics import summarize

COLOURS = ["#3b7dd8", "#e8853a", "#3fa37a", "#9a6bd0", "#d4577a", "#b59a2e", "#35a2b5", "#7d8794"]
INK, MUTED, FAINT = "#1f2933", "#66717e", "#e9edf2"
WIDTH, ROW_HEIGHT, BAR = 230, 68, 18
DROP = 10
"""Marks sit this far below the middle of their row, with their figures above them."""
MAX_DOTS = 150
SHARPNESS = 2


class Chart(alt.HConcatChart):
    """Shows as a picture, which needs no network and stays in a saved notebook."""

    def _repr_mimebundle_(self, *_args: object, **_options: object) -> Any:
        picture = io.BytesIO()
        self.save(picture, format="png", scale_factor=SHARPNESS)
        png = picture.getvalue()
        width = int.from_bytes(png[16:20]) // SHARPNESS  # from the PNG's header
        bundle = {"image/png": base64.b64encode(png).decode(), "text/plain": repr(self)}
        return bundle, {"image/png": {"width": width}}

    def __repr__(self) -> str:
        return "<Chart of success, latency and tokens>"


def overview(frame: pl.DataFrame, by: str) -> Chart:
    """Three panels, with a row for each value of the column `by`."""
    frame = frame.select("success", "seconds", "tokens", group=by)
    groups = summarize(frame, "group").to_dicts()
    names = [group["group"] for group in groups]
    rows = alt.Chart(alt.InlineData([group | _figures(group) for group in groups])).encode(
        y=alt.Y("group:N", axis=None, scale=alt.Scale(domain=names)),
        color=alt.Color("group:N", legend=None, scale=alt.Scale(domain=names, range=COLOURS)),
    )
    size = {"width": WIDTH, "height": ROW_HEIGHT * max(1, len(groups))}
    named = rows.encode(y=alt.Y("group:N", title=None, scale=alt.Scale(domain=names)))
    panels = (_success(named), _latency(rows, frame), _tokens(rows, groups))
    chart = Chart(
        hconcat=[panel.properties(**size) for panel in panels],
        spacing=44,
        padding=18,
        background="white",
        config=STYLE,
    )
    return chart if groups else chart.properties(title="No runs")


def _success(rows: alt.Chart) -> Any:
    axis = alt.Axis(format="%", values=[0, 0.25, 0.5, 0.75, 1])
    x = alt.X("success_rate:Q", title=None, scale=alt.Scale(domain=[0, 1]), axis=axis)
    ink = alt.value(INK)
    cap = rows.mark_tick(size=9, thickness=1.5, opacity=1, yOffset=DROP).encode(color=ink)
    return alt.layer(
        _bars(rows).encode(x=x),
        rows.mark_rule(strokeWidth=1.5, yOffset=DROP).encode(
            x="success_low:Q", x2="success_high:Q", color=ink
        ),
        cap.encode(x="success_low:Q"),
        cap.encode(x="success_high:Q"),
        _labels(rows, "success_label"),
        title=alt.Title("Success", subtitle="share of runs, with 95% Wilson interval"),
    )


def _latency(rows: alt.Chart, frame: pl.DataFrame) -> Any:
    dots = []
    for (group,), runs in frame.drop_nulls("seconds").group_by("group", maintain_order=True):
        times = runs["seconds"].sort()
        count = min(len(times), MAX_DOTS)
        for dot in range(count):
            seconds = times[(2 * dot + 1) * len(times) // (2 * count)]
            scatter = (dot * 0.618 + 0.5) % 1 - 0.5  # the golden ratio spreads neighbours evenly
            dots.append({"group": group, "seconds": seconds, "scatter": scatter})
    longest = max((dot["seconds"] for dot in dots), default=0)
    each = "run" if len(dots) == frame["seconds"].count() else "quantile"
    return alt.layer(
        rows.properties(data=alt.InlineData(dots))
        .mark_circle(size=34, opacity=0.5, yOffset=alt.ExprRef(f"{DROP} + datum.scatter * {BAR}"))
        .encode(x=_from_zero("seconds:Q", longest or 1, ",~f")),
        rows.mark_tick(size=BAR + 8, thickness=2, opacity=1, yOffset=DROP).encode(
            x="median_seconds:Q", color=alt.value(INK)
        ),
        _labels(rows, "latency_label"),
        title=alt.Title("Latency", subtitle=f"seconds, a dot for each {each}, with the median"),
    )


def _tokens(rows: alt.Chart, groups: list[dict[str, Any]]) -> Any:
    most = max((group["mean_tokens"] or 0 for group in groups), default=0)
    return alt.layer(
        _bars(rows).encode(x=_from_zero("mean_tokens:Q", most or 95, ",~f")),
        rows.mark_tick(size=BAR, thickness=3, opacity=1, yOffset=DROP).encode(x="mean_tokens:Q"),
        _labels(rows, "tokens_label"),
        title=alt.Title("Tokens", subtitle="mean for a run"),
    )


def _from_zero(field: str, most: float, format: str) -> alt.X:
    scale = alt.Scale(domain=[0, most * 1.05], nice=True)
    return alt.X(field, title=None, scale=scale, axis=alt.Axis(tickCount=4, format=format))


def _bars(rows: alt.Chart) -> Any:
    return rows.mark_bar(size=BAR, opacity=0.8, yOffset=DROP)


def _labels(rows: alt.Chart, field: str) -> Any:
    text = rows.mark_text(align="left", dx=4, dy=-16, fontSize=13, fontWeight="bold")
    return text.encode(x=alt.value(0), text=f"{field}:N", color=alt.value(INK))


def _figures(group: dict[str, Any]) -> dict[str, str]:
    median, slow, tokens = group["median_seconds"], group["p95_seconds"], group["mean_tokens"]
    percent = round(100 * group["success_rate"], 1)
    if 0 < group["success_rate"] < 1:
        percent = min(max(percent, 0.1), 99.9)  # only all is 100%, and only none is 0%
    return {
        "success_label": f"{percent:g}% ({group['successes']:,} of {group['runs']:,})",
        "latency_label": "not timed" if median is None else f"{_time(median)} (p95 {_time(slow)})",
        "tokens_label": "not counted" if tokens is None else f"{tokens:,.0f} tokens",
    }


def _time(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:,.1f} s"


STYLE = {
    "font": "Helvetica, Arial, Liberation Sans, sans-serif",
    "view": {"stroke": None},
    "title": {
        "anchor": "start",
        "frame": "group",
        "offset": 10,
        "color": INK,
        "fontSize": 15,
        "subtitleColor": MUTED,
        "subtitleFontSize": 11,
        "subtitlePadding": 5,
    },
    "axis": {"domain": False, "ticks": False, "gridColor": FAINT, "labelPadding": 8},
    "axisX": {"labelColor": MUTED, "labelFontSize": 11},
    "axisY": {"labelColor": INK, "labelFontSize": 13, "labelOffset": DROP, "labelLimit": 220},
}
