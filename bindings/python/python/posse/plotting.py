"""Maps and beliefs in Matplotlib."""

from collections.abc import Iterable, Mapping

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from numpy.typing import ArrayLike

from posse._checks import numbers
from posse._native import Grid
from posse._typing import Floats, Point
from posse.beliefs import Particles
from posse.observations import Pose

_FLOOR = np.array([1.0, 1.0, 1.0])
_FOLIAGE = np.array([0.55, 0.75, 0.55])
_WALL = np.array([0.25, 0.27, 0.3])
_WATER = np.array([0.7, 0.82, 0.92])
_GUARD = "#1f5fbf"
_TARGET = "#111111"


def plot(
    grid: Grid,
    belief: Particles | ArrayLike | None = None,
    *,
    guards: Mapping[str, Pose] | None = None,
    targets: Iterable[Point] = (),
    ax: Axes | None = None,
    title: str | None = None,
    most: float | None = None,
) -> Axes:
    """Draws a map, in cells with y downwards, and returns the axes.

    Args:
        grid: The map.
        belief: Particles, or a probability for each cell, to draw as a heat map.
        guards: Poses by name.
        targets: Positions.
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
    for name, pose in (guards or {}).items():
        ax.plot(pose.x, pose.y, marker="o", markersize=5, color=_GUARD)
        heading = np.radians(pose.heading)
        ax.quiver(pose.x, pose.y, np.cos(heading), -np.sin(heading), color=_GUARD, units="inches", scale=5, width=0.02)
        backing = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 1}
        offset = {"xytext": (0, 7), "textcoords": "offset points", "ha": "center"}
        ax.annotate(name, pose[:2], color=_GUARD, fontsize=8, bbox=backing, parse_math=False, **offset)  # type: ignore[arg-type]
    for x, y in targets:
        ax.plot(x, y, marker="X", markersize=9, color=_TARGET, markeredgecolor="white")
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


def _terrain(grid: Grid) -> Floats:
    occlusion = grid.occlusion[..., None]
    ground = _FLOOR + occlusion * (_FOLIAGE - _FLOOR)
    barrier = _WATER + occlusion * (_WALL - _WATER)
    return np.asarray(np.where(grid.walkable[..., None], ground * (0.75 + 0.25 * grid.light[..., None]), barrier))
