"""What the charts share: their style, and showing as a picture."""

import base64
import io
from collections.abc import Sequence
from typing import Any

import altair as alt
import polars as pl
from altair.utils.schemapi import debug_mode

from skilllab.core.errors import UsageError

COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#7a6a00", "#6b7480"]
"""The first six are Okabe and Ito's, which colour-blind readers can tell apart."""
INK, MUTED, FAINT = "#1f2933", "#5b6572", "#e6eaef"
SHARPNESS = 2
MAX_GROUPS = 60
STYLE: Any = {
    "font": "Helvetica, Arial, Liberation Sans, sans-serif",
    "view": {"stroke": None},
    "title": {
        "anchor": "start",
        "frame": "group",
        "color": INK,
        "fontSize": 14,
        "subtitleColor": MUTED,
        "subtitleFontSize": 11,
        "offset": 10,
    },
    "axis": {
        "domainColor": MUTED,
        "tickColor": MUTED,
        "gridColor": FAINT,
        "labelColor": INK,
        "labelFontSize": 11,
        "labelLimit": 260,
        "titleColor": INK,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "titlePadding": 8,
    },
}
PAGE: dict[str, Any] = {"padding": 16, "background": "white", "config": STYLE}
PERCENT: dict[str, Any] = {"format": "%", "values": [0, 0.25, 0.5, 0.75, 1]}

unchecked = debug_mode(False)
"""Saves Altair checking each part as it is built. It checks the whole when that is drawn."""


class Figure(alt.ConcatChart):
    """Panels, in `.concat`. It shows as a picture, which stays in a saved notebook."""

    def _repr_mimebundle_(self, *_args: object, **_options: object) -> Any:
        picture = io.BytesIO()
        self.save(picture, format="png", scale_factor=SHARPNESS)
        png = picture.getvalue()
        width = int.from_bytes(png[16:20]) // SHARPNESS  # from the PNG's header
        bundle = {"image/png": base64.b64encode(png).decode(), "text/plain": repr(self)}
        return bundle, {"image/png": {"width": width}}

    def __or__(self, other: Any) -> Any:
        return self._beside(other, columns=2)

    def __and__(self, other: Any) -> Any:
        return self._beside(other, columns=1)

    def __repr__(self) -> str:
        return f"<Chart of {self.description}>"

    def _beside(self, other: Any, columns: int) -> "Figure":
        """Altair joins only charts that have no page settings of their own."""
        parts = [self.copy(), other.copy()]
        for part in parts:
            for setting in PAGE:
                part[setting] = alt.Undefined
        return figure(parts, "several figures", columns=columns)


def figure(panels: Sequence[Any], about: str, notes: Sequence[str] = (), **layout: Any) -> Figure:
    """`notes` stand under it, a line each."""
    if notes:
        small: Any = {"fontSize": 11, "fontWeight": "normal", "color": MUTED, "offset": 14}
        layout["title"] = alt.Title(list(notes), orient="bottom", frame="bounds", **small)
    resolve: Any = {"scale": {"color": "independent"}}
    return Figure(
        concat=list(panels), description=about, spacing=36, resolve=resolve, **PAGE, **layout
    )


def remarks(runs: pl.DataFrame) -> list[str]:
    """What a reader must know of the runs."""
    models = runs["model"].drop_nulls().unique().sort().to_list()
    crashes = int(runs["crashed"].sum())
    said = (
        "No runs." * runs.is_empty(),
        f"Model{'s' * (len(models) > 1)}: {', '.join(models)}." * bool(models),
        f"Left out: {crashes:,} crashed run{'s' * (crashes > 1)}." * bool(crashes),
    )
    return [" ".join(filter(None, said))] if any(said) else []


def labelled(runs: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    """With the name of each run's group in the column `group`."""
    name = pl.concat_str(pl.col(by).cast(pl.String).fill_null("none"), separator=" · ")
    runs = runs.with_columns(group=name)
    if (count := runs["group"].n_unique()) > MAX_GROUPS:
        raise UsageError(
            f"A chart holds up to {MAX_GROUPS} groups, and these runs have {count:,}. "
            "Choose some with results.where(...), or group them otherwise with by=."
        )
    return runs


def colours(groups: list[dict[str, Any]]) -> alt.Color:
    scale = alt.Scale(domain=[group["group"] for group in groups], range=COLOURS)
    return alt.Color("group:N", legend=None, scale=scale)


def interval_name(groups: list[dict[str, Any]]) -> str:
    clusters = {group["clustered_by"] for group in groups}
    by = next((f", clustered by {each}" for each in ("task", "seed") if each in clusters), "")
    return f"95% Wilson interval{by}"


def percent(rate: float) -> str:
    """Only all is 100%, and only none is 0%."""
    figure = round(100 * rate, 1)
    return f"{min(max(figure, 0.1), 99.9) if 0 < rate < 1 else figure:g}%"


def time(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 0.9995 else f"{seconds:,.1f} s"
