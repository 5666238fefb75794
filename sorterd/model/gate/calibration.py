"""Calibration turns a ranking's signals into the probability that its first choice is right."""

import numpy as np
from scipy import sparse

from sorterd.model.gate.evidence import Evidence, Reals, SignalTable
from sorterd.model.matrices import Positions

# These are the prior means and variances of the coefficients, in the order of `_inputs`. They are
# all that a new archive has to go by. A name counts for nothing until arrivals bear it out.
_PRIOR = np.array([-0.5, 3.0, 0.0, 0.0, 1.5, 4.0, 0.0])
_PRIOR_VARIANCE = np.array([1.0, 1.5, 0.4, 0.03, 0.3, 2.0, 9.0])
_PRIOR_MARGIN = 0.3
_PRIOR_MARGIN_WEIGHT = 2
# A folder has one of these offsets and one of these noise rates. Each is given with its prior
# probability, which for a noise rate is among the folders that have any noise.
_OFFSETS = {-1.5: 0.2, 0.0: 0.45, 1.5: 0.22, 3.0: 0.1, 6.0: 0.03}
_NOISE_RATES = {0.03: 0.6, 0.1: 0.3, 0.4: 0.1}
_NOISY_FOLDERS_PER_ERROR = 2
_PRIOR_FOLDERS = 12
_PRIOR_CHOICES = 10
# The prior on attention is that the user has noticed this many mistakes, and missed one.
_NOTICED = 4
_EM_STEPS = 6

_OFFSET, _NOISE = (grid.ravel() for grid in np.meshgrid(list(_OFFSETS), [0, *_NOISE_RATES]))


class Calibration:
    """This is a hierarchical logistic regression, fitted by expectation-maximisation.

        P(right) = (1 - noise) * logistic(coefficients . inputs + offset)

    All folders share the coefficients. Each has its own offset, and its own noise: the share of
    the choices that are wrong however clear they look. A folder's record gives the posterior of
    that pair, and the other folders give the prior. So a small folder borrows from the rest, and
    a muddled one is blamed for its own mistakes.

    An unchecked move was either right or not noticed. The share of mistakes that the user notices,
    `attention`, is estimated along with the rest, so silence from someone who seldom looks does
    not pass for praise: P(unchecked) = p + (1 - p) (1 - attention).
    """

    attention: float
    posterior: Reals
    """For each row of the evidence, the probability that it was right, given what the user did."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        signals, weights, right = evidence.signals, evidence.weights, evidence.right
        self._usual_margin = np.average(
            np.append(_margins(signals), _PRIOR_MARGIN),
            weights=np.append(weights * right, _PRIOR_MARGIN_WEIGHT),
        )
        self._usual_agreement = (weights @ signals["agreement"] + 1) / (weights.sum() + 1)
        self._usual_similarity = evidence.usual_similarity
        self._coefficients, self.attention = _PRIOR.copy(), _NOTICED / (_NOTICED + 1)
        self._fit(_prior_of_folders(_typical_error_rate(evidence)))

    def confidence(self, signals: SignalTable, folders: Positions) -> Reals:
        """Return the probability that each first choice, numbered as in the evidence, is right."""
        signals = signals.copy()
        signals["by_name"] *= self._evidence.trusts_names[folders]
        chances = (1 - _NOISE) * self._without_noise(self._inputs(signals))
        mean: Reals = np.einsum("ij,ij->i", self._folders[folders], chances)
        return mean

    def _fit(self, prior: Reals) -> None:
        """Fit the model. The matrices here have a column for each pair of offset and noise."""
        evidence, weights = self._evidence, self._evidence.weights
        inputs, right = self._inputs(evidence.signals), evidence.right[:, None].astype(float)
        # The last row has no evidence, and stands for any folder that has not been chosen yet.
        by_folder = sparse.csr_array(
            (evidence.folder_weights, (evidence.folders, np.arange(len(weights)))),
            (len(evidence.categories) + 1, len(weights)),
        )
        shares, corrected = prior, weights @ (evidence.moved & ~evidence.right)
        for _ in range(_EM_STEPS):
            clean = self._without_noise(inputs)
            chances = (1 - _NOISE) * clean
            if_wrong = np.where(evidence.unchecked, 1 - self.attention, ~evidence.right)[:, None]
            likelihoods = right * chances + if_wrong * (1 - chances)
            self._folders = _softmax(by_folder @ np.log(likelihoods) + np.log(shares))
            shares = self._folders[:-1].sum(axis=0) + _PRIOR_FOLDERS * prior
            weighted = self._folders[evidence.folders] * chances

            self.posterior = np.minimum((right * weighted / likelihoods).sum(axis=1), 1)
            unnoticed = weights @ ((1 - self.posterior) * evidence.unchecked)
            self.attention = float((corrected + _NOTICED) / (corrected + unnoticed + _NOTICED + 1))

            # The coefficients take one step of Fisher scoring.
            slopes = ((right - if_wrong) * weighted * (1 - clean) / likelihoods).sum(axis=1)
            information = (weighted * (1 - clean) ** 2 / (1 - chances)).sum(axis=1)
            step = np.linalg.solve(
                (inputs.T * weights * information) @ inputs + np.diag(1 / _PRIOR_VARIANCE),
                inputs.T @ (weights * slopes) - (self._coefficients - _PRIOR) / _PRIOR_VARIANCE,
            )
            self._coefficients += step / max(1, np.abs(step).max())

    def _inputs(self, signals: SignalTable) -> Reals:
        """Return the inputs in units of the archive's usual values, to suit any classifier."""
        ones, usual = np.ones(len(signals)), self._usual_similarity
        return np.column_stack(
            [
                ones,
                _margins(signals) / self._usual_margin,
                np.minimum(signals["similarity"] / usual - 1, 1) if usual else 0 * ones,
                np.log1p(signals["examples"]) - 3,
                signals["agreement"] - self._usual_agreement,
                signals["marks"] - 1,
                signals["by_name"],
            ]
        )

    def _without_noise(self, inputs: Reals) -> Reals:
        logits = np.clip(inputs @ self._coefficients, -12, 12)
        chances: Reals = 1 / (1 + np.outer(np.exp(-logits), np.exp(-_OFFSET)))
        return chances


def _typical_error_rate(evidence: Evidence) -> float:
    """Return the median over the choices of their folder's error rate, which a mess hardly moves.

    Each folder's rate is shrunk towards that of the whole archive.
    """
    weights, wrong = evidence.weights, evidence.weights * ~evidence.right
    overall = float((wrong.sum() + 1) / (weights.sum() + 2))
    if not len(weights):
        return overall
    mistakes, choices = (np.bincount(evidence.folders, each) for each in (wrong, weights))
    rates = (mistakes + _PRIOR_CHOICES * overall) / (choices + _PRIOR_CHOICES)
    return float(np.median(rates[evidence.folders]))


def _prior_of_folders(error_rate: float) -> Reals:
    """Return the prior of each pair. The more mistakes an archive has, the likelier is noise."""
    noisy = min(_NOISY_FOLDERS_PER_ERROR * error_rate, 0.9)
    noises = [1 - noisy, *(noisy * share for share in _NOISE_RATES.values())]
    return np.outer(noises, list(_OFFSETS.values())).ravel()


def _margins(signals: SignalTable) -> Reals:
    margins: Reals = np.sqrt(signals["best"]) - np.sqrt(signals["second"])
    return margins


def _softmax(logs: Reals) -> Reals:
    powers = np.exp(logs - logs.max(axis=1, keepdims=True))
    shares: Reals = powers / powers.sum(axis=1, keepdims=True)
    return shares
