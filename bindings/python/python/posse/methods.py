"""The base classes of a user's own methods. A subclass's constructor arguments are its parameters in a scenario."""

from __future__ import annotations

import functools
import json
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from posse import _native
from posse._checks import numbers, reading_values
from posse._native import Grid
from posse._typing import Floats, Point
from posse.beliefs import Belief, Particles
from posse.observations import Pose


class Method(ABC):
    """What the five kinds of method share.

    Attributes:
        kind: The name in scenarios and reports. The default for a class `MyRule` is `my-rule`.
    """

    kind: ClassVar[str]
    _arguments: tuple[tuple[Any, ...], dict[str, Any]]

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "kind" not in vars(cls):
            cls.kind = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|_", "-", cls.__name__.strip("_")).lower()

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        # An instance in `set` or `vary` stands for its class with these parameters.
        method = super().__new__(cls)
        vars(method)["_arguments"] = (args, kwargs)
        return method

    def __init__(self) -> None:  # noqa: B027
        """Takes no parameters."""

    @property
    def rng(self) -> np.random.Generator:
        """The random numbers of the present call, which repeat from the run's seed. Draw from no other generator."""
        state = vars(self)
        if not isinstance(state.get("_rng"), np.random.Generator):
            # Until now it was only a seed, since most calls draw nothing.
            state["_rng"] = np.random.default_rng(state.get("_rng", 0))
        generator: np.random.Generator = state["_rng"]
        return generator

    @rng.setter
    def rng(self, generator: np.random.Generator) -> None:
        vars(self)["_rng"] = generator


class StatefulMethod(Method):
    """A method that may remember things from one tick to the next."""

    def save(self) -> Any:
        """Returns what a restarted guard should still know, as data that JSON can hold."""
        return None

    def restore(self, state: Any) -> None:
        """Takes on what `save` returned."""


@dataclass(frozen=True, eq=False)
class Message:
    """What a peer's rule sent.

    Attributes:
        data: The array, with the shape and the type that it was sent with.
        age: The ticks since it was sent, which is at least 1.
        trust: The receiver's `belief.trust` in the sender, for the rule to apply. At 0 no message is delivered.
    """

    data: NDArray[Any]
    sender: str
    age: int
    trust: float


class FusionRule(StatefulMethod):
    """Decides what a guard radios about a target, and how it uses what its peers radio.

    Each guard has one instance for each target, and a new one in each round.

    Attributes:
        tau: The default of `belief.tau`. `send` is called when the guard's readings have become less likely than this.
        defences: The default of `belief.defences`.
    """

    tau: float = 0.995
    defences: bool = True

    @abstractmethod
    def send(self, belief: Belief) -> ArrayLike | None:
        """Returns the array to broadcast, or `None` to send nothing. Its bytes count as radio traffic."""

    @abstractmethod
    def fuse(self, belief: Belief, message: Message) -> ArrayLike | Particles | None:
        """Returns a factor for each particle's weight, or particles to replace the belief, or `None` for no change."""

    def locates(self, message: Message) -> bool:
        """Whether a message says where the target is. A sender whose places keep proving empty is quarantined."""
        return False

    def on_reading(self, belief: Belief, sensor: int, pose: Pose, reading: Floats | None, likelihood: float) -> None:
        """The belief has just been updated with the guard's own reading, whose marginal likelihood is given."""


class Peer(NamedTuple):
    """What a guard last heard from another.

    Attributes:
        claim: The goal that the peer wants left to it.
    """

    name: str
    position: tuple[float, float]
    claim: tuple[float, float] | None


@dataclass(frozen=True, eq=False)
class Situation:
    """All that a planner or a layer may know in one tick.

    Attributes:
        speed: The guard's walking speed, in cells a tick.
        view: The angle and the range of the guard's first directed sensor.
        grid: The map as the guard takes it to be. It is walkable wherever a target could be.
        ground: The same map, walkable only where this guard could be.
        beliefs: One for each target at large.
        stimulus: The kind and the place of what the guard is attending to.
        is_responding: Whether the guard is one of those that leave their duties for that stimulus.
    """

    guard: str
    tick: int
    pose: Pose
    speed: float
    view: tuple[float, float] | None
    grid: Grid
    ground: Grid
    beliefs: list[Belief]
    peers: list[Peer]
    alert: str
    stimulus: tuple[str, tuple[float, float]] | None
    is_responding: bool
    has_target_in_sight: bool

    def can_reach(self, positions: ArrayLike) -> NDArray[np.bool_]:
        """Whether the guard can walk to each position."""
        return self.ground.connects(self.pose[:2], positions)


class Planner(StatefulMethod):
    """Chooses where a guard searches next. The `search` layer walks there, claims the place and aims the gaze."""

    @abstractmethod
    def plan(self, situation: Situation) -> Point | None:
        """Returns a goal, or `None` to leave the legs to lower layers. It is called on arrival and every 5 ticks."""

    def on_suppressed(self) -> None:
        """A higher layer has taken the guard elsewhere."""


@dataclass(frozen=True)
class Proposal:
    """What a layer wants in one tick. An effector that it leaves alone goes to the layers below.

    Attributes:
        goal: Where the legs should walk, by the shortest path.
        face: The heading for the gaze.
        say: A cue for the voice.
        claim: Whether to ask peers to search elsewhere than the goal.
        reason: What the viewer and the trace show.
    """

    goal: Point | None = None
    face: float | None = None
    say: str | None = None
    claim: bool = False
    reason: str = ""


class Layer(StatefulMethod):
    """One behaviour in a guard's stack.

    Attributes:
        effectors: Those that the layer may ask for. It is not consulted while higher layers hold them all.
        purpose: A guard with a duty is not idle, and asks for no other work.
    """

    effectors: Sequence[Literal["legs", "gaze", "voice"]] = ("legs", "gaze", "voice")
    purpose: Literal["pastime", "duty", "reflex"] = "duty"

    @abstractmethod
    def propose(self, situation: Situation) -> Proposal | None:
        """Returns what the layer wants in this tick, or `None` if it wants nothing."""

    def on_suppressed(self) -> None:
        """A higher layer has taken an effector that this one held."""


class MotionModel(Method):
    """Samples how a target moves in one tick. It must keep nothing between calls but the particles' `state`.

    Attributes:
        pace: The speed that a target could sustain, in cells a tick.
        state_size: How many numbers of its own the model keeps for each particle, such as 2 for a velocity.
    """

    pace: float = 1.0
    state_size: int = 0

    @abstractmethod
    def sample(self, grid: Grid, positions: Floats, state: Floats) -> ArrayLike:
        """Returns each particle's move in x and y, and may change `state` in place. A move into a wall is refused."""

    def initial_state(self, count: int) -> ArrayLike:
        """Returns one row of state for each of `count` new particles."""
        return np.zeros((count, self.state_size))

    def reverse(self, state: Floats) -> ArrayLike:
        """Returns the state with which `sample` runs backwards in time, such as the opposite velocity."""
        return state


@dataclass(frozen=True)
class FalseAlarm:
    """A reading that the target did not cause. The guard gets only the values, and the summary counts no detection."""

    values: ArrayLike


class Sensor(Method):
    """One way of sensing a target. The world calls `read`, and guards call `likelihood`.

    Attributes:
        range: The likelihood is the same everywhere beyond this many cells. A finite range makes evidence cheaper to
            radio.
        angle: The opening angle in degrees, if the sensor is an eye. A detection is then a sighting, and starts a
            chase.
    """

    range: float = math.inf
    angle: float | None = None

    @abstractmethod
    def read(self, grid: Grid, pose: Pose, target: Floats) -> ArrayLike | FalseAlarm | None:
        """Draws one tick's reading of a target at that position: some numbers, or `None` if nothing is detected."""

    @abstractmethod
    def likelihood(self, grid: Grid, pose: Pose, reading: Floats | None, positions: Floats) -> ArrayLike:
        """Returns the likelihood of `reading` at each position, scaled so that the best conceivable one scores 1."""

    @staticmethod
    def builtin(kind: str, **parameters: float) -> BuiltinSensor:
        """One of Posse's own sensors, such as `cone`, with its parameters in cells and ticks."""
        return BuiltinSensor(kind, **parameters)


class BuiltinSensor(Sensor):
    """What `Sensor.builtin` returns."""

    def __init__(self, kind: str, **parameters: float) -> None:
        self.spec: dict[str, Any] = {"kind": kind, **parameters}
        self._sensor = _native.BuiltinSensor(json.dumps(self.spec, default=float))
        self.angle, self.range = self._sensor.view() or (None, parameters.get("range", math.inf))

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(BuiltinSensor, **self.spec), ()

    def read(self, grid: Grid, pose: Pose, target: Floats) -> Floats | FalseAlarm | None:
        seed = int(self.rng.integers(2**63))
        values, is_false = self._sensor.read(grid, pose, numbers("the target's position", target, (2,)), seed)
        return FalseAlarm(values) if is_false and values is not None else values

    def likelihood(self, grid: Grid, pose: Pose, reading: ArrayLike | None, positions: ArrayLike) -> Floats:
        return self._sensor.likelihood(grid, pose, reading_values("a reading", reading), positions)
