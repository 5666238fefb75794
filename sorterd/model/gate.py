"""Whether a ranking is sure enough to act on, within the user's misfile budget."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from sorterd.model.gate_settings import GateSettings
from sorterd.model.verdicts import Outcome, Ranking, Standing, Verdict

if TYPE_CHECKING:
    from sorterd.model.model import Model

PRIOR = np.array([-0.5, 10.0])
PRIOR_PRECISION = np.diag([1.0, 0.1])


class Gate:
    def __init__(self, settings: GateSettings, model: "Model", outcomes: Sequence[Outcome]) -> None:
        self.settings = settings
        seen = [(t.ranking.signals, t.right) for t in getattr(model, "trials", ())]
        seen += [(outcome.signals, outcome.right is not False) for outcome in outcomes]
        seen = [(signals, right) for signals, right in seen if signals]
        inputs = np.array([(1.0, signals[1]) for signals, _ in seen]).reshape(-1, 2)
        right = np.array([right for _, right in seen], float)
        self._weights = PRIOR.copy()
        for _ in range(8):
            chance = 1 / (1 + np.exp(-inputs @ self._weights))
            slope = inputs.T @ (right - chance) - PRIOR_PRECISION @ (self._weights - PRIOR)
            curve = (inputs.T * chance * (1 - chance)) @ inputs + PRIOR_PRECISION
            self._weights += np.linalg.solve(curve, slope)
        self._evidence = len(seen)
        self._threshold = 1 - 2 * settings.max_misfile_rate

    def judge(self, rankings: Sequence[Ranking]) -> list[Verdict]:
        return [self._judge(ranking) for ranking in rankings]

    def standing(self) -> Standing:
        proven = self._evidence * self.settings.max_misfile_rate >= 3
        summary = "The misfile budget holds." if proven else "The misfile budget is not yet proven."
        return Standing(self._threshold, proven, (), summary)

    def _judge(self, ranking: Ranking) -> Verdict:
        if not ranking.scores or ranking.scores[0][1] <= 0:
            return Verdict(False, 0.0, self._threshold, (), "nothing like it has been filed")
        confidence = float(1 / (1 + np.exp(-self._weights @ (1.0, ranking.signals[1]))))
        fixed = self.settings.threshold
        if fixed is not None:
            over = [category for category, score in ranking.scores if score > fixed]
            reason = f"its best score is {'over' if over else 'not over'} the threshold"
            return Verdict(bool(over), confidence, fixed, tuple(over[1:]), reason)
        move = confidence >= self._threshold
        reason = f"{confidence:.0%} sure, and {self._threshold:.0%} is needed"
        return Verdict(move, confidence, self._threshold, (), reason)


def summary_line(settings: GateSettings, model: "Model") -> str:
    """How the model would have done on the archive, from the trials made in training."""
    trials = getattr(model, "trials", ())
    verdicts = Gate(settings, model, ()).judge([trial.ranking for trial in trials])
    moved = [trial for trial, verdict in zip(trials, verdicts, strict=True) if verdict.move]
    misfiled = sum(not trial.right for trial in moved)
    return f"Backtest: of {len(trials)} documents, {len(moved)} filed and {misfiled} misfiled."
