"""Made-up runs of an experiment, for tests of its analysis."""

from stored import a_run

from skilllab.core.experiment import ArmRecord, Experiment, Trial
from skilllab.core.turn import Tokens, Turn
from skilllab.experiments import Results
from skilllab.store import Workspace


def a_trial(
    arm, seed, cause=None, *, task="shop", repeat=0, crashed=False, tokens=0, thinking=0, **fields
):
    """One that used tokens is an agent's, whose model took `thinking` seconds."""
    trial = Trial(
        experiment="made-up",
        task=task,
        task_version="1",
        arm=arm,
        arm_version="1",
        repeat=repeat,
        given="goal" if tokens else "inputs",
        success=not cause,
        crashed=crashed,
        cause=cause or None,
    )
    if tokens:
        used = tokens if isinstance(tokens, Tokens) else Tokens(input=tokens, total=tokens)
        fields |= {
            "tokens": used,
            "model": "stand-in",
            "turns": [Turn(tokens=used, seconds=thinking)],
        }
    return a_run(seed=seed, trial=trial, **fields)


def experiment_of(folder, *runs, making=None):
    """`making` gives the arms that have a skill, with the tokens that made it."""
    arms = {
        run.trial.arm: ArmRecord(version="1", kind="agent", given=run.trial.given) for run in runs
    }
    for name, tokens in (making or {}).items():
        skill = {"skills": {"order": "1"}, "making": Tokens(total=tokens)}
        arms[name] = arms[name].model_copy(update=skill)
    experiment = Experiment(name="made-up", tasks={run.trial.task: "1" for run in runs}, arms=arms)
    store = Workspace(folder).runs
    return Results(store, dict(enumerate(store.add(run).id for run in runs)), (), experiment)
