from agents.studies.study import Findings, Scope, Study, arm
from agents.training.experiment import Bench, Experiment
from agents.training.figure import curves_figure, labels_of
from agents.training.loop import ERROR
from envs.catalog import load_world

STEP_SIZES = {"td0": (0.05, 0.1, 0.15), "mc-prediction": (0.01, 0.02, 0.03, 0.04)}


def conduct(bench: Bench, scope: Scope) -> Findings:
    world = load_world("random-walk")
    arms = [
        arm(world, agent, scope, alpha=alpha, visits="every")
        for agent, alphas in STEP_SIZES.items()
        for alpha in alphas
    ]
    results = Experiment(world, arms, scope.runs, episodes=100).run(bench)
    errors = [result.raw.mean[:, ERROR] for result in results]
    sentences = []
    for agent in STEP_SIZES:
        own = [index for index, each in enumerate(arms) if each.algorithm.name == agent]
        best = min(own, key=lambda index: errors[index][-1])
        fastest = min(own, key=lambda index: errors[index][19])
        sentences.append(
            f"{arms[best].algorithm.title}: after 20 episodes the least error is "
            f"{errors[fastest][19]:.3f}, at α {arms[fastest].settings.alpha}; after 100 it is "
            f"{errors[best][-1]:.3f}, at α {arms[best].settings.alpha}."
        )
    sentences.append("A large α starts quickly, but goes on chasing the latest episodes.")
    final = {label: error[-1] for label, error in zip(labels_of(results), errors, strict=True)}
    return Findings(
        [curves_figure(results, ERROR, smoothed=False)], sentences, {"final_error": final}
    )


RANDOM_WALK = Study(
    "random-walk", "Example 6.2", "Does TD or Monte Carlo predict sooner?", conduct, runs=100
)
