"""Ready-made experiments. Each ends in charts, and sentences whose numbers come from that run."""

from agents.studies.batch import BATCH
from agents.studies.cliff import CLIFF
from agents.studies.decay import DECAY
from agents.studies.planning import PLANNING
from agents.studies.predictor import PREDICTOR
from agents.studies.random_walk import RANDOM_WALK
from agents.studies.step_size import STEP_SIZE
from agents.studies.windy import WINDY

STUDIES = {
    study.name: study
    for study in (
        CLIFF,
        RANDOM_WALK,
        BATCH,
        PREDICTOR,
        STEP_SIZE,
        DECAY,
        WINDY,
        PLANNING,
    )
}
