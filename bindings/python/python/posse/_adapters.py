"""Stand between Rust and a user's method: they give it Python objects, and check all that it returns."""

import functools
import inspect
import json
import math
from collections.abc import Callable
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np

from posse._checks import names, numbers, reading_values, scaled_scores, whole_number
from posse._encoding import decode, encode
from posse._native import Grid, InputError
from posse._typing import Floats
from posse.beliefs import Belief, Particles
from posse.methods import (
    FalseAlarm,
    FusionRule,
    Layer,
    Message,
    Method,
    MotionModel,
    Peer,
    Planner,
    Proposal,
    Sensor,
    Situation,
    StatefulMethod,
)
from posse.observations import Pose

M = TypeVar("M", bound=Method)
S = TypeVar("S", bound=StatefulMethod)
Fields: TypeAlias = dict[str, Any]
RawPose: TypeAlias = tuple[float, float, float]
# The target's index, the fields of the belief, and a seed.
About: TypeAlias = tuple[int, Fields, int]

_MAX_STATE_SIZE = 64
# A likelihood may pass 1 by this much, through rounding.
_ROUNDING = 1e-6


class Adapter(Generic[M]):
    def __init__(self, method_class: type[M], parameters: str) -> None:
        arguments = json.loads(parameters)
        try:
            inspect.signature(method_class.__init__).bind(None, **arguments)
        except TypeError as error:
            raise InputError(f"{method_class.__name__}: {error}") from None
        self.make: Callable[[], M] = lambda: method_class(**json.loads(parameters))
        self.method = self.make()
        self.name = method_class.__name__

    def seeded(self, seed: int | list[int]) -> M:
        vars(self.method)["_rng"] = seed
        return self.method

    def result_of(self, function: str) -> str:
        return f"what {self.name}.{function} returns"

    def setting(self, name: str, least: float, most: float) -> float:
        value = getattr(self.method, name)
        if not isinstance(value, int | float | np.number) or not least <= value <= most:
            raise InputError(f"{self.name}.{name} must be from {least} to {most}, not {value!r}")
        return float(value)

    def to_json(self, state: object) -> str:
        try:
            return json.dumps(state, allow_nan=False, default=to_plain)
        except (TypeError, ValueError) as error:
            raise InputError(f"{self.result_of('save')} must be data that JSON can hold: {error}") from None


def to_plain(value: object) -> object:
    """Lets JSON hold NumPy's arrays and numbers."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} is no plain value")


class RuleAdapter(Adapter[FusionRule]):
    def __init__(self, method_class: type[FusionRule], parameters: str) -> None:
        super().__init__(method_class, parameters)
        self.setting("tau", 0, 1)
        self.start_round()

    def properties(self) -> tuple[float, bool, bool]:
        wants_readings = type(self.method).on_reading is not FusionRule.on_reading
        return self.method.tau, bool(self.method.defences), wants_readings

    def start_round(self) -> None:
        self.rules: dict[int, FusionRule] = {}
        self.tick = 0
        self.calls_in_tick = 0

    def prepare(self, about: About) -> tuple[FusionRule, Belief]:
        target, fields, seed = about
        belief = Belief(**fields)
        if target not in self.rules:
            self.rules[target] = self.make()
        self.method = self.rules[target]
        self.calls_in_tick = self.calls_in_tick + 1 if belief.tick == self.tick else 0
        self.tick = belief.tick
        return self.seeded([seed, self.tick, self.calls_in_tick]), belief

    def send(self, about: About) -> bytes | None:
        rule, belief = self.prepare(about)
        data = rule.send(belief)
        return None if data is None else encode(self.result_of("send"), data)

    def fuse(
        self, about: About, data: bytes, sender: str, age: int, trust: float
    ) -> tuple[Floats | None, Floats | None, bool] | None:
        if (array := decode(data)) is None:
            return None
        rule, belief = self.prepare(about)
        message = Message(array, sender, age, trust)
        result = rule.fuse(belief, message)
        what = self.result_of("fuse")
        if result is None:
            return None, None, False
        if not isinstance(result, Particles):
            return scaled_scores(what, result, len(belief)), None, bool(rule.locates(message))
        count = np.size(result.weights)
        positions = numbers(f"the positions of {what}", result.positions, (count, 2))
        return scaled_scores(f"the weights of {what}", result.weights, count), positions, bool(rule.locates(message))

    def on_reading(self, about: About, sensor: int, pose: RawPose, reading: Floats | None, likelihood: float) -> None:
        rule, belief = self.prepare(about)
        rule.on_reading(belief, sensor, Pose(*pose), reading, likelihood)

    def save(self) -> str:
        return self.to_json([[target, rule.save()] for target, rule in self.rules.items()])

    def restore(self, states: str) -> None:
        for target, state in json.loads(states):
            self.rules[target] = self.make()
            self.rules[target].restore(state)


class BehaviourAdapter(Adapter[S]):
    def situation(self, fields: Fields) -> Situation:
        fields["pose"] = Pose(*fields["pose"])
        fields["beliefs"] = [Belief(**belief) for belief in fields["beliefs"]]
        fields["peers"] = [Peer(*peer) for peer in fields["peers"]]
        return Situation(**fields)

    def goal(self, what: str, goal: object, grid: Grid) -> tuple[float, float] | None:
        if goal is None:
            return None
        x, y = numbers(what, goal, (2,)).tolist()
        if not (0 <= x <= grid.width and 0 <= y <= grid.height):
            raise InputError(f"{what} is ({x:g}, {y:g}), which is outside the {grid.width}x{grid.height} map")
        return x, y

    def save(self) -> str:
        return self.to_json(self.method.save())

    def restore(self, state: str) -> None:
        self.method.restore(json.loads(state))


class PlannerAdapter(BehaviourAdapter[Planner]):
    def plan(self, fields: Fields, seed: int) -> tuple[float, float] | None:
        situation = self.situation(fields)
        # The last target may be caught in this very tick, and a planner should not need a case for that.
        if not situation.beliefs:
            return None
        return self.goal(self.result_of("plan"), self.seeded(seed).plan(situation), situation.grid)

    def interrupt(self) -> None:
        self.method.on_suppressed()


class LayerAdapter(BehaviourAdapter[Layer]):
    def properties(self) -> tuple[list[str], str]:
        return names(self.method.effectors), self.method.purpose

    def propose(self, fields: Fields, seed: int) -> tuple[Any, ...]:
        situation = self.situation(fields)
        proposal = self.seeded(seed).propose(situation)
        if proposal is None:
            proposal = Proposal()
        if not isinstance(proposal, Proposal):
            raise InputError(f"{self.result_of('propose')} must be a Proposal or None, not {proposal!r}")
        for effector, wish in [("legs", proposal.goal), ("gaze", proposal.face), ("voice", proposal.say)]:
            if wish is not None and effector not in self.method.effectors:
                raise InputError(f"{self.name} asks for the {effector}, which its `effectors` do not list")
        goal = self.goal(f"the goal of {self.name}", proposal.goal, situation.grid)
        face = None if proposal.face is None else float(numbers(f"the heading of {self.name}", proposal.face, ()))
        return goal, face, proposal.say, bool(proposal.claim), str(proposal.reason)

    def interrupt(self) -> None:
        self.method.on_suppressed()


class MotionAdapter(Adapter[MotionModel]):
    def __init__(self, method_class: type[MotionModel], parameters: str) -> None:
        super().__init__(method_class, parameters)
        self.pace = self.setting("pace", 0, 1000)
        self.state_size = whole_number(f"{self.name}.state_size", self.method.state_size, 0, _MAX_STATE_SIZE)

    def properties(self) -> tuple[float, int]:
        return self.pace, self.state_size

    def initial_state(self, count: int, seed: list[int]) -> Floats:
        state = self.seeded(seed).initial_state(count)
        return numbers(self.result_of("initial_state"), state, (count, self.state_size))

    def sample(self, grid: Grid, positions: Floats, state: Floats, seed: list[int]) -> tuple[Floats, Floats]:
        moves = numbers(self.result_of("sample"), self.seeded(seed).sample(grid, positions, state), positions.shape)
        return moves, numbers(f"the state after {self.name}.sample", state)

    def reverse(self, state: Floats) -> Floats:
        return numbers(self.result_of("reverse"), self.method.reverse(state), state.shape)


class SensorAdapter(Adapter[Sensor]):
    def __init__(self, method_class: type[Sensor], parameters: str) -> None:
        super().__init__(method_class, parameters)
        self.range = self.setting("range", 0, math.inf)
        self.angle = None if self.method.angle is None else self.setting("angle", 0, 360)

    def properties(self) -> tuple[float, float | None]:
        return self.range, self.angle

    def read(self, grid: Grid, pose: RawPose, target: Floats | None, seed: int) -> tuple[list[float], bool]:
        if target is None:
            return [], False
        reading = self.seeded(seed).read(grid, Pose(*pose), target)
        if isinstance(reading, FalseAlarm):
            return reading_values(self.result_of("read"), reading.values), True
        return reading_values(self.result_of("read"), reading), False

    def likelihood(self, grid: Grid, pose: RawPose, reading: Floats | None, positions: Floats) -> Floats:
        what = self.result_of("likelihood")
        scores = numbers(what, self.method.likelihood(grid, Pose(*pose), reading, positions), (len(positions),))
        if scores.min() < 0 or scores.max() > 1 + _ROUNDING:
            raise InputError(
                f"{what} must be from 0 to 1, and is from {scores.min():g} to {scores.max():g}; "
                "divide a density by its greatest possible value"
            )
        return scores


_ROLES: list[tuple[type[Method], str, Callable[[Any, str], object]]] = [
    (FusionRule, "fusion rule", RuleAdapter),
    (Planner, "planner", PlannerAdapter),
    (Layer, "layer", LayerAdapter),
    (MotionModel, "motion model", MotionAdapter),
    (Sensor, "sensor", SensorAdapter),
]


def registration(method_class: type[Method]) -> tuple[str, str, Callable[[str], object]]:
    """The role, the kind, and a function that makes an adapter from parameters in JSON."""
    for base, role, adapter in _ROLES:
        if isinstance(method_class, type) and issubclass(method_class, base):
            if missing := sorted(method_class.__abstractmethods__):
                raise InputError(f"the {role} {method_class.__name__} must define {' and '.join(missing)}")
            return role, method_class.kind, functools.partial(adapter, method_class)
    raise InputError(f"{method_class!r} is no subclass of posse.FusionRule, Planner, Layer, MotionModel or Sensor")
