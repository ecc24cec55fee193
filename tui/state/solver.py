"""Exact answers, worked out off the main thread so that a large world never holds up a key."""

from collections.abc import Callable, Hashable
from threading import Thread
from time import perf_counter
from typing import Generic, TypeVar

Answer = TypeVar("Answer")
PATIENCE_SECONDS = 0.008  # A small world is solved within this, and so in the same frame.
HURRIED_INTERVAL_SECONDS = 0.3


class Solver(Generic[Answer]):
    """Works on one question at a time, and remembers the last answer."""

    def __init__(self) -> None:
        self._latest: tuple[Hashable, Hashable, Answer] | None = None
        self._thread: Thread | None = None
        self._started = 0.0
        self.behind = False  # Whether the last request got an older answer, or none.

    def answer(
        self, topic: Hashable, detail: Hashable, work: Callable[[], Answer], hurried: bool
    ) -> Answer | None:
        """The answer to this question or, until it is ready, the last one on the same topic."""
        is_free = not (self._thread and self._thread.is_alive())
        # While the run is moving, a few answers a second will do, and they take time from it.
        is_due = not hurried or perf_counter() > self._started + HURRIED_INTERVAL_SECONDS
        if is_free and is_due and not self._knows(topic, detail):
            self._started = perf_counter()

            def solve() -> None:
                self._latest = (topic, detail, work())

            self._thread = Thread(target=solve, daemon=True)
            self._thread.start()
            self._thread.join(0 if hurried else PATIENCE_SECONDS)
        self.behind = not self._knows(topic, detail)
        latest = self._latest
        return latest[2] if latest and latest[0] == topic else None

    def _knows(self, topic: Hashable, detail: Hashable) -> bool:
        return self._latest is not None and self._latest[:2] == (topic, detail)
