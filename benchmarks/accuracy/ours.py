"""sorterd, through the replay of `sorterd backtest`: it is told only what a user would tell it."""

from typing import Any

import numpy as np

from benchmarks.accuracy.results import Filing
from benchmarks.accuracy.tasks import Task
from sorterd.model.gate.settings import GateSettings
from sorterd.model.inspection.backtest import SimulatedUser, replay
from sorterd.model.settings import ModelSettings


def file_with_sorterd(
    task: Task, budget: float = 0.02, attention: float = 1.0, retrain_every: int = 10, **keys: Any
) -> Filing:
    arrivals = list(
        replay(
            ModelSettings(**keys),
            [GateSettings(max_misfile_rate=budget)],
            dict(enumerate(task.archive)),
            dict(enumerate(task.arrivals, len(task.archive))),
            SimulatedUser(batch=task.batch, attention=attention, retrain_every=retrain_every),
        )
    )
    return Filing(
        np.array([arrival.right for arrival in arrivals]),
        np.array([arrival.verdicts[0].confidence for arrival in arrivals]),
        np.array([arrival.verdicts[0].move for arrival in arrivals]),
    )
