"""The long things that keys ask for, each as work that can pause and be dropped."""

from agents.training.conditions import Condition, run_until
from agents.training.provenance import Cause
from agents.training.run import Run
from agents.training.saved import SavedLab
from tui.state.desk import Desk
from tui.state.playback import Work

TRAINING_EPISODES = 100


def to_step(run: Run, step: int) -> Work:
    first = min(run.position.step, step)
    for _ in run.travel(step=step):
        yield max(run.position.step - first, 0) / max(step - first, 1)
    return None


def to_end_of_episode(run: Run, episode: int) -> Work:
    first = min(run.position.episode, episode)
    for _ in run.travel(episode=episode):
        yield max(run.position.episode - first, 0) / max(episode - first, 1)
    return None


def train(run: Run) -> Work:
    return (yield from to_end_of_episode(run, run.position.episode + TRAINING_EPISODES))


def finish_episode(run: Run) -> Work:
    """To the episode's last step, stopping short of its pass; from within a pass, to its end."""
    if run.pending:
        run.finish_pass()
    else:
        for _ in run.travel(episode=run.position.episode + 1):
            yield None
        run.show(0)
    return None


def to_cause(run: Run, cause: Cause) -> Work:
    yield from to_step(run, cause.step)
    run.show(cause.place + 1)
    return f"At step {cause.step:,}, where that update was made."


def until(run: Run, condition: Condition) -> Work:
    return f"Stopped: {(yield from run_until(run, condition))}."


def open_lab(desk: Desk, saved: SavedLab) -> Work:
    """The desk keeps what it has until the replay has proved sound."""
    desk.use((yield from saved.replay()), saved.path)
    return f"Opened {saved.path}."
