"""The lab's map, its two guards and their sensor, and the walk of its intruder."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from posse._native import Grid
from posse._typing import Floats, Point
from posse.exact import ExactFilter
from posse.methods import Sensor
from posse.observations import Pose

GRID = Grid(
    """
    ##############################
    #.........#..................#
    #.........#..................#
    #.........#..................#
    #.........#......##..........#
    #................##..........#
    #............................#
    #............................#
    #.........#..................#
    #.........#..................#
    #####..####..................#
    #.........#..........#####...#
    #.........#..........#.......#
    #....................#.......#
    #....................#.......#
    #.........#..........#.......#
    #.........#..........#.......#
    ##############################
    """
)
ADA = Pose(13.5, 2.5, 45)
BOB = Pose(14.5, 14.5, 315)
SIGMA = 0.5
"""The standard deviation of the intruder's move along each axis, in cells a tick."""
NOISE = 1.0
"""The standard deviation of a measured range, in cells."""
DETECTION = 0.8
"""The probability of measuring the range to an intruder who is in sight."""
RANGE_FINDER = Sensor.builtin("range", noise=NOISE, detection=DETECTION)


class Moment(NamedTuple):
    """Where the intruder is in one tick, and the range that Ada measures, if any."""

    truth: Floats
    reading: float | None


def scatter(count: int, rng: np.random.Generator) -> Floats:
    """Positions that are uniform over the floor."""
    rows, columns = np.nonzero(GRID.walkable)
    chosen = rng.integers(len(rows), size=count)
    return np.column_stack([columns[chosen], rows[chosen]]) + rng.uniform(0.01, 0.99, (count, 2))


def exact_filter(start: Point | None = None) -> ExactFilter:
    """An exact filter that knows nothing, or that knows the intruder's cell."""
    exact = ExactFilter(GRID, "walk", sigma=SIGMA)
    if start is not None:
        exact.weigh((np.floor(exact.positions) == np.floor(start)).all(axis=1))
    return exact


def story(ticks: int, seed: int = 1) -> Iterator[Moment]:
    """The intruder's walk from behind the pillar, with Ada's readings."""
    rng = np.random.default_rng(seed)
    sensor = Sensor.builtin("range", noise=NOISE, detection=DETECTION)
    sensor.rng = rng
    truth = np.array([21.5, 7.5])
    for _ in range(ticks):
        ahead = truth + rng.normal(0, SIGMA, 2)
        truth = ahead if GRID.can_move(truth, ahead) else truth
        reading = sensor.read(GRID, ADA, truth)
        yield Moment(truth, float(reading[0]) if isinstance(reading, np.ndarray) else None)
