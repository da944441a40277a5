"""Maps and beliefs in Matplotlib."""

from __future__ import annotations

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from numpy.typing import ArrayLike

from posse._checks import numbers
from posse._native import Grid
from posse._typing import Floats, Point
from posse.beliefs import Particles

_FLOOR = np.array([1.0, 1.0, 1.0])
_FOLIAGE = np.array([0.55, 0.75, 0.55])
_WALL = np.array([0.25, 0.27, 0.3])
_WATER = np.array([0.7, 0.82, 0.92])
# A closed door, a locker or a vent.
_ENCLOSED = np.array([0.55, 0.4, 0.6])
_GUARD = "#1f5fbf"
_TARGET = "#111111"


def plot(
    grid: Grid,
    belief: Particles | ArrayLike | None = None,
    *,
    guards: Mapping[str, Point] | None = None,
    targets: Mapping[str, Point] | None = None,
    ax: Axes | None = None,
    title: str | None = None,
    most: float | None = None,
) -> Axes:
    """Draws a map, in cells with y downwards, and returns the axes.

    Args:
        grid: The map.
        belief: Particles, or a probability for each cell, to draw as a heat map.
        guards: Positions or poses, by name.
        targets: Positions by name.
        ax: Where to draw. The default is a new figure.
        title: The title of the axes.
        most: The probability of a cell that gets the darkest colour. The default is the greatest.
    """
    ax = ax or plt.subplots(layout="constrained")[1]
    extent = (0, grid.width, grid.height, 0)
    ax.imshow(_terrain(grid), extent=extent, interpolation="nearest")
    if belief is not None:
        masses = cell_masses(grid, belief)
        # The square root keeps a thin spread visible beside a peak.
        norm = PowerNorm(0.5, vmin=0, vmax=most or masses.max() or 1)
        opacity = np.clip(3 * np.asarray(norm(masses)), 0, 0.9)
        ax.imshow(masses, extent=extent, cmap="YlOrRd", norm=norm, alpha=opacity, interpolation="nearest")
    for name, (x, y, *headings) in (guards or {}).items():
        ax.plot(x, y, marker="o", markersize=5, color=_GUARD)
        for angle in np.radians(headings):
            ax.quiver(x, y, np.cos(angle), -np.sin(angle), color=_GUARD, units="inches", scale=5, width=0.02)
        _label(ax, name, (x, y), _GUARD)
    for name, (x, y) in (targets or {}).items():
        ax.plot(x, y, marker="X", markersize=9, color=_TARGET, markeredgecolor="white")
        _label(ax, name, (x, y), _TARGET)
    if title:
        ax.set_title(title, parse_math=False)
    return ax


def cell_masses(grid: Grid, belief: Particles | ArrayLike) -> Floats:
    """The probability of each cell, indexed `[y, x]`."""
    if not isinstance(belief, Particles):
        return numbers("a probability for each cell", belief, (grid.height, grid.width))
    xs, ys = np.asarray(belief.positions).T
    masses, _, _ = np.histogram2d(
        ys, xs, [np.arange(grid.height + 1), np.arange(grid.width + 1)], weights=belief.weights
    )
    return np.asarray(masses / (masses.sum() or 1))


def _label(ax: Axes, name: str, at: tuple[float, float], colour: str) -> None:
    backing = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 1}
    ax.annotate(
        name,
        at,
        (0, 7),
        textcoords="offset points",
        ha="center",
        color=colour,
        fontsize=8,
        bbox=backing,
        parse_math=False,
    )


def _terrain(grid: Grid) -> Floats:
    occlusion = grid.occlusion[..., None]
    ground = np.where(occlusion < 1, _FLOOR + occlusion * (_FOLIAGE - _FLOOR), _ENCLOSED)
    barrier = _WATER + occlusion * (_WALL - _WATER)
    return np.asarray(np.where(grid.walkable[..., None], ground * (0.75 + 0.25 * grid.light[..., None]), barrier))
