"""The intruder as a Gymnasium environment."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import gymnasium
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from posse import _native
from posse._checks import whole_number
from posse._scenario import Scenario
from posse._typing import Floats, Path, Settings
from posse.envs._worlds import (
    RENDER_MODES,
    Batch,
    Features,
    Flags,
    Info,
    PickledByArguments,
    Worlds,
    is_termination,
    next_seed,
    sizes,
)
from posse.methods import Method


class IntruderEnv(PickledByArguments, gymnasium.Env[Features, Any]):
    """One intruder against the scenario's guards. An episode is one round.

    An action is `STAND`, `STRIKE`, `OPERATE`, or `SNEAK`, `RUN` or `THROW` plus a direction from 0 to 7, in steps of
    45 degrees. The reward is the share of the loot that the step took, plus 1 for an escape or -1 for a capture.

    Args:
        scenario, set, methods: As for `posse.Simulation`.
        target: The intruder to play. The default is the first.
        ticks_per_step: The ticks for which one action holds.
        render_mode: `rgb_array`, `human` or `None`.
    """

    STAND = 0
    SNEAK = 1
    RUN = 9
    THROW = 17
    STRIKE = 25
    OPERATE = 26

    metadata = {"render_modes": RENDER_MODES, "render_fps": 10}

    def __init__(
        self,
        scenario: Path = "demo",
        *,
        target: str | None = None,
        set: Settings | None = None,
        methods: Iterable[type[Method]] = (),
        ticks_per_step: int = 1,
        render_mode: str | None = None,
    ) -> None:
        source = Scenario(scenario, None, set, methods).source()
        engine = _native.Worlds.of_intruder(source, target, *sizes(ticks_per_step))
        self._worlds = Worlds(engine, render_mode, ticks_per_step)
        self.metadata = self._worlds.metadata
        self.render_mode = render_mode
        self.action_space = self._worlds.action_space()
        self.observation_space = self._worlds.observation_space()
        self.state_space = self._worlds.state_space

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Features, Info]:
        """Starts the run that has this seed. Without one, the seed is drawn from the last that was given."""
        seed = None if seed is None else whole_number("seed", seed, 0)
        super().reset(seed=seed)
        return self._worlds.start([next_seed(self.np_random) if seed is None else seed])[0, 0], {}

    def step(self, action: Any) -> tuple[Features, float, bool, bool, Info]:
        observations, rewards, (ending,) = self._worlds.engine.step(self._worlds.check(action, ()), [None])
        self._worlds.show()
        info = self._worlds.info(0, ending)
        return observations[0, 0], rewards.item(), is_termination(ending), ending == "timeout", info

    def unpack(self, observation: Features) -> dict[str, Features]:
        """The parts of an observation by name: `self`, `route`, `walls` and `guards`."""
        return self._worlds.unpack(observation)

    def state(self) -> Features:
        """The truth, which no observation has."""
        state: Features = self._worlds.engine.state()[0]
        return state

    def render(self) -> Any:
        return self._worlds.render()

    def close(self) -> None:
        self._worlds.close()


class IntruderVectorEnv(PickledByArguments, VectorEnv[Features, Any, Any]):
    """`num_envs` copies of `IntruderEnv`, which one call steps on `threads` threads, or on every core."""

    metadata = {**IntruderEnv.metadata, "autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        scenario: Path = "demo",
        num_envs: int = 8,
        *,
        threads: int | None = None,
        target: str | None = None,
        set: Settings | None = None,
        methods: Iterable[type[Method]] = (),
        ticks_per_step: int = 1,
        render_mode: str | None = None,
    ) -> None:
        source = Scenario(scenario, None, set, methods).source()
        engine = _native.Worlds.of_intruder(source, target, *sizes(ticks_per_step, num_envs, threads))
        self._worlds = Worlds(engine, render_mode, ticks_per_step)
        self._batch = Batch(self._worlds)
        self.metadata = self.metadata | self._worlds.metadata
        self.render_mode = render_mode
        self.num_envs = self._worlds.count
        self.single_action_space = self._worlds.action_space()
        self.single_observation_space = self._worlds.observation_space()
        self.single_state_space = self._worlds.state_space
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Features, Info]:
        """Starts an episode in every world. With one seed, world `i` gets `seed + i`."""
        return self._batch.reset(seed)[:, 0], {}

    def step(self, actions: ArrayLike) -> tuple[Features, Floats, Flags, Flags, Info]:
        observations, rewards, terminated, truncated, info = self._batch.step(
            self._worlds.check(actions, (self.num_envs,))
        )
        return observations[:, 0], rewards[:, 0], terminated, truncated, info

    def unpack(self, observations: Features) -> dict[str, Features]:
        """The parts of the observations by name."""
        return self._worlds.unpack(observations)

    def state(self) -> Features:
        """The truth of each world."""
        return self._worlds.engine.state()

    def render(self) -> Any:
        return self._worlds.render_all()

    def close_extras(self, **kwargs: Any) -> None:
        self._worlds.close()
