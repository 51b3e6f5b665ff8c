"""Altair charts. They hold summaries rather than runs, so their size does not grow."""

from skilllab.runtime.imports import import_jsonschema

import_jsonschema()  # before Altair does

from skilllab.experiments.charts.figure import Figure  # noqa: E402
from skilllab.experiments.charts.overview import PANELS, overview  # noqa: E402
from skilllab.experiments.charts.tradeoff import tradeoff  # noqa: E402
from skilllab.experiments.charts.versions import versions  # noqa: E402

__all__ = ["PANELS", "Figure", "overview", "tradeoff", "versions"]
