"""The sensor model of a `cone`: the likelihood of a reading, given the target's position."""

import math
from dataclasses import dataclass

import numpy as np

from guard.terrain import Floats, Place, Terrain


@dataclass(frozen=True)
class Cone:
    """A briefing has only the keys that the scenario set, so the defaults of docs/sensors.md are repeated here."""

    range: float = math.inf
    angle: float = 90
    fade: float = math.inf
    detection: float = 0.9
    noise: float = 0.5
    false_alarm: float = 0

    def missed(self, terrain: Terrain, eye: Place, heading: float, points: Floats) -> Floats:
        """The probability of sensing nothing, for a target at each point."""
        dx, dy = (points - eye).T
        distance = np.hypot(dx, dy)
        off_axis = (np.degrees(np.arctan2(dy, dx)) - heading + 180) % 360 - 180
        inside = (distance <= self.range) & (np.abs(off_axis) <= self.angle / 2)
        exposure = np.zeros(len(points))
        exposure[inside] = terrain.transparency(eye, points[inside]) / (1 + (distance[inside] / self.fade) ** 2)
        return 1 - self.detection * exposure

    def sighted(self, seen: Place, points: Floats) -> Floats:
        """The likelihood of a reading at `seen`, for a target at each point: a Gaussian plus a false-alarm floor."""
        bell = np.exp(-((points - seen) ** 2).sum(axis=1) / (2 * self.spread**2))
        return np.asarray(np.maximum(bell, self.background))

    @property
    def spread(self) -> float:
        """The noise, widened by that of rounding to a cell, since sightings are radioed cell by cell."""
        return math.sqrt(self.noise**2 + 1 / 12)

    @property
    def background(self) -> float:
        """The density of false alarms over the cone, as a share of that of true readings at their peak."""
        area = math.pi * min(self.range, 100) ** 2 * self.angle / 360
        peak = self.detection / (2 * math.pi * self.spread**2)
        return min(0.5, max(1e-10, self.false_alarm / max(area * peak, 1e-9)))
