"""An experiment as it is stored: the runs that count, and words on those that do not."""

from collections.abc import Iterable, Iterator

from skilllab.core.experiment import Experiment
from skilllab.experiments.results import Results
from skilllab.store.runs import Runs
from skilllab.store.shelf import missing


def stored_results(runs: Runs, name: str) -> Results:
    """The last run of each trial of the present tasks and arms, by seed, repeat, task and arm."""
    from skilllab.experiments.frames import counted_trials

    known = runs.experiments()
    if not isinstance(name, str) or name not in known:
        raise missing("experiment", name, list(known))
    experiment = known[name]
    counted, has_others = counted_trials(runs, experiment)
    asked = {seed for call in experiment.calls for seed in call.seeds}
    outdated = outdated_notes(runs, experiment) if has_others else ()
    notes = (*left_out_notes(experiment, asked), *outdated)
    return Results(runs, dict(enumerate(counted["id"].to_list())), notes, experiment, counted)


def left_out_notes(experiment: Experiment, seeds: Iterable[int]) -> Iterator[str]:
    for task in experiment.tasks:
        if taught := sorted(experiment.left_out(task).intersection(seeds)):
            arms = [
                name
                for name, arm in experiment.arms.items()
                if set(taught).intersection(arm.taught_on.get(task, ()))
            ]
            yield (
                f"{experiment.name}: seed{'s' * (len(taught) > 1)} {', '.join(map(str, taught))} "
                f"of {task} left out for every arm, as what {', '.join(arms)} was taught on."
            )


def outdated_notes(runs: Runs, experiment: Experiment) -> Iterator[str]:
    changed: dict[str, None] = {}
    count = 0
    for task, task_version, arm, arm_version, number in runs.pairings(experiment.name):
        if task in experiment.tasks and arm in experiment.arms:
            if task_version != experiment.tasks[task]:
                changed[f"the task {task}"] = None
            elif arm_version != experiment.arms[arm].version:
                changed[f"the arm {arm}"] = None
            else:
                continue
            count += number
    if count:
        yield (
            f"{experiment.name}: {', '.join(changed)} changed. The runs of other versions "
            f"({count:,}) are left out, and stay in lab.runs."
        )
