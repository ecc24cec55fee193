import numpy as np

from agents.studies.study import Findings, Scope, Study, arm
from agents.training.batch import Batch
from agents.training.experiment import Bench
from agents.training.figure import Figure, Plot
from agents.training.loop import MEASURES, rms_error
from agents.training.moments import NO_RUNS, Moments
from agents.training.results import Arm
from agents.training.trainer import Trainer
from agents.update import Update
from envs.arrays import Floats
from envs.catalog import load_world
from envs.world import World

AGENTS = ("td0", "mc-prediction")
EPISODES = 100
AT_ONCE = 100  # Runs settled together, as if they were separate parts of one large world.


def _errors(
    world: World, each: Arm, seeds: range, bench: Bench, done: float, share: float
) -> Floats:
    """By run and episode: the error once all the episodes so far have been learned as a batch."""
    trainers = [
        Trainer(world, each.algorithm, each.settings.with_({"seed": seed})) for seed in seeds
    ]
    batch, tally = Batch(), np.zeros((1, len(MEASURES)))
    v = np.full(len(seeds) * world.n_states, each.settings.initial_value)
    states, exact = trainers[0].task.scored_states, trainers[0].task.exact_values
    errors = np.zeros((len(seeds), EPISODES))
    for episode in range(EPISODES):
        for run, trainer in enumerate(trainers):
            log: list[Update] = []
            trainer.learner = trainer.learner._replace(log=log)
            trainer.advance(each.settings.max_steps, tally)
            batch.add(log, offset=run * world.n_states)
        v = batch.settle(v, tolerance=1e-7)
        errors[:, episode] = [
            rms_error(table, states, exact) for table in v.reshape(len(seeds), -1, 1)
        ]
        bench.report(done + share * episode / EPISODES)
    return errors


def conduct(bench: Bench, scope: Scope) -> Findings:
    world, plots = load_world("random-walk"), []
    seeds, total = range(scope.seed, scope.seed + scope.runs), len(AGENTS) * scope.runs
    for index, agent in enumerate(AGENTS):
        each, moments = arm(world, agent, scope, visits="every"), NO_RUNS
        for first in range(0, scope.runs, AT_ONCE):
            some, done = seeds[first : first + AT_ONCE], (index * scope.runs + first) / total
            moments = moments.merged(
                Moments.of(_errors(world, each, some, bench, done, len(some) / total))
            )
        x = np.arange(1.0, EPISODES + 1)
        plots.append(Plot(each.algorithm.title, each.algorithm, x, moments.mean, moments.stderr))
    td, mc = plots
    return Findings(
        [Figure("RMS error under batch updating", "episode", plots)],
        [
            f"On the same {EPISODES} episodes, batch TD ends with an error of {td.y[-1]:.3f} and "
            f"batch Monte Carlo with {mc.y[-1]:.3f}. TD is ahead at {(td.y < mc.y - 1e-4).sum()} "
            f"of the {EPISODES} points.",
            "Monte Carlo fits the returns that were seen. TD finds the values of the likeliest "
            "Markov model of the data, which carry over better to new episodes.",
        ],
        {"final_error": {"td0": td.y[-1], "mc-prediction": mc.y[-1]}},
    )


BATCH = Study("batch", "Figure 6.2", "Which makes more of the same data?", conduct, runs=100)
