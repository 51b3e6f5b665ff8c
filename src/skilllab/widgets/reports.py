"""Reports and publications as HTML."""

from skilllab.core.publication import Publication
from skilllab.core.report import Report, Verdict
from skilllab.core.suite import Suite
from skilllab.core.values import card
from skilllab.widgets.cards import render

PICTURE_LIMIT = 8
"""In one report. Each adds to the size of the notebook, so those of failures come first."""


@card.register
def report_card(report: Report) -> str:
    failures_first = sorted(report.cases, key=lambda case: case.status == "passed")
    pictured = [case for case in failures_first if case.picture][:PICTURE_LIMIT]
    return render("report", report=report, pictured=pictured)


@card.register
def verdict_card(verdict: Verdict) -> str:
    return render("verdict", case=verdict)


@card.register
def suite_card(suite: Suite) -> str:
    return render("suite", suite=suite)


@card.register
def publication_card(publication: Publication) -> str:
    return render("publication", publication=publication)
