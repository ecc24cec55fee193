from agents.studies.study import Findings, Scope, Study, arm, usual_route
from agents.training.experiment import Bench, Experiment
from agents.training.figure import curves_figure
from agents.training.loop import FALLS, RETURN
from envs.catalog import load_world

AGENTS = ("mc", "sarsa", "q-learning")


def conduct(bench: Bench, scope: Scope) -> Findings:
    world = load_world("cliff")
    arms = [arm(world, agent, scope) for agent in AGENTS]
    mc, sarsa, q = results = Experiment(world, arms, scope.runs, episodes=500).run(bench)
    late = {agent: result.late.mean[RETURN] for agent, result in zip(AGENTS, results, strict=True)}
    return Findings(
        [curves_figure(results, RETURN)._replace(bounds=(-100, 0))],
        [
            f"Q-learning's greedy route is {usual_route(q)}; SARSA's is {usual_route(sarsa)}.",
            f"Yet over the last 100 episodes SARSA earns {late['sarsa']:.1f} and Q-learning "
            f"{late['q-learning']:.1f}: both still explore, and Q-learning falls "
            f"{q.late.mean[FALLS]:.2f} times an episode to SARSA's {sarsa.late.mean[FALLS]:.2f}.",
            f"Monte Carlo (α {mc.arm.settings.alpha}, the others {q.arm.settings.alpha}) learns "
            f"only between episodes: it averages {mc.overall.mean[RETURN]:.0f} over all 500, and "
            f"{late['mc']:.1f} at the end.",
        ],
        {"late_return": late},
    )


CLIFF = Study("cliff", "Example 6.6", "Why does the better route earn less?", conduct, runs=200)
