"""The map: where bodies can go, what can be seen, and the shortest way."""

import heapq
import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from posse.v1.world_pb2 import ChangedCell, Grid

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.int64]
Place = tuple[float, float]
Cell = tuple[int, int]

BARS_BODIES = 0x80
WALL = BARS_BODIES | 100


class Terrain:
    def __init__(self, grid: Grid) -> None:
        self.width, self.height = grid.width, grid.height
        self._briefed = np.frombuffer(grid.cells, np.uint8).reshape(grid.height, grid.width)
        self._cells = self._briefed
        self._left_out = _left_out(self._briefed < BARS_BODIES, [(int(p.x), int(p.y)) for p in grid.play_area])
        self._changes: set[tuple[int, int, int]] = set()
        self.revision = 0

    def change(self, cells: Iterable[ChangedCell]) -> None:
        """Takes every difference from the briefing, so a cell that is no longer listed has changed back."""
        changes = {(cell.x, cell.y, cell.terrain) for cell in cells}
        if changes != self._changes:
            self._changes, self._cells = changes, self._briefed.copy()
            for x, y, terrain in changes:
                self._cells[y, x] = terrain
            self.revision += 1

    def floor(self) -> Ints:
        """The x and y of each cell where a target can be."""
        return np.argwhere((self._cells < BARS_BODIES) & ~self._left_out)[:, ::-1]

    def in_play(self, points: Floats) -> NDArray[np.bool_]:
        """Whether a target can be at each point."""
        x, y = np.moveaxis(points.astype(int), -1, 0)
        left_out = self._left_out[y.clip(0, self.height - 1), x.clip(0, self.width - 1)]
        return np.asarray(self.walkable(points) & ~left_out)

    def around(self, place: Place, radius: float) -> Ints:
        """The walkable cells of a square about `place`."""
        left, top = (max(0, int(v - radius)) for v in place)
        right, bottom = (max(0, int(v + radius) + 1) for v in place)
        rows, columns = np.nonzero(self._cells[top:bottom, left:right] < BARS_BODIES)
        return np.column_stack([columns + left, rows + top])

    def walkable(self, points: Floats) -> NDArray[np.bool_]:
        return self._at(points) < BARS_BODIES

    def passable(self, starts: Floats, ends: Floats) -> NDArray[np.bool_]:
        """Whether each straight step stays on the floor."""
        return np.asarray(self.walkable(_lines(starts, ends)).all(axis=0))

    def transparency(self, eye: Place, points: Floats) -> Floats:
        """The product of 1 - occlusion over the cells on the line to each point, without the eye's own."""
        cells = np.floor(_lines(np.array(eye), points))
        entered = (cells[1:] != cells[:-1]).any(axis=-1)
        clear = 1 - (self._at(cells[1:]) & 0x7F) / 100
        return np.asarray(np.where(entered, clear, 1).prod(axis=0))

    def path(self, start: Place, goal: Place) -> list[Place] | None:
        """A* from `start`: the middle of each cell on the way and then `goal`, or None if there is no way."""
        first, last = cell_of(start), cell_of(goal)
        if not self._open(*last):
            return None
        cost, parent = {first: 0.0}, {first: first}
        frontier = [(0.0, first)]
        while frontier:
            _, cell = heapq.heappop(frontier)
            if cell == last:
                way = [goal]
                while (cell := parent[cell]) != first:
                    way.append((cell[0] + 0.5, cell[1] + 0.5))
                return way[::-1]
            for neighbour in self._neighbours(*cell):
                length = cost[cell] + math.dist(cell, neighbour)
                if length < cost.get(neighbour, math.inf) - 1e-9:
                    cost[neighbour], parent[neighbour] = length, cell
                    heapq.heappush(frontier, (length + math.dist(neighbour, last), neighbour))
        return None

    def _neighbours(self, x: int, y: int) -> Iterator[Cell]:
        for dx, dy in ((1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)):
            # The world lets nobody cut a corner.
            if self._open(x + dx, y + dy) and self._open(x + dx, y) and self._open(x, y + dy):
                yield x + dx, y + dy

    def _open(self, x: int, y: int) -> bool:
        return 0 <= x < self.width and 0 <= y < self.height and self._cells.item(y, x) < BARS_BODIES

    def _at(self, points: Floats) -> NDArray[np.uint8]:
        x, y = np.moveaxis(np.floor(points).astype(int), -1, 0)
        inside = (x >= 0) & (x < self.width) & (y >= 0) & (y < self.height)
        return np.where(inside, self._cells[y % self.height, x % self.width], np.uint8(WALL))


def cell_of(place: Place) -> Cell:
    return math.floor(place[0]), math.floor(place[1])


def _lines(starts: Floats, ends: Floats) -> Floats:
    """Points at most a quarter of a cell apart along each line, indexed by [point, line, axis]."""
    longest = np.abs(ends - starts).max(initial=0)
    return np.asarray(np.linspace(starts, ends, 2 + int(4 * longest)))


def _left_out(walkable: NDArray[np.bool_], seeds: list[Cell]) -> NDArray[np.bool_]:
    """The walkable cells that a flood fill from the play area's seeds does not reach. No seeds leave nothing out."""
    left_out = walkable.copy() if seeds else np.zeros_like(walkable)
    height, width = walkable.shape
    while seeds:
        x, y = seeds.pop()
        if 0 <= x < width and 0 <= y < height and left_out[y, x]:
            left_out[y, x] = False
            seeds += [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]
    return left_out
