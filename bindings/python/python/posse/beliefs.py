"""Weighted particles, and a guard's belief."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from posse._checks import whole_number
from posse._native import Grid
from posse._typing import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Particles:
    """Weighted samples of a target's position.

    Attributes:
        positions: One row of x and y for each particle, in cells.
        weights: One weight for each particle. Those that Posse gives sum to 1.
    """

    positions: Floats
    weights: Floats

    def __len__(self) -> int:
        return len(self.weights)

    def __repr__(self) -> str:
        return f"<{len(self)} particles>"

    @property
    def mean(self) -> Floats:
        """The weighted mean position. Between two modes it lies where the target is unlikely to be."""
        return np.asarray(np.average(self.positions, axis=0, weights=self.weights))

    @property
    def covariance(self) -> Floats:
        """The weighted covariance of x and y."""
        return np.cov(self.positions, rowvar=False, aweights=self.weights, bias=True)


@dataclass(frozen=True, eq=False, repr=False)
class Belief(Particles):
    """A copy of what one guard believes about one target.

    Attributes:
        grid: The map as the guard takes it to be.
        peak: The position at which the belief is densest.
        peak_mass: The share of the belief within `belief.peak_radius` of the peak.
    """

    grid: Grid
    guard: str
    tick: int
    peak: Floats
    peak_mass: float

    def __repr__(self) -> str:
        x, y = self.peak
        where = f"{self.peak_mass:.0%} near ({x:.1f}, {y:.1f})"
        return f"<Belief of {self.guard} at tick {self.tick}: {len(self)} particles, {where}>"

    def blocks(self, side: int = 1) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The row and the column of each particle in `histogram(side)`, for use as an index."""
        cells = self.positions.astype(np.intp) // whole_number("side", side, 1, 2**31)
        return cells[:, 1], cells[:, 0]

    def histogram(self, side: int = 1) -> Floats:
        """The share of the belief in each square of `side` cells, indexed `[row, column]`."""
        rows, columns = self.blocks(side)
        height, width = -(-self.grid.height // side), -(-self.grid.width // side)
        masses = np.bincount(rows * width + columns, self.weights, minlength=height * width)
        return masses.astype(np.float64, copy=False).reshape(height, width)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draws the belief on its map, with Matplotlib."""
        from posse.plotting import plot

        return plot(self.grid, self, ax=ax, title=f"{self.guard}, tick {self.tick}")
