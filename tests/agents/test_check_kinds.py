"""Right agents pass and each mistake is named, in every shape. The agents share child processes."""

from functools import cache
from pathlib import Path

import pytest

from agents.coursework.check import runner
from agents.coursework.check.judge import judge_recording
from tests.agents.submissions import correct
from tests.agents.submissions.templates import written

Q, SARSA, EXPECTED = "q-learning", "sarsa", "expected-sarsa"
MEAN = "epsilon * Q[s2].mean() + (1 - epsilon) * Q[s2].max()"
DOUBLE = (
    "A, B = (Q, other) if np.random.rand() < 0.5 else (other, Q); A[s, a] += "
    "alpha * (r + gamma * {}[s2, A[s2].argmax()] * (not terminated) - A[s, a])"
)
DILUTED = "other[s, a] += g * ((s, a) not in pairs[:t]); Q[s, a] = other[s, a] / N[s, a]"
TOWARD_IT = "Q[s, a] += alpha * (next_reward - Q[s, a])"
TARGET = "alpha * (r + gamma * ahead)"
AS_ALPHA_FALLS = f"lr = (k + 2) ** -0.3\n{' ' * 12}Q[s, a] += lr * (r + gamma * ahead)"
FROM_THE_ACTIONS_FIRST_USE = (
    "np.polyval([x[2] for x in trail[[x[1] for x in trail].index(a) :]][::-1], gamma)"
)


def learns_from(name, value):
    return f"{name} = {value}\n{' ' * 12}Q[s, a] += alpha * ({name} + gamma * ahead - Q[s, a])"


def edit(update):
    return {"update": f"Q[s, a] {update}"}


EVERY_SHAPE = [
    ("", Q, {}),
    ("", "mc", {}),
    ("skipped-last-update", Q, {"learns": "not terminated"}),
    ("stale-state", Q, {"advance": "s"}),
    ("integer-table", Q, {"table": "np.zeros((env.observation_space.n, 4), int)"}),
    ("forward-return", "mc", {"order": "enumerate(trail)"}),
    ("wrong-count", "mc", {"mean": "Q[s, a] += (g - Q[s, a]) / N[s].sum()"}),
    ("worst-action", Q, {"greedy": "Q[s].argmin()"}),
    ("inverted-epsilon", Q, {"explores": "np.random.rand() > epsilon"}),
    ("never-explored", Q, {"random": "np.random.randint(3)"}),
    ("wrong-row", SARSA, {"ahead": "Q[s2, a2]", "chooses_at": "s"}),
    ("wrong-formula", Q, edit("+= alpha * (r + gamma * ahead)")),
]
AS_FUNCTIONS = [
    ("", SARSA, {"ahead": "Q[s2, a2]"}),
    ("", EXPECTED, {"ahead": MEAN}),
    ("", EXPECTED, {"ahead": MEAN.replace("epsilon", "(1 / k)")}),
    ("", "double-q", {"update": DOUBLE.format("B"), "greedy": "(Q + other)[s].argmax()"}),
    ("", Q, edit("+= (r + gamma * ahead - Q[s, a]) / k")),
    ("", Q, edit("+= (r + gamma * ahead - Q[s, a]) / N[s, a] ** 0.8")),
    ("", Q, edit("+= (r + gamma * ahead - Q[s, a]) * min(1, 25 / k)")),
    ("", Q, edit("+= alpha * (r * (not terminated) + gamma * ahead - Q[s, a])")),
    ("", Q, {"learns": "k % 5"}),  # Every fifth episode is for evaluation.
    ("", Q, {"explores": "np.random.rand() < 0.65"}),  # As often as an inverted ε would.
    ("", Q, {"explores": "np.random.rand() < epsilon / k**2"}),
    ("", Q, {"greedy": "(Q[s] + np.random.gumbel(size=4)).argmax()", "explores": "False"}),
    ("", "mc", {"counts": "True", "mean": "Q[s, a] += alpha * (g - Q[s, a])"}),
    ("", "mc", {"mean": "Q[s, a] += (g - Q[s, a]) / N[s, a] ** 0.7"}),
    ("", "mc", {"counts": "True", "mean": "Q[s, a] += (g - Q[s, a]) * 0.5 * 0.99**k"}),
    ("", Q, {"update": learns_from("new_reward", "-s2")}),
    ("", Q, edit("+= alpha * (r - (not terminated) * s2 / 7 + gamma * ahead - Q[s, a])")),
    ("", Q, {"update": f"next_reward = r + gamma * ahead\n{' ' * 12}{TOWARD_IT}"}),
    ("greedy-target", SARSA, {}),
    ("greedy-target", EXPECTED, {}),
    ("never-explored", Q, {"random": "np.random.randint(0, 3)", "explores": "k % 9 == t"}),
    ("greedy-target missing-discount", SARSA, edit("+= alpha * (r + ahead - Q[s, a])")),
    ("sampled-target", Q, {"ahead": "Q[s2, a2]"}),
    ("sampled-target", EXPECTED, {"ahead": "Q[s2, a2]"}),
    ("resampled-action", SARSA, {"ahead": "Q[s2, pick(Q, s2, epsilon, 1)]"}),
    ("missing-discount", Q, edit("+= alpha * (r + ahead - Q[s, a])")),
    ("missing-discount", "mc", {"g": "r + g"}),
    ("terminal-bootstrap", Q, {"table": "np.ones((env.observation_space.n, 4))", "stops": "False"}),
    ("truncation-as-termination", Q, {"stops": "done"}),
    ("expectation-weights", EXPECTED, {"ahead": MEAN.replace("mean", "sum")}),
    ("expectation-weights", EXPECTED, {"ahead": MEAN.replace("epsilon", "(1 - epsilon)")}),
    ("last-visit", "mc", {"counts": "(s, a) not in pairs[t + 1 :]"}),
    ("visit-by-state", "mc", {"counts": "s not in [pair[0] for pair in pairs[:t]]"}),
    ("mean-off-by-one", "mc", {"mean": "Q[s, a] += (g - Q[s, a]) / (N[s, a] + 1)"}),
    ("wrong-formula", Q, edit("= alpha * (r + gamma * ahead - Q[s, a])")),
    ("wrong-formula", Q, edit("= alpha * Q[s, a] + (1 - alpha) * (r + gamma * ahead)")),
    ("wrong-formula", Q, edit("+= alpha * (r + 0.9 * ahead - Q[s, a])")),
    ("wrong-formula", "double-q", {"update": DOUBLE.format("A")}),
    (
        "wrong-formula",
        Q,
        {"update": learns_from("total_reward", "sum(x[2] for x in trail)")},
    ),
    ("wrong-formula", "mc", {"g": "r + gamma * sum(x[2] for x in trail[t + 1 :])"}),
    ("wrong-formula", "mc", {"g": "r + gamma * g if (s, a) not in pairs[:t] else g"}),
    ("wrong-formula", "mc", {"counts": "t > 1", "mean": "Q[s, a] += alpha * (g - Q[s, a])"}),
    ("expectation-weights", EXPECTED, {"ahead": "Q[s2].mean()"}),
    ("wrong-formula", Q, edit("= (1 - alpha) * Q[s].max() + alpha * (r + gamma * ahead)")),
    ("wrong-formula", Q, {"learns": "terminated"}),
    ("wrong-formula", Q, {"ahead": "Q[s].max()", "stops": "False"}),
    ("wrong-formula", EXPECTED, {"ahead": MEAN.replace("s2", "s")}),
    ("expectation-weights", EXPECTED, {"ahead": "0.8 * Q[s2].max() - 0.3 * Q[s2].mean()"}),
    ("expectation-weights", EXPECTED, {"ahead": "-abs(Q[s2]).sum()"}),
    ("stale-state", Q, {"stops": "env.step(a2)[2]"}),
    ("wrong-formula", "mc", {"g": "g + gamma * r"}),
    ("wrong-count", "mc", {"mean": "Q[s, a] = g / N[s, a]"}),
    ("wrong-count", "mc", {"counts": "True", "mean": DILUTED}),
    ("skipped-last-update", "mc", {"order": "reversed(list(enumerate(trail[:-1])))"}),
    ("forward-return", "mc", {"order": "enumerate(trail)", "counts": "(t + k) % 3 or k < 9"}),
    ("", Q, {"update": AS_ALPHA_FALLS.replace("ahead)", "ahead - Q[s, a])")}),
    ("inverted-epsilon", Q, {"explores": "np.random.rand() < 1 - epsilon"}),
    ("", Q, {"explores": "np.random.rand() > 1 - epsilon"}),
    ("never-explored", SARSA, {"ahead": "Q[s2, a2]", "random": "np.random.randint(0, 1)"}),
    ("wrong-formula", Q, edit("= 0 if terminated else (1 - alpha) * Q[s, a] + " + TARGET)),
    ("wrong-formula", Q, edit("= r if terminated else (1 - alpha) * Q[s, a] + " + TARGET)),
    (
        "wrong-formula",
        Q,
        {"update": AS_ALPHA_FALLS},
    ),
    (
        "resampled-action wrong-formula",
        SARSA,
        {"ahead": "Q[s2, pick(Q, s2, epsilon, 1)]", **edit("+= " + TARGET)},
    ),
    ("forward-return", "mc", {"g": "np.polyval([x[2] for x in trail[t:]], gamma)"}),
    ("wrong-formula", "mc", {"g": FROM_THE_ACTIONS_FIRST_USE}),
    ("unexplained", "mc", {"g": "r + gamma * abs(g)"}),
    ("unexplained", Q, {"ahead": "abs(Q[s2]).sum() ** 0.5"}),
]
CASES = [(shape, *case) for shape in ("script", "function", "class") for case in EVERY_SHAPE]
CASES += [("function", *case) for case in AS_FUNCTIONS]


def batch_of(case):
    """Whether it is a script, and its steps: how an agent acts takes longer to show."""
    return case[0] == "script", 900 if case[3].keys() & {
        "explores",
        "random",
        "greedy",
        "chooses_at",
    } else 400


CASES.sort(key=batch_of)
RULES = {"sarsa": SARSA, "qlearning": Q, "expected": EXPECTED, "mc": "mc", "td": "td0"}
STYLES = {
    name: "mc-prediction" if "prediction" in name else rule
    for name in vars(correct)
    for prefix, rule in RULES.items()
    if name.lower().startswith(prefix)
}
DRIVE_EACH = """
from _probe import main, world
def run(session):
    session.run_file(session.statements())
    for name, session.agent in {}.items():
        world.Recorder.options["cuts"] = not session.agent.startswith("mc")
        session.drive(name)
main.Session.run = run
main.main()
"""


def recordings_of(path, driven, steps):
    with pytest.MonkeyPatch.context() as patch:
        start = runner._BOOTSTRAP.partition("from _probe")[0]
        patch.setattr(runner, "_BOOTSTRAP", start + DRIVE_EACH.format(driven))
        return runner.record(runner.Job(str(path), "", "mc", seconds=600, steps=steps))[
            "recordings"
        ]


@pytest.fixture(scope="module")
def recording_of(tmp_path_factory):
    """A batch is run when it is first asked for, so that no worker runs another's."""

    @cache
    def of_batch(batch):
        is_script, steps = batch_of(CASES[batch[0]])
        cases = {f"A{i}": CASES[i] for i in batch}
        texts = [written(case[0], name, case[2], **case[3]) for name, case in cases.items()]
        path = tmp_path_factory.mktemp("check") / "theirs.py"
        path.write_text("\n".join(["import gymnasium as gym, numpy as np", *texts]))
        driven = {} if is_script else {name: case[2] for name, case in cases.items()}
        return dict(zip(batch, recordings_of(path, driven, steps), strict=True))

    def of_case(i):
        near = [k for k in range(len(CASES)) if k // 15 == i // 15]
        return of_batch(tuple(k for k in near if batch_of(CASES[k]) == batch_of(CASES[i])))[i]

    return of_case


@pytest.mark.parametrize("i", range(len(CASES)), ids=[" ".join(case[:3]) for case in CASES])
def test_each_mistake_is_named_and_nothing_else_is_failed(recording_of, i):
    _, kinds, agent, _ = CASES[i]
    verdict = judge_recording(recording_of(i), agent)
    assert [fault.kind for fault in verdict.faults] == kinds.split(), verdict.notes
    assert verdict.verdict == ("fail" if kinds else "pass"), verdict.notes
    assert verdict.place.source
    if case := verdict.case:
        u = case.update
        assert u.right_new == pytest.approx(
            u.old + u.step_size * (u.reward + u.discount * u.ahead - u.old)
        )
        assert u.new != pytest.approx(u.right_new)
    else:
        assert kinds in ("", "worst-action", "inverted-epsilon", "never-explored", "wrong-row")


def test_right_code_passes_whatever_its_style():
    found = recordings_of(Path(correct.__file__), STYLES, 400)
    verdicts = [
        (each["owner"][0], judge_recording(each, STYLES[each["owner"][0]])) for each in found
    ]
    assert {name for name, _ in verdicts} == set(STYLES)
    assert [(name, *each[:3]) for name, each in verdicts if each.verdict != "pass"] == []
