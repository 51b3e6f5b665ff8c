"""The cost of runs, from prices for a million tokens."""

from collections.abc import Mapping
from math import inf
from typing import Any

import polars as pl

from skilllab.core.errors import UsageError

KINDS = ("input", "output", "cached", "thinking")
EXAMPLE = '{"input": 0.30, "output": 2.50, "cached": 0.03}'


def priced(runs: pl.DataFrame, prices: Mapping[str, Any] | None) -> pl.DataFrame:
    """With a `cost` column. `prices` is one price list, or one for each model by its name."""
    if prices is None:
        return runs
    if not (isinstance(prices, Mapping) and prices):
        raise UsageError(f"Give prices for a million tokens, such as {EXAMPLE}.")
    if not all(isinstance(each, Mapping) for each in prices.values()):
        return runs.with_columns(cost=_cost(prices))
    cost = pl.when(pl.col("tokens") == 0).then(0.0).otherwise(None)
    for model in runs["model"].drop_nulls().unique():
        if model not in prices:
            raise UsageError(f"prices has none for the model {model!r}. Add it: {EXAMPLE}.")
        cost = pl.when(pl.col("model") == model).then(_cost(prices[model])).otherwise(cost)
    return runs.with_columns(cost=cost)


def _cost(prices: Mapping[str, Any]) -> pl.Expr:
    for kind, price in prices.items():
        if kind not in KINDS:
            raise UsageError(f"prices names {kind!r}. The kinds are {', '.join(KINDS)}.")
        if isinstance(price, bool) or not (isinstance(price, int | float) and 0 <= price < inf):
            raise UsageError(f"The price of {kind} tokens is {price!r}. Give a number from 0.")
    if not {"input", "output"} <= prices.keys():
        raise UsageError(f"prices needs both input and output, as in {EXAMPLE}.")
    given = pl.col("input_tokens")
    cached, thinking = (pl.col(f"{kind}_tokens").fill_null(0) for kind in ("cached", "thinking"))
    # Some providers count thinking within the output and some beside it. All count it in the total.
    made = pl.coalesce(pl.col("tokens") - given, pl.col("output_tokens") + thinking)
    cost: pl.Expr = (
        (given - cached) * prices["input"]
        + cached * prices.get("cached", prices["input"])
        + (made - thinking) * prices["output"]
        + thinking * prices.get("thinking", prices["output"])
    )
    return cost / 1e6
