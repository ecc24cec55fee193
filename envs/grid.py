"""The physics of a gridworld: what each move can lead to."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from envs.layout import CLIFF, GOAL, START, WALL, Direction, Layout
from envs.world import AT_GOAL, BLOCKED, BLOWN, FELL, SLIPPED, Dynamics, Outcome, tabulate


@dataclass(frozen=True)
class Grid:
    layout: Layout
    step_reward: float
    slip: float  # The chance of going at a right angle, half to each side.
    gusts: bool  # Whether wind, where there is any, varies by one.

    @cached_property
    def starts(self) -> dict[int, float]:
        states = [s for s, tile in enumerate(self.layout.tiles) if tile.symbol == START]
        return dict.fromkeys(states, 1 / len(states))

    def dynamics(self) -> Dynamics:
        states, directions = range(len(self.layout.tiles)), self.layout.directions
        pairs = (list(self._outcomes(s, direction)) for s in states for direction in directions)
        return tabulate(pairs, len(directions), self.starts)

    def _outcomes(self, s: int, meant: Direction) -> Iterator[Outcome]:
        chances = (1 - self.slip, self.slip / 2, self.slip / 2)
        headings = zip(meant.and_right_angles, chances, (0, SLIPPED, SLIPPED), strict=True)
        wind = self.layout.wind[s % self.layout.width] if self.layout.wind else 0
        lifts = [wind, wind - 1, wind + 1] if wind and self.gusts else [wind]
        for (down, right), chance, slipped in headings:
            for lift in lifts if chance > 0 else []:
                landing = self._landing(s, down - lift, right)
                blown = lift and landing != self._landing(s, down, right)
                events = slipped | (BLOWN if blown else BLOCKED if landing == s else 0)
                yield from self._arrivals(s, landing, chance / len(lifts), events)

    def _landing(self, s: int, down: int, right: int) -> int:
        landing = self.layout.shifted(s, down, right)
        return s if self.layout.tiles[landing].symbol == WALL else landing

    def _arrivals(self, s: int, landing: int, chance: float, events: int) -> Iterator[Outcome]:
        tile = self.layout.tiles[landing]
        fell = tile.symbol == CLIFF
        entered = landing != s or fell
        reward = tile.reward if entered and tile.reward is not None else self.step_reward
        events |= FELL if fell else AT_GOAL if tile.symbol == GOAL else 0
        next_states = self.starts if fell and not tile.ends else {landing: 1.0}
        for next_state, share in next_states.items():
            yield Outcome(chance * share, next_state, reward, tile.ends, events, landing)
