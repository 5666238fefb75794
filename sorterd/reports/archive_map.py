"""A flat picture of the LSI, by t-SNE (van der Maaten and Hinton, 2008).

The first two dimensions alone pile all but two or three folders on one spot. scikit-learn's t-SNE
is made for more points than a picture needs, and the service does not import that library.
"""

from typing import Any

import numpy as np

from sorterd.model.matrices import Dense
from sorterd.reports.archive import Archive

_FEWEST, _MOST = 5, 700
_PERPLEXITY = 25
_STEPS = 300
_EXAGGERATED_STEPS = 100


def map_of(archive: Archive) -> dict[str, Any] | None:
    """Points are [x, y, place in `categories`], with x and y from 0 to 1."""
    total = len(archive.items)
    if total < _FEWEST:
        return None
    rows = np.sort(np.random.default_rng(0).permutation(total)[:_MOST])
    places = _flattened(archive.directions[rows])
    places = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
    points = zip(places.tolist(), archive.folders[rows].tolist(), strict=True)
    return {
        "documents": total,
        "categories": archive.categories,
        "points": [[round(x, 3), round(y, 3), folder] for (x, y), folder in points],
    }


def _flattened(directions: Dense) -> Dense:
    """Gradient descent on KL(P || Q), with q_ij proportional to 1 / (1 + |y_i - y_j|^2)."""
    size, wanted = len(directions), _affinities(directions)
    places = np.random.default_rng(0).standard_normal((size, 2), np.float32) * 1e-2
    speed = np.zeros_like(places)
    for step in range(_STEPS):
        x, y = places.T
        kernel = 1 / (1 + np.square(x[:, None] - x) + np.square(y[:, None] - y))
        np.fill_diagonal(kernel, 0)
        pull = 8 if step < _EXAGGERATED_STEPS else 1
        forces = (pull * wanted - kernel / kernel.sum()) * kernel
        gradient = forces.sum(axis=1)[:, None] * places - forces @ places
        speed = 0.8 * speed - size / pull * gradient
        places = places + speed
    return places


def _affinities(directions: Dense) -> Dense:
    """P, with each document's Gaussian as wide as gives the perplexity, found by bisection."""
    size = len(directions)
    distances = 2 - 2 * directions @ directions.T
    np.fill_diagonal(distances, 1e3)
    distances -= distances.min(axis=1, keepdims=True)
    entropy = np.log(min(_PERPLEXITY, size / 4))
    log_sharpness = np.full((size, 1), 4, np.float32)
    for halving in range(12):
        near = np.exp(-np.exp(log_sharpness) * distances)
        near /= near.sum(axis=1, keepdims=True)
        too_wide = -(near * np.log(near + 1e-20)).sum(axis=1, keepdims=True) > entropy
        log_sharpness += np.where(too_wide, 3, -3).astype(np.float32) / 2**halving
    # Never 0: products of denormal numbers are a hundred times slower.
    joint: Dense = np.maximum((near + near.T) / (2 * size), 1e-12)
    return joint
