"""A student's belief beside the exact one."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np

from posse._typing import Floats, Point
from posse.beliefs import Particles
from posse.exact import ExactFilter
from posse.lab.gallery import GRID
from posse.observations import Pose
from posse.plotting import cell_masses, plot


def error(positions: Floats, weights: Floats, exact: ExactFilter) -> float:
    """The total-variation distance over blocks of 2 by 2 cells: 0 for equal beliefs, and 1 for disjoint ones."""
    difference = cell_masses(GRID, Particles(positions, weights)) - exact.probabilities
    by_block = difference.reshape(GRID.height // 2, 2, GRID.width // 2, 2).sum(axis=(1, 3))
    return float(np.abs(by_block).sum() / 2)


def compare(
    positions: Floats,
    weights: Floats,
    exact: ExactFilter,
    *,
    guards: Mapping[str, Pose] | None = None,
    truth: Point | None = None,
    title: str = "Yours",
) -> None:
    """Draws the particles and the exact filter side by side, on one scale of colour."""
    masses = cell_masses(GRID, Particles(positions, weights))
    most = max(masses.max(), exact.probabilities.max())
    # The range finder sees all round, so a heading would mislead.
    places = {name: pose.position for name, pose in (guards or {}).items()}
    targets = {} if truth is None else {"intruder": truth}
    _, axes = plt.subplots(1, 2, figsize=(11, 3.7), layout="constrained")
    titles = [f"{title}: {len(weights)} particles, error {error(positions, weights, exact):.2f}", "Exact"]
    for ax, belief, heading in zip(axes, [masses, exact.probabilities], titles, strict=True):
        plot(GRID, belief, guards=places, targets=targets, ax=ax, title=heading, most=most)
