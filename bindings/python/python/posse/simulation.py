"""A whole squad in this process, played tick by tick."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from posse import _native
from posse._adapters import to_plain
from posse._checks import names, whole_number
from posse._native import Grid, InputError, Survey
from posse._scenario import Scenario, warn_of
from posse._typing import Floats, Path, Settings
from posse.beliefs import Belief
from posse.methods import Method
from posse.observations import Event, GuardAction, GuardObservation, IntruderAction, IntruderObservation, Pose, Truth

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The longer side of a picture, in pixels.
PICTURE_SIZE = 768


class Simulation:
    """A scenario that is played in this process. With nobody controlled, it is exactly `posse run`.

    Args:
        scenario: A built-in scenario's name, or the path of a scenario or a map.
        seed: The seed from which the run repeats. The default is the scenario's.
        set: Scenario keys with their values, as for `--set`. A value may be one of your methods.
        control: The guards and targets whose actions `step` is given.
        methods: Your classes that the scenario's file names.
        score: Whether to run the exact filter, and add the scores of the beliefs to the summary.
    """

    def __init__(
        self,
        scenario: Path = "demo",
        seed: int | None = None,
        set: Settings | None = None,
        *,
        control: str | Iterable[str] = (),
        methods: Iterable[type[Method]] = (),
        score: bool = False,
    ) -> None:
        self._controlled = names(control)
        self._engine = _native.Simulation(Scenario(scenario, seed, set, methods).source(), self._controlled, score)
        self.guards: list[str] = self._engine.guards()
        """The names of the guards and fixed devices."""
        self.targets: list[str] = self._engine.targets()
        """The names of the intruders."""
        self.survey: Survey = self._engine.survey()
        """The conversions to metres and seconds."""
        warn_of(self._engine.remarks())

    def reset(self, seed: int | None = None) -> None:
        """Starts again from tick 0, with another seed or the same. No file is read again."""
        if self._engine.is_recording():
            raise InputError("a recording holds one run, so reset() must come before or after it")
        self._engine.reset(self.seed if seed is None else whole_number("seed", seed, 0))

    def run(
        self,
        ticks: int | None = None,
        until: Literal["detection", "capture", "never"] | Callable[[Self], object] | None = None,
    ) -> dict[str, Any]:
        """Plays `ticks` more ticks or up to the next `until`, whichever is first, and returns the summary.

        With neither, it plays until the run `is_over`. A function as `until` is called after each tick, and stops
        the run by returning true. Whoever is controlled stands still.
        """
        if ticks is not None:
            ticks = whole_number("ticks", ticks, 0)
        if not callable(until):
            self._engine.run(ticks, until)
            return self.summary()
        played = 0
        while not self.is_over if ticks is None else played < ticks:
            self.step()
            played += 1
            if until(self):
                break
        return self.summary()

    def step(self, actions: Mapping[str, GuardAction | IntruderAction] | None = None) -> list[Event]:
        """Plays one tick, and returns the world's events. Whoever is controlled and has no action stands still."""
        events = self._engine.step(self._encode(actions) if actions else None)
        return [Event(**event) for event in events]

    def observe(self) -> dict[str, GuardObservation | IntruderObservation]:
        """What each guard that is up and each controlled intruder perceives, by name.

        If anyone is controlled, this and every other view show the tick that the next `step` decides.
        Otherwise they show the last tick that was played.
        """
        guards, intruders = self._engine.observe()
        observations: dict[str, GuardObservation | IntruderObservation] = {}
        observations.update((name, GuardObservation._of(fields)) for name, fields in guards)
        observations.update((name, IntruderObservation._of(fields)) for name, fields in intruders)
        return observations

    @property
    def seed(self) -> int:
        return self._engine.seed()

    @property
    def ticks(self) -> int:
        """The number of ticks that have been played."""
        return self._engine.ticks()

    @property
    def is_over(self) -> bool:
        """Whether the scenario's own limit has been reached, or one round played if it has none. You may play on."""
        return self._engine.is_over()

    @property
    def grid(self) -> Grid:
        """The true map, as it is now."""
        return self._engine.grid()

    def summary(self) -> dict[str, Any]:
        """The results so far, as `posse run --json` prints them."""
        summary: dict[str, Any] = json.loads(self._engine.summary())
        return summary

    def truth(self) -> Truth:
        """Where the guards and the targets really are."""
        fields = self._engine.truth()
        guards = {name: Pose(*pose) for name, pose in fields["guards"]}
        return Truth(guards, {name: np.array(position) for name, position in fields["targets"]}, fields["at_large"])

    def belief(self, guard: str, target: str | None = None) -> Belief:
        """What `guard` believes about `target`, or about the first target."""
        return Belief(**self._engine.belief(guard, target))

    def exact(self, target: str | None = None) -> Floats:
        """The probability of each cell, indexed `[y, x]`, by the exact filter that gets every guard's readings.

        It needs `score=True`. For a motion model that has no exact filter, a large particle filter stands in.
        """
        return self._engine.exact(target)

    @contextlib.contextmanager
    def record(self, path: Path) -> Iterator[None]:
        """Records the ticks that are played in a `with` block, for `posse replay`."""
        self._engine.start_recording(path)
        try:
            yield
        finally:
            self._engine.stop_recording()

    def render(self, guard: str | None = None, size: int = PICTURE_SIZE) -> NDArray[np.uint8]:
        """The viewer's picture as rows of RGB pixels, with one guard's belief or everyone's."""
        return self._engine.pixels(guard, whole_number("size", size, 64, 8192))

    def plot(self, guard: str | None = None, target: str | None = None, ax: Axes | None = None) -> Axes:
        """Draws the map, everybody on it and one guard's belief or the mean of all, with Matplotlib."""
        from posse.plotting import plot

        believers = [guard] if guard else [name for name in self.observe() if name in self.guards]
        histograms = [self.belief(name, target).histogram() for name in believers if guard or self.targets]
        masses = np.mean(histograms, axis=0) if histograms else None
        truth = self.truth()
        about = f" on {target or self.targets[0]}" if len(self.targets) > 1 else ""
        title = f"{guard or self._engine.name()}{about}, tick {self.ticks}"
        return plot(self.grid, masses, guards=truth.guards, targets=truth.targets, ax=ax, title=title)

    def __repr__(self) -> str:
        return f"<Simulation of {self._engine.name()} with seed {self.seed}, after {self.ticks} ticks>"

    def _repr_png_(self) -> bytes:
        return self._engine.png(None, PICTURE_SIZE)

    def _encode(self, actions: Mapping[str, GuardAction | IntruderAction]) -> str:
        for name, action in actions.items():
            if name not in self._controlled:
                raise InputError(f"`{name}` is not controlled; name it in Simulation(control=...)")
            expected = IntruderAction if name in self.targets else GuardAction
            if not isinstance(action, expected):
                raise InputError(f"the action of `{name}` must be a posse.{expected.__name__}, not {action!r}")
        try:
            return json.dumps({name: vars(each) for name, each in actions.items()}, allow_nan=False, default=to_plain)
        except (TypeError, ValueError):
            raise InputError(f"an action must hold finite numbers, and one of these does not: {actions}") from None
