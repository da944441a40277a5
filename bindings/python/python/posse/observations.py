"""What guards and intruders perceive and do, and what happens in the world."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from posse._typing import Floats, Point


class Pose(NamedTuple):
    """A position in cells, and a heading in degrees. 0 faces right, and 90 down the map."""

    x: float
    y: float
    heading: float = 0.0

    @property
    def position(self) -> Floats:
        return np.array([self.x, self.y])


@dataclass(frozen=True, eq=False)
class Reading:
    """What one sensor returned about one target. A false alarm looks like any other reading.

    Attributes:
        sensor: The sensor's index in the guard's list.
        values: `None` if the sensor detected nothing, which is evidence too.
    """

    kind: str
    sensor: int
    target: str
    values: Floats | None


@dataclass(frozen=True, eq=False)
class GuardObservation:
    """One tick, as a guard perceives it.

    Attributes:
        peers: Up to 16 guards in radio range, nearest first.
    """

    pose: Pose
    readings: list[Reading]
    peers: list[str]
    knocked_out: bool
    alert: str

    @classmethod
    def _of(cls, fields: dict[str, Any]) -> Self:
        fields["pose"] = Pose(*fields["pose"])
        fields["readings"] = [Reading(*reading) for reading in fields["readings"]]
        return cls(**fields)


class SeenGuard(NamedTuple):
    """A guard or a device that an intruder can see."""

    name: str
    pose: Pose
    conscious: bool


@dataclass(frozen=True)
class IntruderObservation:
    """One tick, as an intruder perceives it.

    Attributes:
        loot: The share of the objective that the intruder has taken.
        victim: The guard that a strike would knock out now.
        operable: The door or the lamp that the intruder could work now.
    """

    position: tuple[float, float]
    at_large: bool
    objective: tuple[float, float] | None
    loot: float
    exits: list[tuple[float, float]]
    throws: int
    knock_outs: int
    victim: str | None
    operable: str | None
    light: float
    items: list[str]
    guards: list[SeenGuard]

    @classmethod
    def _of(cls, fields: dict[str, Any]) -> Self:
        fields["guards"] = [SeenGuard(name, Pose(*pose), conscious) for name, pose, conscious in fields["guards"]]
        return cls(**fields)


@dataclass(frozen=True)
class GuardAction:
    """What a guard does in one tick. The default is to stand still, and to radio as usual.

    Attributes:
        goal: Where to walk, by the shortest path.
        face: The heading to turn to. Without one, the guard looks where it is going.
        radio: Whether to send the guard's news, at most once in `belief.min_interval`. With `None`, its surprise
            decides.
    """

    goal: Point | None = None
    face: float | None = None
    radio: bool | None = None


@dataclass(frozen=True)
class IntruderAction:
    """What an intruder does in one tick. The default is to stand still.

    Attributes:
        heading: The direction to move in, from -360 to 360 degrees.
        throw: A point to throw a noise towards.
    """

    heading: float | None = None
    running: bool = False
    throw: Point | None = None
    strike: bool = False
    operate: bool = False


class Event(NamedTuple):
    """Something that happened in the world. Its name is that in the log, such as `target.captured`."""

    tick: int
    name: str
    guard: str | None
    subject: str | None
    detail: str | None
    position: tuple[float, float] | None


@dataclass(frozen=True, eq=False)
class Truth:
    """Where everybody is. A controller that reads this is cheating.

    Attributes:
        at_large: The targets that have neither been caught nor escaped.
    """

    guards: dict[str, Pose]
    targets: dict[str, Floats]
    at_large: list[str]
