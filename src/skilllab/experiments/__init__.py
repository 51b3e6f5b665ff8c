"""Many runs at once: dispatch, resume, statistics and charts."""

from skilllab.experiments.job import Job
from skilllab.experiments.results import Results

__all__ = ["Job", "Results"]
