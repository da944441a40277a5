"""Conversions between arrays and the packed wire forms of beliefs."""

import numpy as np

from guard.terrain import Floats, Ints
from posse.v1.peer_pb2 import BeliefSample, Patch
from posse.v1.world_pb2 import BeliefReport

ROW = 4096
MAX_TILES = 4096


def pack_patch(cells: Ints, likelihoods: Floats, background: float) -> Patch:
    """A patch whose tiles are single cells. If there are too many, those most like the background are left out."""
    levels, plain = _level(likelihoods), int(_level(np.array([background]))[0])
    contrast = np.abs(levels - plain)
    kept = np.argsort(-contrast, kind="stable")[: min(MAX_TILES, int(np.count_nonzero(contrast)))]
    tiles = sorted((int(cells[i, 1] * ROW + cells[i, 0]), int(levels[i])) for i in kept)
    runs: list[int] = []
    end = 0
    for tile, _ in tiles:
        if runs and tile == end:
            runs[-1] += 1
        else:
            runs += [tile - end, 1]
        end = tile + 1
    return Patch(side=1, background=plain, runs=runs, levels=bytes(level for _, level in tiles))


class Tiles:
    """A patch, unpacked. Raises ValueError if it is malformed."""

    def __init__(self, patch: Patch) -> None:
        if not patch.side or len(patch.runs) % 2 or not sum(patch.runs[1::2]) == len(patch.levels) <= MAX_TILES:
            raise ValueError("a patch's side, runs and levels do not agree")
        edges = np.cumsum(np.array(patch.runs, np.int64)).reshape(-1, 2)
        self._ids = np.array([tile for start, end in edges for tile in range(start, end)], np.int64)
        self._levels = np.array([*patch.levels, patch.background])
        self._side = patch.side
        self.places = np.column_stack([self._ids % ROW, self._ids // ROW])

    def likelihood(self, points: Floats) -> Floats:
        column, row = (points // self._side).astype(int).T
        ids = row * ROW + column
        index = np.where(np.isin(ids, self._ids), np.searchsorted(self._ids, ids), -1)
        return np.asarray(np.exp(-((self._levels[index] / 48) ** 2)))


def unpack_sample(sample: BeliefSample) -> Floats:
    """Raises ValueError if the coordinates do not pair up."""
    return np.reshape((np.array(sample.coordinates) + 0.5) / 8, (-1, 2))


def pack_report(target: int, points: Floats, width: int) -> BeliefReport:
    per_cell = 4
    x, y = (points * per_cell).astype(int).T
    gaps = np.diff(np.sort(y * width * per_cell + x), prepend=0)
    return BeliefReport(target=target, per_cell=per_cell, columns=width * per_cell, gaps=gaps.tolist())


def _level(likelihoods: Floats) -> Ints:
    levels = np.rint(48 * np.sqrt(-np.log(likelihoods.clip(1e-30, 1))))
    return np.asarray(levels.clip(0, 255), np.int64)
