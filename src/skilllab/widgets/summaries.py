"""The card of some runs. Importing this module registers it."""

from typing import Any

from skilllab.core.values import card
from skilllab.experiments.results import Results
from skilllab.widgets.cards import render
from skilllab.widgets.wording import duration


@card.register
def results_card(results: Results) -> str:
    by = "arm" if results.experiment else "skill"
    rows = [
        {by.capitalize(): group[by]} | _figures(group) for group in results.summary().to_dicts()
    ]
    return render("results", results=results, rows=rows)


def _figures(group: dict[str, Any]) -> dict[str, str]:
    tokens = group["mean_tokens"]
    return {
        "Succeeded": f"{group['successes']:,} of {group['runs']:,}",
        "Median time": duration(group["median_seconds"] or 0),
        "Mean tokens": "" if tokens is None else f"{tokens:,.0f}",
    }
