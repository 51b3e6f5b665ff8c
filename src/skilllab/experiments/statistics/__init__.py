"""What a frame of runs adds up to. Crashes are counted, and left out of every other figure."""

from skilllab.experiments.statistics.comparisons import compare, payback
from skilllab.experiments.statistics.prices import priced
from skilllab.experiments.statistics.summaries import failures, pass_k, summarize

__all__ = ["compare", "failures", "pass_k", "payback", "priced", "summarize"]
