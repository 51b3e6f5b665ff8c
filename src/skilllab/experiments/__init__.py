"""Many runs at once: tasks, arms, dispatch, resume, statistics and charts."""

from skilllab.experiments import tasks
from skilllab.experiments.arms import Arm
from skilllab.experiments.job import Job
from skilllab.experiments.results import Results
from skilllab.experiments.task import Task

__all__ = ["Arm", "Job", "Results", "Task", "tasks"]
