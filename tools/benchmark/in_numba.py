"""Both kinds of work in numba: fused loops over float32 columns, no allocation, and NumPy's fast generator."""

import math
import time

import numpy as np
from numba import njit
from numpy.random import Generator
from numpy.typing import NDArray

from work import BEACON, DETECTION, PRIOR_MEAN, PRIOR_SIGMA, RANGE_SIGMA, WALK_SIGMA, Floats, Outcome

Columns = NDArray[np.float32]
Marks = NDArray[np.uint32]
F = np.float32


@njit(fastmath=True)
def resample(cloud: Columns, weights: Columns, total: float, draw: float, marks: Marks, out: Columns) -> None:
    """Branch-free systematic resampling: each particle marks the slot after its own, and a prefix maximum fills in."""
    count = weights.size
    scale, running = count / total, 0.0
    marks[:] = 0
    for index in range(count - 1):
        running += weights[index]
        marks[np.uint32(min(int(running * scale + 1 - draw), count))] = index + 1
    source = marks[0]
    for slot in range(count):
        source = max(source, marks[slot])
        out[0, slot], out[1, slot] = cloud[0, source], cloud[1, source]


@njit(fastmath=True)
def track(cloud: Columns, readings: Columns, generator: Generator) -> Columns:
    spare, weights = np.empty_like(cloud), np.empty(cloud.shape[1], F)
    marks = np.empty(weights.size + 1, np.uint32)
    for reading in readings:
        total = 0.0
        for index in range(weights.size):
            cloud[0, index] += F(WALK_SIGMA) * generator.standard_normal(dtype=F)
            cloud[1, index] += F(WALK_SIGMA) * generator.standard_normal(dtype=F)
        for index in range(weights.size):
            dx, dy = cloud[0, index] - F(BEACON), cloud[1, index] - F(BEACON)
            error = math.sqrt(dx * dx + dy * dy) - reading
            weights[index] = math.exp(F(-0.5 / RANGE_SIGMA**2) * error * error)
            total += weights[index]
        resample(cloud, weights, total, generator.random(), marks, spare)
        cloud, spare = spare, cloud
    return cloud


@njit(fastmath=True, inline="always")
def visibility(transparency: Columns, x: int, y: int, end_x: int, end_y: int) -> float:
    """The product of transparencies along Bresenham's line, which stops at the first wall or blocked corner."""
    run, rise = abs(end_x - x), abs(end_y - y)
    step_x, step_y = 1 if end_x > x else -1, 1 if end_y > y else -1
    error, seen = run - rise, F(1.0)
    for _ in range(max(run, rise)):
        doubled, last_x, last_y = 2 * error, x, y
        if doubled >= -rise:
            error, x = error - rise, x + step_x
        if doubled <= run:
            error, y = error + run, y + step_y
        seen *= transparency[y, x]
        if seen == 0 or (transparency[last_y, x] == 0 and transparency[y, last_x] == 0):
            return 0.0
    return float(seen)


@njit(fastmath=True, inline="always")
def is_clear(walkable: NDArray[np.bool_], x: float, y: float, to_x: float, to_y: float) -> bool:
    """Whether the segment touches only floor. Most moves are settled by their last cell alone."""
    height, width = walkable.shape
    if not (0 <= to_x < width and 0 <= to_y < height):
        return False
    column, row, end_x, end_y = int(x), int(y), int(to_x), int(to_y)
    if not walkable[end_y, end_x]:
        return False
    step_x, step_y = 1 if end_x > column else -1, 1 if end_y > row else -1
    for _ in range(abs(end_x - column) + abs(end_y - row) - 1):
        across = abs(column + (step_x > 0) - x) * abs(to_y - y)
        down = abs(row + (step_y > 0) - y) * abs(to_x - x)
        if row == end_y or (column != end_x and across < down):
            column += step_x
        else:
            row += step_y
        if not walkable[row, column]:
            return False
    return True


@njit(fastmath=True)
def patrol(
    cloud: Columns, walkable: NDArray[np.bool_], transparency: Columns, poses: Floats, generator: Generator
) -> Columns:
    spare, weights = np.empty_like(cloud), np.empty(cloud.shape[1], F)
    marks = np.empty(weights.size + 1, np.uint32)
    for tick in range(len(poses)):
        eye_x, eye_y, heading = F(poses[tick, 0]), F(poses[tick, 1]), math.radians(poses[tick, 2])
        ahead_x, ahead_y, total = F(math.cos(heading)), F(math.sin(heading)), 0.0
        for index in range(weights.size):
            x, y = cloud[0, index], cloud[1, index]
            to_x = x + F(WALK_SIGMA) * generator.standard_normal(dtype=F)
            to_y = y + F(WALK_SIGMA) * generator.standard_normal(dtype=F)
            if is_clear(walkable, x, y, to_x, to_y):
                cloud[0, index], cloud[1, index] = to_x, to_y
        for index in range(weights.size):
            x, y = cloud[0, index], cloud[1, index]
            dx, dy = x - eye_x, y - eye_y
            ahead, weight = dx * ahead_x + dy * ahead_y, 1.0
            if ahead >= 0 and 2 * ahead * ahead >= dx * dx + dy * dy:
                weight -= DETECTION * visibility(transparency, int(eye_x), int(eye_y), int(x), int(y))
            weights[index] = weight
            total += weight
        resample(cloud, weights, total, generator.random(), marks, spare)
        cloud, spare = spare, cloud
    return cloud


def outcome(seconds: float, steps: int, cloud: Columns) -> Outcome:
    return Outcome(seconds * 1e9 / steps / cloud.shape[1], cloud[0].astype(float), cloud[1].astype(float))


def run_range(count: int, readings: Floats, runs: int, seed: int) -> Outcome:
    generator = np.random.Generator(np.random.SFC64(seed))
    prior = generator.normal(PRIOR_MEAN, PRIOR_SIGMA, (2, count)).astype(F)
    cloud = track(prior.copy(), readings[:1].astype(F), generator)
    start = time.process_time()
    for _ in range(runs):
        cloud = track(prior.copy(), readings.astype(F), generator)
    return outcome(time.process_time() - start, runs * len(readings), cloud)


def run_sight(count: int, rows: list[str], poses: Floats, seed: int) -> Outcome:
    """`rows` is a text map. The particles start uniform and in map order, which is best for the cache."""
    symbols = np.array([list(row) for row in rows])
    walkable = ~np.isin(symbols, ["#", "~"])
    transparency = (symbols != "#").astype(F)
    for tenths in range(1, 10):
        transparency[symbols == str(tenths)] = 1 - tenths / 10
    generator, floor = np.random.Generator(np.random.SFC64(seed)), np.argwhere(walkable)
    cells = floor[((np.arange(count) + generator.random(count)) * len(floor) / count).astype(int)]
    prior = np.ascontiguousarray((cells[:, ::-1] + generator.uniform(0.001, 0.999, (count, 2))).T, dtype=F)
    patrol(prior.copy(), walkable, transparency, poses[:1], generator)
    start = time.process_time()
    cloud = patrol(prior, walkable, transparency, poses, generator)
    return outcome(time.process_time() - start, len(poses), cloud)
