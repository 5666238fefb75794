"""The cut is the confidence that a move needs if the misfile budget is to hold.

A move's *risk* is 1 - confidence. The limit on it starts from the budget and the evidence, and a
running balance of real misfiles against the budget then steers it.
"""

import math

import numpy as np

from sorterd.model.gate.calibration import Calibration
from sorterd.model.gate.evidence import Evidence, Reals
from sorterd.model.matrices import Mask

# These limits on the risk of one move are multiples of the budget. Most moves are well under the
# limit, so at the usual one their mean risk is about the budget.
_STRICTEST, _USUAL, _CLEAR_MATCH, _RISKIEST = 0.5, 2, 5, 8
# A limit at which the evidence would have spent only this share of the budget is safe as it is.
_AMPLY_WITHIN = 0.5
# The calibration counts for this many mistakes against those that were really made.
_PRIOR_MISTAKES = 3
# Evidence is little below this many choices, of which a mistake counts for several.
_FEW_TO_SET_A_CUT = 150
_MISTAKE_WORTH = 6
# A young archive has seen little drift and few new topics, and a shuffle shows none. So a share of
# the budget is kept back until there are some hundreds of choices that were made in time order.
_YOUNG_RESERVE = 0.5
_GROWN_UP = 400
_SHUFFLED_WORTH = 0.25
# The limit is halved at this many misfiles over the budget, and doubled at that many under it.
_DEBT_TO_HALVE = 4.5
_SAVINGS_TO_DOUBLE = 10
_BALANCE_MEMORY = 2000
# Moves that are made at once may expect this many misfiles over the budget, so a few are all free.
_SPARE_MISFILES = 1


def clear_match(budget: float) -> float:
    """Return the confidence that a move needs while there is too little evidence to set a cut."""
    return _confidence_at(_CLEAR_MATCH * budget, budget)


def affordable_cut(
    evidence: Evidence, calibration: Calibration, confidences: Reals, eligible: Mask, budget: float
) -> float:
    """Return the confidence that a move needs now. `confidences` are those of the evidence.

    The limit that fits the evidence rests on a handful of mistakes. Alone it would swing, and be
    widest just after a run of luck, so it is averaged with the usual limit.
    """
    experience = len(confidences) - (1 - _SHUFFLED_WORTH) * evidence.shuffled
    allowance = budget * (1 - _YOUNG_RESERVE / (1 + (experience / _GROWN_UP) ** 2))
    risks, rates = _misfile_rates(evidence, calibration, confidences, eligible)
    fitting = max(_widest_limit(risks, rates <= allowance, budget), allowance)
    ample = _widest_limit(risks, rates <= _AMPLY_WITHIN * allowance, budget)
    limit = _lenient(
        max(math.sqrt(fitting * _USUAL * allowance), ample), evidence, eligible, budget
    )
    limit *= _steering(_balance(evidence, calibration, budget))
    return _confidence_at(min(max(limit, _STRICTEST * budget), _RISKIEST * budget), budget)


def affordable_mean(evidence: Evidence, eligible: Mask, budget: float) -> float:
    """Return the mean risk that many moves may have, if they are made at once."""
    return _lenient(budget, evidence, eligible, budget)


def over_budget(confidences: Reals, mean_risk: float) -> Mask:
    """Mark the least sure of these moves, until the rest together have no more than the mean risk.

    The cut counts on the usual mix of easy and hard arrivals. A backlog, or what is left of a pile,
    may be mostly near the cut, and is all moved before the user can correct any of it.
    """
    order = np.argsort(-confidences, kind="stable")
    held = np.zeros(len(order), np.bool_)
    held[order] = np.cumsum(1 - confidences[order] - mean_risk) > _SPARE_MISFILES
    return held


def _lenient(risk: float, evidence: Evidence, eligible: Mask, budget: float) -> float:
    """Draw a risk towards that of a clear match, as far as there is too little evidence to tell."""
    amount = len(eligible) + _MISTAKE_WORTH * int((eligible & ~evidence.right).sum())
    return risk + (1 - clear_match(budget) - risk) / (1 + (amount / _FEW_TO_SET_A_CUT) ** 4)


def _confidence_at(risk: float, budget: float) -> float:
    return float(max(1 - risk, min(0.5, 1 - budget)))


def _misfile_rates(
    evidence: Evidence, calibration: Calibration, confidences: Reals, eligible: Mask
) -> tuple[Reals, Reals]:
    """Return the eligible evidence's risks in rising order, and the misfile rate up to each.

    A rate is what the calibration expects, scaled by the ratio of observed to expected mistakes.
    """
    order = np.flatnonzero(eligible)
    order = order[np.argsort(-confidences[order], kind="stable")]
    weights, risks = evidence.weights[order], 1 - confidences[order]
    expected = np.cumsum(weights * risks)
    observed = np.cumsum(weights * (1 - calibration.posterior[order]))
    mistakes = expected * (observed + _PRIOR_MISTAKES) / (expected + _PRIOR_MISTAKES)
    last_of_equals = np.searchsorted(risks, risks, side="right") - 1
    return risks, (mistakes / np.cumsum(weights))[last_of_equals]


def _widest_limit(risks: Reals, affordable: Mask, budget: float) -> float:
    """Return the midpoint of the highest affordable risk and the next, or 0 if there is none."""
    if not affordable.any():
        return 0.0
    highest = risks[affordable][-1]
    return float(highest + risks[risks > highest].min(initial=_RISKIEST * budget)) / 2


def _balance(evidence: Evidence, calibration: Calibration, budget: float) -> float:
    """Return how many more misfiles the budget allowed the recent moves than they made.

    Savings count only as far as the user notices mistakes.
    """
    made = evidence.moved * np.exp(-evidence.ages / _BALANCE_MEMORY)
    balance = float(made @ (budget - (1 - calibration.posterior)))
    return min(balance, calibration.attention * balance)


def _steering(balance: float) -> float:
    """Return the factor on the limit. One misfile too many is chance, and several are a warning."""
    if balance >= 0:
        return min(1 + balance / _SAVINGS_TO_DOUBLE, 2)
    return 1 / (1 + (balance / _DEBT_TO_HALVE) ** 2)
