"""Altair charts. They hold summaries rather than runs, so their size does not grow."""

from threading import Thread

import vl_convert

from skilllab.runtime.imports import import_jsonschema

# The renderer takes as long to start as Altair does to import, and needs no Python meanwhile.
Thread(target=vl_convert.vegalite_to_svg, args=[{"mark": "point"}], daemon=False).start()
import_jsonschema()  # before Altair does

from skilllab.experiments.charts.figure import Figure  # noqa: E402
from skilllab.experiments.charts.overview import PANELS, overview  # noqa: E402
from skilllab.experiments.charts.tradeoff import tradeoff  # noqa: E402
from skilllab.experiments.charts.versions import versions  # noqa: E402

__all__ = ["PANELS", "Figure", "overview", "tradeoff", "versions"]
