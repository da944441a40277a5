"""What the environments share: the worlds, their seeds, and the views of them."""

import functools
import json
import math
import reprlib
from collections.abc import Sequence
from typing import Any, Self, TypeAlias

import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

from posse import _native
from posse._checks import MAX_SEED, whole_number
from posse._native import InputError
from posse._scenario import warn_of
from posse._typing import Floats

Features: TypeAlias = NDArray[np.float32]
Choices: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]
Info: TypeAlias = dict[str, Any]

RENDER_MODES = ["rgb_array", "human"]
_PICTURE_SIZE = 768
_MAX_WORLDS = 65_536


def sizes(ticks_per_step: int, num_envs: int = 1, threads: int | None = None) -> tuple[int, int, int]:
    """The last three arguments of the engine's constructors."""
    return (
        whole_number("ticks_per_step", ticks_per_step, 1, 1_000_000),
        whole_number("num_envs", num_envs, 1, _MAX_WORLDS),
        0 if threads is None else whole_number("threads", threads, 1, 1024),
    )


def is_termination(ending: str | None) -> bool:
    return ending not in (None, "timeout")


def next_seed(generator: np.random.Generator) -> int:
    return int(generator.integers(2**63))


class PickledByArguments:
    """A copy is a new environment with the same arguments, as wrappers that spread one over processes expect."""

    _arguments: tuple[tuple[Any, ...], dict[str, Any]]

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        env = super().__new__(cls)
        env._arguments = (args, kwargs)
        return env

    def __reduce__(self) -> tuple[Any, ...]:
        args, kwargs = self._arguments
        return functools.partial(type(self), **kwargs), args


class Worlds:
    """The engine, with the spaces that follow from it."""

    def __init__(self, engine: _native.Worlds, render_mode: str | None, ticks_per_step: int) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise InputError(f"render_mode must be one of {RENDER_MODES} or None, not {render_mode!r}")
        self.engine = engine
        self.agents = engine.agents()
        self.count, state_length = engine.state().shape
        self.state_space = Box(-1, 1, (state_length,), np.float32)
        self.metadata: dict[str, Any] = {
            "render_modes": RENDER_MODES,
            "render_fps": 1 / (engine.tick_seconds() * ticks_per_step),
        }
        self._fields = engine.fields()

        self._render_mode = render_mode
        self._window: Any = None
        warn_of(engine.remarks(), stacklevel=4)

    def action_space(self) -> "Discrete[np.int64]":
        return Discrete(self.engine.action_count())

    def observation_space(self) -> "Box[np.float32]":
        return Box(-1, 1, (sum(math.prod(shape) for _, shape in self._fields),), np.float32)

    def unpack(self, observation: Features) -> dict[str, Features]:
        parts = {}
        start = 0
        for name, shape in self._fields:
            end = start + math.prod(shape)
            parts[name] = observation[..., start:end].reshape(*observation.shape[:-1], *shape)
            start = end
        return parts

    def check(self, actions: object, shape: tuple[int, ...]) -> Choices:
        """The engine checks the ranges."""
        try:
            choices = np.asarray(actions)
        except ValueError:
            choices = np.asarray(None)
        if choices.shape != shape or choices.dtype.kind not in "iu":
            raise InputError(f"the actions must be whole numbers in the shape {shape}, not {reprlib.repr(actions)}")
        return choices.astype(np.int64, copy=False)

    def start(self, seeds: list[int]) -> Features:
        """Starts an episode in every world."""
        observations, _, _ = self.engine.step(np.zeros(0, np.int64), seeds)
        self.show()
        return observations

    def info(self, world: int, ending: str | None) -> Info:
        """Nothing until an episode ends, since the summary knows the truth."""
        return {"outcome": ending, "summary": json.loads(self.engine.summary(world))} if ending else {}

    def render(self) -> NDArray[np.uint8] | None:
        return self.engine.pixels(0, _PICTURE_SIZE) if self._render_mode == "rgb_array" else None

    def render_all(self) -> tuple[NDArray[np.uint8], ...] | None:
        if self._render_mode != "rgb_array":
            return None
        return tuple(self.engine.pixels(world, _PICTURE_SIZE) for world in range(self.count))

    def show(self) -> None:
        """In the mode `human`, draws the first world in a window."""
        if self._render_mode != "human":
            return
        import matplotlib.pyplot as plt

        pixels = self.engine.pixels(0, _PICTURE_SIZE)
        if self._window is None:
            self._window = plt.figure().add_axes((0, 0, 1, 1)).imshow(pixels)
            self._window.axes.set_axis_off()
        self._window.set_data(pixels)
        plt.pause(1 / self.metadata["render_fps"])

    def close(self) -> None:
        if self._window is not None:
            import matplotlib.pyplot as plt

            plt.close(self._window.figure)
            self._window = None


class Batch:
    """Steps all the worlds in one call. One whose episode has ended starts the next in place of its next step."""

    def __init__(self, worlds: Worlds) -> None:
        self._worlds = worlds
        self._generators: list[np.random.Generator] = []
        self._endings: list[str | None] = [None] * worlds.count

    def reset(self, seed: int | Sequence[int] | None) -> Features:
        """World `i` plays the episodes that a single environment would after `reset(seed + i)`."""
        count = self._worlds.count
        if seed is None:
            self._generators = self._generators or [np.random.default_rng() for _ in range(count)]
            seeds = [next_seed(generator) for generator in self._generators]
        else:
            if np.ndim(seed) == 0:
                first = whole_number("seed", seed, 0, MAX_SEED - count + 1)
                seed = range(first, first + count)
            seeds = [whole_number("seed", each, 0) for each in seed]  # type: ignore[union-attr]
            if len(seeds) != count:
                raise InputError(f"there are {len(seeds)} seeds for {count} worlds")
            self._generators = [np.random.default_rng(each) for each in seeds]
        self._endings = [None] * count
        return self._worlds.start(seeds)

    def step(self, actions: Choices) -> tuple[Features, Floats, Flags, Flags, Info]:
        seeds = [next_seed(self._generators[world]) if ending else None for world, ending in enumerate(self._endings)]
        observations, rewards, self._endings = self._worlds.engine.step(actions, seeds)
        self._worlds.show()
        terminated = np.array([is_termination(ending) for ending in self._endings])
        truncated = np.array([ending == "timeout" for ending in self._endings])
        info = {}
        if any(self._endings):
            infos = [self._worlds.info(world, ending) for world, ending in enumerate(self._endings)]
            for key in ("outcome", "summary"):
                info[key] = np.array([each.get(key) for each in infos], object)
                info[f"_{key}"] = terminated | truncated
        return observations, rewards, terminated, truncated, info
