"""The exact filter, on its own."""

from __future__ import annotations

import json

import numpy as np
from numpy.typing import ArrayLike

from posse import _native
from posse._checks import numbers, scaled_scores
from posse._native import Grid, InputError
from posse._typing import Floats
from posse.methods import Sensor
from posse.observations import Pose


class ExactFilter:
    """Bayes' rule with a probability for every cell, and no sampling. It starts from a uniform belief.

    Args:
        grid: The map.
        motion: A built-in motion model, such as `step` or `walk`.
        parameters: That model's parameters, such as `sigma`.
    """

    def __init__(self, grid: Grid, motion: str = "walk", **parameters: float) -> None:
        if not isinstance(motion, str):
            raise InputError(f"only a built-in motion model has an exact filter, so give its name, not {motion!r}")
        self.grid = grid
        self._engine = _native.ExactFilter(grid, json.dumps({"kind": motion, **parameters}, default=float))
        self.positions: Floats = self._engine.positions()
        """The middle of each walkable cell."""

    def predict(self) -> None:
        """Moves the belief on by one tick."""
        self._engine.predict()

    def update(self, sensor: Sensor, pose: Pose, reading: ArrayLike | None) -> None:
        """Applies one reading, or with `None` the fact that the sensor detected nothing."""
        values = None if reading is None else numbers("a reading", reading).ravel()
        self.weigh(sensor.likelihood(self.grid, Pose(*pose), values, self.positions.copy()))

    def weigh(self, likelihoods: ArrayLike) -> None:
        """Multiplies in one likelihood for each of `positions`. If none is left, the belief starts again from them."""
        self._engine.reweigh(scaled_scores("the likelihoods", likelihoods, len(self.positions)))

    @property
    def probabilities(self) -> Floats:
        """The probability of each cell, indexed `[y, x]`."""
        masses = np.zeros((self.grid.height, self.grid.width))
        columns, rows = self.positions.astype(np.intp).T
        masses[rows, columns] = self._engine.weights()
        return masses
