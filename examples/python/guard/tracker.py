"""Tracks one target for one round: the guard's own readings, its peers' evidence, and what it has yet to send."""

import math
from collections.abc import Sequence

import numpy as np

from guard.belief import Belief
from guard.cone import Cone
from guard.terrain import Cell, Floats, Terrain
from guard.wire import Tiles, pack_patch
from posse.v1.peer_pb2 import Evidence, Patch
from posse.v1.world_pb2 import Observation

# The range in cells of the negative information sent. It bounds the cost of a cone with unlimited range.
REPORTED_RANGE = 30
# The ticks in which the exponent of a peer's negative information decays to 1/e.
FADE = 45


class Tracker:
    # Since the guard's last message: its latest sighting with the tick, and from then on each cell's probability of a
    # missed detection.
    _sighting: tuple[int, Patch] | None
    _empty: dict[Cell, float]

    def __init__(self, target: int, terrain: Terrain, belief: Belief, tick: int) -> None:
        self._target, self._terrain, self.belief = target, terrain, belief
        self._had: set[tuple[str, int]] = set()
        self._start_gathering(tick)

    def sense(self, cone: Cone, values: Sequence[float], now: Observation) -> None:
        if values:
            seen = values[0], values[1]
            cells = self._terrain.around(seen, 4 * cone.spread)
            self.belief.sight(lambda points: cone.sighted(seen, points), cells)
            self._sighting = now.tick, pack_patch(cells, cone.sighted(seen, cells + 0.5), cone.background)
            self._empty.clear()
            self._expected = 0.0
        else:
            eye = now.position.x, now.position.y
            self._expected *= self.belief.weigh(cone.missed(self._terrain, eye, now.heading, self.belief.points))
            cells = self._terrain.around(eye, min(cone.range, REPORTED_RANGE))
            chances = cone.missed(self._terrain, eye, now.heading, cells + 0.5)
            for (x, y), chance in zip(cells[chances < 1].tolist(), chances[chances < 1], strict=True):
                self._empty[x, y] = self._empty.get((x, y), 1) * chance

    def hear(self, origin: str, evidence: Evidence, age: int, trust: float) -> None:
        """Fuses evidence that its origin sent `age` ticks ago. Duplicates are ignored."""
        if (origin, evidence.sequence) not in self._had:
            self._had.add((origin, evidence.sequence))
            for patch in evidence.patches:
                self._apply(patch, age + patch.age, trust)

    def tell(self, tick: int, tau: float, min_interval: int) -> Evidence | None:
        """The guard's own evidence since its last message, once that evidence is surprising enough to send."""
        if self._expected >= tau or tick + 1 - self._since < min_interval:
            return None
        evidence = Evidence(target=self._target, sequence=self._since)
        if self._sighting:
            seen_at, patch = self._sighting
            patch.age = tick - seen_at
            evidence.patches.append(patch)
        if self._empty:
            evidence.patches.append(pack_patch(np.array(list(self._empty)), np.array(list(self._empty.values())), 1))
        self._start_gathering(tick + 1)
        return evidence

    def _apply(self, patch: Patch, age: int, trust: float) -> None:
        tiles = Tiles(patch)
        # The floor stops a peer from ruling a place out permanently.
        power, floor = (trust, 1e-10) if patch.background else (trust * math.exp(-age / FADE), 1e-3)

        def likelihood(points: Floats) -> Floats:
            return np.asarray(np.maximum(tiles.likelihood(points) ** power, floor))

        if patch.background:
            # Each tick of age costs a step of every particle.
            self.belief.sight(likelihood, tiles.places, patch.side, min(age, 100))
        else:
            self.belief.weigh(likelihood(self.belief.points))

    def _start_gathering(self, tick: int) -> None:
        self._since = tick
        self._expected = 1.0
        self._sighting = None
        self._empty = {}
