"""Stand between Rust and a user's method: they give it Python objects, and check all that it returns."""

import difflib
import functools
import json
import math
import warnings
from collections.abc import Callable
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np

from posse._checks import names, numbers, reading_values, scaled_scores, whole_number
from posse._encoding import decode, encode
from posse._native import Grid, InputError
from posse._parameters import Parameters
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
# A sensor's range may cut off a tail that is this thin.
_TAIL = 0.1
# With fewer particles, moves may resemble positions by chance.
_ENOUGH_TO_JUDGE = 20


class Adapter(Generic[M]):
    def __init__(self, make_arguments: Callable[[], dict[str, Any]], method_class: type[M]) -> None:
        self.make_arguments = make_arguments
        self.method_class = method_class
        self.name = method_class.__name__
        self.method = self.make(0)
        self.draws_when_made = isinstance(vars(self.method)["_rng"], np.random.Generator)
        self.check()

    def check(self) -> None:
        """Fails if an attribute of the method is out of its range."""

    def make(self, seed: int | list[int]) -> M:
        arguments = self.make_arguments()
        method = self.method_class.__new__(self.method_class, **arguments)
        vars(method)["_rng"] = seed
        self.method_class.__init__(method, **arguments)
        return method

    def seeded(self, seed: int | list[int]) -> M:
        vars(self.method)["_rng"] = seed
        return self.method

    def check_is_not_random(self) -> None:
        if self.draws_when_made:
            raise InputError(
                f"{self.name} must not use `rng` in its constructor, since all its instances must be alike"
            )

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
    def check(self) -> None:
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
            self.rules[target] = self.make(seed)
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
        weights = belief.weights.copy()
        result = rule.fuse(belief, message)
        what = self.result_of("fuse")
        if result is None:
            if not np.array_equal(weights, belief.weights):
                raise InputError(f"{self.name}.fuse has changed only a copy of the belief; return the factors")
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
            self.rules[target] = self.make(0)
            self.rules[target].restore(state)


class BehaviourAdapter(Adapter[S]):
    def seeded(self, seed: int | list[int]) -> S:
        if self.draws_when_made:
            # The guard's own seed comes only with the first call.
            self.draws_when_made = False
            self.method = self.make(np.random.default_rng(seed).integers(2**63, size=2).tolist())
        return super().seeded(seed)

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
        self.draws_when_made = False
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
    def check(self) -> None:
        self.check_is_not_random()
        self.pace = self.setting("pace", 0, 1000)
        self.state_size = whole_number(f"{self.name}.state_size", self.method.state_size, 0, _MAX_STATE_SIZE)

    def properties(self) -> tuple[float, int]:
        return self.pace, self.state_size

    def initial_state(self, count: int, seed: list[int]) -> Floats:
        state = self.seeded(seed).initial_state(count)
        return numbers(self.result_of("initial_state"), state, (count, self.state_size))

    def sample(self, grid: Grid, positions: Floats, state: Floats, seed: list[int]) -> tuple[Floats, Floats]:
        moves = numbers(self.result_of("sample"), self.seeded(seed).sample(grid, positions, state), positions.shape)
        is_far = len(moves) >= _ENOUGH_TO_JUDGE and np.abs(moves).mean() > 2 * self.pace
        if is_far and np.abs(moves - positions).sum() < np.abs(moves).sum() / 3:
            raise InputError(
                f"{self.result_of('sample')} must be each particle's move, and looks like its new position"
            )
        return moves, numbers(f"the state after {self.name}.sample", state)

    def reverse(self, state: Floats) -> Floats:
        return numbers(self.result_of("reverse"), self.method.reverse(state), state.shape)


class SensorAdapter(Adapter[Sensor]):
    def check(self) -> None:
        self.check_is_not_random()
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
        if self.range < math.inf:
            far = scores[np.abs(positions - pose[:2]).max(axis=1) > self.range]
            if far.size and np.ptp(far) > _TAIL:
                raise InputError(
                    f"{what} must be constant beyond its `range` of {self.range:g}, and is from {far.min():.2g} to "
                    f"{far.max():.2g} there; make the range longer, or leave it out"
                )
        return scores


_ROLES: list[tuple[type[Method], str, Callable[[Any, Any], object]]] = [
    (FusionRule, "fusion rule", RuleAdapter),
    (Planner, "planner", PlannerAdapter),
    (Layer, "layer", LayerAdapter),
    (MotionModel, "motion model", MotionAdapter),
    (Sensor, "sensor", SensorAdapter),
]


def registration(method_class: type[Method], parameters: Parameters) -> tuple[str, str, Callable[[str], object]]:
    """The role, the kind, and a function that makes an adapter from parameters in JSON."""
    for base, role, adapter in _ROLES:
        if isinstance(method_class, type) and issubclass(method_class, base):
            if missing := sorted(method_class.__abstractmethods__):
                raise InputError(f"the {role} {method_class.__name__} must define {' and '.join(missing)}")
            _warn_of_misspellings(method_class, base)
            return role, method_class.kind, functools.partial(_make_adapter, adapter, method_class, parameters)
    raise InputError(f"{method_class!r} is no subclass of posse.FusionRule, Planner, Layer, MotionModel or Sensor")


def _make_adapter(
    adapter: Callable[[Any, Any], object], method_class: type[Method], parameters: Parameters, plain: str
) -> object:
    return adapter(functools.partial(parameters.from_plain, method_class, json.loads(plain)), method_class)


def _warn_of_misspellings(method_class: type[Method], base: type[Method]) -> None:
    unused = [name for name in dir(base) if name[0] != "_" and name not in vars(method_class)]
    for name in vars(method_class).keys() - set(dir(base)):
        for meant in difflib.get_close_matches(name, unused, cutoff=0.87) if name[0] != "_" else ():
            warnings.warn(f"Posse does not use {method_class.__name__}.{name}; did you mean `{meant}`?", stacklevel=1)
