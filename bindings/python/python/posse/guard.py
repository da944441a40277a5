"""One guard with no world, for poses and readings from a log or a robot."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from numpy.typing import ArrayLike

from posse import _native
from posse._checks import numbers, reading_values, whole_number
from posse._native import Grid, InputError, Survey
from posse._scenario import Scenario, warn_of
from posse._typing import Path, Point, Settings
from posse.beliefs import Belief
from posse.methods import Method
from posse.observations import GuardAction

# Leaves room for the deadlines that a guard sets, which are later ticks.
_MAX_TICK = 2**53


class Guard:
    """A guard of a scenario, with its map, sensors and settings. The scenario's intruders are not played.

    Args:
        scenario: A built-in scenario's name, or the path of a scenario or a map.
        name: One of the scenario's guards. The default is the first.
        seed, set, methods: As for `Simulation`.
    """

    def __init__(
        self,
        scenario: Path,
        name: str | None = None,
        *,
        seed: int | None = None,
        set: Settings | None = None,
        methods: Iterable[type[Method]] = (),
    ) -> None:
        self._engine = _native.Guard(Scenario(scenario, seed, set, methods).source(), name)
        self.name: str = self._engine.name()
        self.sensors: list[str] = self._engine.sensors()
        """The kind of each of the guard's sensors."""
        self.survey: Survey = self._engine.survey()
        """The conversions from metres and seconds."""
        warn_of(self._engine.remarks())

    def step(
        self,
        pose: Point,
        readings: Mapping[str | int | tuple[str | int, str], ArrayLike | None] | None = None,
        *,
        tick: int | None = None,
        peers: Iterable[Guard] = (),
    ) -> GuardAction:
        """Predicts, fuses and updates for one tick. Returns the step that the guard's layers would take next.

        Args:
            pose: x and y in cells, and the heading in degrees.
            readings: Each sensor's values, by its kind or its index. `None` says that the sensor detected nothing,
                and a sensor that is left out says nothing at all. A key `(sensor, target)` names another target
                than the first.
            tick: The default is the next tick. Ticks start from 1, must rise, and may skip.
            peers: The guards in radio range. They get this guard's messages at their next later tick.
        """
        tick = self.tick + 1 if tick is None else whole_number("tick", tick, 1, _MAX_TICK)
        raw = []
        for key, values in (readings or {}).items():
            sensor, target = key if isinstance(key, tuple) else (key, None)
            raw.append((self._index_of(sensor), target, reading_values(f"the reading of {sensor!r}", values)))
        others = [peer for peer in dict.fromkeys(peers) if peer is not self]
        if len({self.name, *(peer.name for peer in others)}) <= len(others):
            raise InputError("guards that talk to one another must be different guards of the scenario")
        engines = [peer._engine for peer in others]
        goal, face = self._engine.step(tick, numbers("a pose of x, y and heading", pose, (3,)), raw, engines)
        return GuardAction(goal, face)

    @property
    def tick(self) -> int:
        """The tick of the last step, or 0."""
        return self._engine.tick()

    @property
    def alert(self) -> str:
        return self._engine.alert()

    @property
    def grid(self) -> Grid:
        return self._engine.grid()

    def belief(self, target: str | None = None) -> Belief:
        """What the guard believes about `target`, or about the first target."""
        return Belief(**self._engine.belief(target))

    def __repr__(self) -> str:
        return f"<Guard {self.name} at tick {self.tick}>"

    def _index_of(self, sensor: str | int) -> int:
        indices = [index for index, kind in enumerate(self.sensors) if sensor in (kind, index)]
        if not indices:
            raise InputError(f"{self.name} has no sensor {sensor!r}; it has {', '.join(self.sensors) or 'none'}")
        if len(indices) > 1:
            raise InputError(
                f"{self.name} has several sensors of the kind {sensor!r}; give one of the indices {indices}"
            )
        return indices[0]
