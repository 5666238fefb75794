"""Weighs the blend's parts by how well they predict each document from those before it."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sorterd.model.classifiers.blend.vectors import FieldSpace
from sorterd.model.classifiers.blend.weights import SPANS, Weights, decays, toeplitz
from sorterd.model.classifiers.blend.window import Cholesky
from sorterd.model.features.rows import Rows
from sorterd.model.matrices import Dense, Mask, inner_products, ratio, with_values
from sorterd.model.text.fields import Field
from sorterd.model.validation.chronology import Chronology

_SAMPLE = 800
_LEAST_SAMPLE = 60
_STEPS = 6
_ALONE_AT_LEAST = 0.02
_FIRST_STEP = 0.4
# The precision of the prior on each log weight: a few documents cannot move it far.
_PRIOR_PRECISION = 5.0
_COST_OF_NEIGHBOURS = 20.0
# A sample favours less of a penalty than the whole archive, with its contradictions, needs.
_LEAST_PENALTY = 0.25
_MOST_SIZE_POWER = 0.35
_DEFAULT_LOGIT_SCALE = 12.0
# The loss is -log(p + this): what no weights could get right must not steer them.
_LEAST_CHANCE = 0.02
_LEAST_TEMPLATE_SHARE, _MOST_TEMPLATE_SHARE = 0.25, 0.8
_PRIOR_ON_TEMPLATES = 0.5
_LEAST_TRUSTED = 0.03
_NEIGHBOUR_WEIGHTS = (0.0, 0.05, 0.1, 0.2, 0.4, 0.8)

# Where each parameter is in the vector of logarithms that the tuning moves.
_FIELDS = slice(len(Field))
_RECENCY = slice(len(Field), len(Field) + len(SPANS))
_PENALTY, _SIZE_POWER, _LOGIT_SCALE, _PARAMETERS = range(_RECENCY.stop, _RECENCY.stop + 4)


def tune(rows: Rows, past: Chronology, space: FieldSpace) -> Weights:
    """Return the weights after a few steps of Rprop on their logarithms, from the defaults."""
    # A label that hardly ever stands alone, such as a flag, leaves each document with one folder.
    alone = rows.labels[rows.labels.sum(axis=1) == 1].sum(axis=0)
    folders = alone > _ALONE_AT_LEAST * rows.sizes
    single_label = bool(abs(rows.sizes[folders].sum() - len(past.order)) <= 0.05 * len(past.order))
    default = Weights.default(dated=past.dated, single_label=single_label)
    if len(past.order) < _LEAST_SAMPLE:
        return default
    sample = rows.at(past.order[-_SAMPLE:])
    # A random part of a large archive understates what senders and subjects tell in the whole.
    precision = _PRIOR_PRECISION * (1 if past.dated else len(past.order) / len(sample))
    cosines = _cosines_by_field(sample, space)
    labels = sample.labels[:, sample.labels.any(axis=0) & (folders | (not single_label))]
    logs, before = np.zeros((2, _PARAMETERS))
    steps = np.full(_PARAMETERS, _FIRST_STEP)
    for _ in range(_STEPS):
        gradient = _gradient(default, logs, cosines, labels) + precision * logs
        gradient[Field.BODY] = 0  # The others are measured against it.
        steps[gradient * before < 0] /= 2
        logs -= steps * np.sign(gradient)
        before = gradient
    return _scaled(default, logs)


def weigh_neighbours(linear: Dense, neighbours: Dense, labels: Mask) -> float:
    """Return the weight at which out-of-fold kNN ranks add most to the linear scores."""
    losses = [
        _least_loss(linear + weight * neighbours, labels) + _COST_OF_NEIGHBOURS * weight
        for weight in _NEIGHBOUR_WEIGHTS
    ]
    return _NEIGHBOUR_WEIGHTS[int(np.argmin(losses))]


def weigh_templates(others: Dense, templates: Dense, trust: Dense, labels: Mask) -> float:
    """Return the share of the templates that has the least squared error, out of fold.

    They cost time at each ranking, so an archive where they would do little goes without.
    """
    change = trust * (templates - others)
    gain = np.vdot(change, labels - others) + _PRIOR_ON_TEMPLATES * _MOST_TEMPLATE_SHARE
    share = min(gain / (np.vdot(change, change) + _PRIOR_ON_TEMPLATES), _MOST_TEMPLATE_SHARE)
    trusted = (trust.sum() + 1) / (len(labels) + 1)
    return float(share) if share > _LEAST_TEMPLATE_SHARE and trusted > _LEAST_TRUSTED else 0.0


def _least_loss(scores: Dense, labels: Mask) -> float:
    scales = _DEFAULT_LOGIT_SCALE * 1.5 ** np.arange(-2, 3)
    return min(_loss(scale * scores, labels) for scale in scales)


def _scaled(default: Weights, logs: NDArray[np.float64]) -> Weights:
    factors = np.exp(logs)
    return replace(
        default,
        fields=default.fields * factors[_FIELDS],
        recency=default.recency * factors[_RECENCY],
        penalty=max(float(default.penalty * factors[_PENALTY]), _LEAST_PENALTY),
        size_power=min(float(default.size_power * factors[_SIZE_POWER]), _MOST_SIZE_POWER),
    )


def _cosines_by_field(sample: Rows, space: FieldSpace) -> dict[Field, Dense]:
    vectors = space.vectors(sample, np.ones(len(Field)))
    fields = space.term_and_field(vectors.indices)[1]
    cosines = {}
    for field in map(Field, np.unique(fields).tolist()):
        own = with_values(vectors, vectors.data * (fields == field)).copy()
        own.eliminate_zeros()
        cosines[field] = inner_products(own, own)
    return cosines


def _gradient(
    default: Weights, logs: NDArray[np.float64], cosines: dict[Field, Dense], labels: Mask
) -> NDArray[np.float64]:
    """Return the gradient of the softmax loss of predicting each row from those before it.

    With K = M D M' and M unit lower triangular, those predictions' errors are E = M^-1 Y. If G is
    the loss's gradient in the predictions, its gradient in K is M'^-1 below(G E' D^-1) M^-1.
    """
    weights, logit_scale = _scaled(default, logs), _DEFAULT_LOGIT_SCALE * np.exp(logs[_LOGIT_SCALE])
    products = np.zeros((len(labels), len(labels)), np.float32)
    for field, cosine in cosines.items():
        products += np.float32(weights.fields[field]) * cosine
    cholesky = Cholesky(products, weights)
    roots = cholesky.lower.diagonal()[:, None]
    whiten = cholesky.inverse_of_lower() * roots
    errors = whiten @ labels.astype(np.float32)
    sizes = np.cumsum(labels, axis=0, dtype=np.int64) - labels.astype(np.int64)
    scale = weights.size_correction(sizes) * np.float32(logit_scale)
    logits = scale * (labels - errors)

    chances = _softmax(np.where(sizes > 0, logits, -100))
    truth = chances * (labels & (sizes > 0))
    right = truth.sum(axis=1, keepdims=True)
    in_logits = (chances - ratio(truth, right)) * right / (right + _LEAST_CHANCE)
    in_kernel = whiten.T @ np.tril((in_logits * scale) @ (errors / roots**2).T, -1) @ whiten

    in_products = in_kernel * toeplitz(weights.time_kernel(len(labels)))
    fields = np.zeros(len(Field))
    for field, cosine in cosines.items():
        fields[field] = weights.fields[field] * np.vdot(in_products, cosine)
    in_time_kernel, in_penalty = in_kernel * products, float(np.trace(in_kernel))
    by_span = [
        (in_time_kernel * toeplitz(each)).sum() for each in decays(len(labels)).astype(np.float32)
    ]
    recency = weights.recency * (np.array(by_span) + weights.penalty * in_penalty)
    in_scale = in_logits * logits
    size_power = -weights.size_power * (in_scale * _centred_logs(sizes, weights)).sum()
    return np.array(
        [*fields, *recency, weights.recent_penalty * in_penalty, size_power, in_scale.sum()]
    )


def _centred_logs(sizes: NDArray[np.int64], weights: Weights) -> NDArray[np.float64]:
    """Return -d log(size correction) / d power."""
    logs, shares = np.log(sizes + 1.0), sizes * (sizes + 1.0) ** -weights.size_power
    centre = (shares * logs).sum(axis=1, keepdims=True) / (shares.sum(axis=1, keepdims=True) + 1)
    centred: NDArray[np.float64] = logs - centre
    return centred


def _loss(logits: Dense, labels: Mask) -> float:
    return float(-np.log((_softmax(logits) * labels).sum(axis=1) + _LEAST_CHANCE).sum())


def _softmax(logits: Dense) -> Dense:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    chances: Dense = powers / powers.sum(axis=1, keepdims=True)
    return chances
