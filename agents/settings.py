"""Everything that can be set about a run: one table serves the options, the form and the files."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, NamedTuple

from agents.algorithm import Algorithm
from agents.learner import MEAN, Parameters
from agents.policy import decayed
from envs.inputs import (
    MAX_COUNT,
    MAX_EPISODE_STEPS,
    USUAL_EPISODE_STEPS,
    InputError,
    amount,
    number,
    typed_value,
    whole_number,
)
from envs.world import World


@dataclass(frozen=True)
class Settings:
    alpha: float | Literal["mean"] = 0.5
    gamma: float = 1.0
    epsilon: float = 0.1
    epsilon_final: float | None = None
    decay_episodes: int = 500
    max_steps: int = USUAL_EPISODE_STEPS
    visits: str = "first"
    n: int = 4
    lambda_: float = 0.8
    planning: int = 5
    policy: str = "random"
    initial_value: float = 0.0
    seed: int = 0

    @property
    def parameters(self) -> Parameters:
        alpha = MEAN if self.alpha == "mean" else float(self.alpha)
        every_visit = self.visits == "every"
        return Parameters(
            alpha, float(self.gamma), every_visit, self.n, float(self.lambda_), self.planning
        )

    @property
    def schedule(self) -> tuple[float, float, int]:
        """The first ε, the final one, and the episodes between them."""
        final = self.epsilon if self.epsilon_final is None else self.epsilon_final
        return float(self.epsilon), float(final), self.decay_episodes

    def epsilon_in(self, episode: int) -> float:
        return decayed(*self.schedule, episode)

    def with_(self, changes: Mapping[str, Any]) -> "Settings":
        """A copy with these changes, each of them checked."""
        return replace(self, **{name: FIELDS[name].checked(new) for name, new in changes.items()})


class Field(NamedTuple):
    name: str
    label: str
    meaning: str
    check: Callable[[object, str], Any]
    restarts: bool = False  # It shapes the run from step 0, so it cannot change on the way.

    @property
    def option(self) -> str:
        return self.name.strip("_").replace("_", "-")

    def checked(self, value: object) -> Any:
        return self.check(value, self.option)

    def text(self, settings: Settings) -> str:
        value = getattr(settings, self.name)
        return "" if value is None else str(value).removesuffix(".0")

    def parse(self, text: str) -> Any:
        return self.checked(typed_value(text))


def _step_size(value: object, what: str) -> object:
    if value == "mean":
        return value
    with suppress(InputError):
        if alpha := _fraction(value, what):
            return alpha
    raise InputError(f"{what} must be above 0 and at most 1, or 'mean', not {value!r}")


def _one_of(*choices: str) -> Callable[[object, str], object]:
    def check(value: object, what: str) -> object:
        if value not in choices:
            raise InputError(f"{what} must be {' or '.join(choices)}, not {value!r}")
        return value

    return check


def _whole(low: int, high: int) -> Callable[[object, str], int]:
    return partial(whole_number, low=low, high=high)


def _optional_fraction(value: object, what: str) -> float | None:
    return None if value in (None, "") else _fraction(value, what)


_fraction = partial(number, low=0, high=1)

FIELDS = {
    field.name: field
    for field in (
        Field("alpha", "α", "step size: up to 1, or mean", _step_size),
        Field("gamma", "γ", "discount: 0 to 1", _fraction),
        Field("epsilon", "ε", "chance of a random action: 0 to 1", _fraction),
        Field("epsilon_final", "final ε", "where ε ends up, if it is to decay", _optional_fraction),
        Field("decay_episodes", "decay", "episodes until the final ε", _whole(1, MAX_COUNT)),
        Field("max_steps", "step limit", "most steps in an episode", _whole(1, MAX_EPISODE_STEPS)),
        Field("visits", "visits", "visits that count: first or every", _one_of("first", "every")),
        Field("n", "n", "rewards in an n-step target", _whole(1, 1_000)),
        Field("lambda_", "λ", "how long a trace lasts: 0 to 1", _fraction),
        Field("planning", "planning", "planned updates after each step", _whole(0, 200)),
        Field(
            "policy", "policy", "to predict: random or optimal", _one_of("random", "optimal"), True
        ),
        Field("initial_value", "initial value", "what every value starts at", amount, True),
        Field("seed", "seed", "of the random numbers", _whole(0, MAX_COUNT), True),
    )
}


def fields_of(algorithm: Algorithm) -> list[Field]:
    """The settings that make a difference to this algorithm."""
    acting = ("policy",) if algorithm.predicts else ("epsilon", "epsilon_final", "decay_episodes")
    used = ("alpha", "gamma", "max_steps", "initial_value", "seed", *acting)
    return [field for field in FIELDS.values() if field.name in used + algorithm.extra_settings]


def settings_for(world: World, algorithm: Algorithm, chosen: Mapping[str, Any]) -> Settings:
    """What the user chose; else what the world asks for; else the algorithm's defaults."""
    settings = Settings(max_steps=algorithm.max_steps).with_({**world.defaults, **chosen})
    if "alpha" not in chosen:
        alpha = algorithm.alpha(settings.parameters, world.is_noisy)
        settings = settings.with_({"alpha": alpha if isinstance(alpha, str) else round(alpha, 4)})
    require_an_end(world, settings.gamma)
    return settings


def require_an_end(world: World, gamma: float) -> None:
    if gamma == 1 and not world.can_end:
        start = world.names.states[world.dynamics.starts[0]]
        raise InputError(
            f"{world.name}: no end can be reached from the start at {start}, so at γ = 1 returns "
            "have no limit; open a way to a goal, or set gamma below 1"
        )
