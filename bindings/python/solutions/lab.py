"""The solutions of the lab, for teachers. The wheel does not have them."""

import numpy as np
from numpy.typing import NDArray

import posse

Floats = NDArray[np.float64]


def predict(grid: posse.Grid, positions: Floats, sigma: float, rng: np.random.Generator) -> Floats:
    ahead = positions + rng.normal(0, sigma, positions.shape)
    return np.where(grid.can_move(positions, ahead)[:, None], ahead, positions)


def likelihood(
    grid: posse.Grid, eye: Floats, reading: float | None, positions: Floats, noise: float, detection: float
) -> Floats:
    detected = detection * grid.visibility(eye, positions)
    if reading is None:
        return 1 - detected
    distances: Floats = np.linalg.norm(positions - eye, axis=1)
    return detected * np.exp(-((reading - distances) ** 2) / (2 * noise**2))


def weigh(weights: Floats, likelihoods: Floats) -> Floats:
    product = weights * likelihoods
    total = float(product.sum())
    return product / total if total > 0 else weights


def resample(positions: Floats, weights: Floats, rng: np.random.Generator) -> Floats:
    edges = np.cumsum(weights)
    pointers = (rng.uniform() + np.arange(len(weights))) / len(weights) * edges[-1]
    return positions.take(np.searchsorted(edges, pointers, side="right"), axis=0)


def fuse(own: Floats, theirs: Floats, common: Floats) -> Floats:
    news = np.divide(theirs, common, out=np.zeros_like(common), where=common > 0)
    return weigh(own, news)
