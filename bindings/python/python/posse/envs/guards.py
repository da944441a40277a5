"""The guards as a PettingZoo environment."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete, MultiDiscrete
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray
from pettingzoo import ParallelEnv

from posse import _native
from posse._checks import names, numbers, whole_number
from posse._native import InputError
from posse._scenario import Scenario
from posse._typing import Floats, Path, Settings
from posse.beliefs import Belief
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


def _engine(
    scenario: Scenario, guards: str | Iterable[str] | None, radio_cost: float, sizes: tuple[int, int, int]
) -> _native.Worlds:
    played = None if guards is None else names(guards)
    return _native.Worlds.of_guards(scenario.source(), played, float(numbers("radio_cost", radio_cost, ())), *sizes)


class GuardsEnv(PickledByArguments, ParallelEnv):  # type: ignore[misc]
    """The guards against the scenario's intruders. Each keeps its own filter, and a policy replaces its layers.

    An action is `STAND`, `GO_TO_PEAK`, `WALK` plus a direction from 0 to 7 in steps of 45 degrees, or `RADIO`, which
    sends the guard's news while its last move goes on. Every guard gets 1 for a capture and -1 for an escape, divided
    by the number of targets.

    Args:
        scenario, set, methods: As for `posse.Simulation`.
        guards: The guards to play. The default is all that can walk. The others keep their layers.
        radio_cost: What each belief message takes from the reward of its sender.
        ticks_per_step: The ticks for which one move holds.
        render_mode: `rgb_array`, `human` or `None`.
    """

    STAND = 0
    WALK = 1
    GO_TO_PEAK = 9
    RADIO = 10

    metadata: dict[str, Any] = {"name": "posse_guards_v0", "render_modes": RENDER_MODES}

    def __init__(
        self,
        scenario: Path = "search",
        *,
        guards: str | Iterable[str] | None = None,
        radio_cost: float = 0.001,
        set: Settings | None = None,
        methods: Iterable[type[Method]] = (),
        ticks_per_step: int = 1,
        render_mode: str | None = None,
    ) -> None:
        engine = _engine(Scenario(scenario, None, set, methods), guards, radio_cost, sizes(ticks_per_step))
        self._worlds = Worlds(engine, render_mode, ticks_per_step)
        self._generator = np.random.default_rng()
        self.metadata = self.metadata | self._worlds.metadata
        self.render_mode = render_mode
        self.possible_agents: list[str] = list(self._worlds.agents)
        self.agents: list[str] = []
        self.action_spaces = {agent: self._worlds.action_space() for agent in self.possible_agents}
        self.observation_spaces = {agent: self._worlds.observation_space() for agent in self.possible_agents}
        self.state_space = self._worlds.state_space

    def action_space(self, agent: str) -> Discrete[np.int64]:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> Box[np.float32]:
        return self.observation_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Features], dict[str, Info]]:
        """Starts the run that has this seed. Without one, the seed is drawn from the last that was given."""
        if seed is None:
            seed = next_seed(self._generator)
        else:
            seed = whole_number("seed", seed, 0)
            self._generator = np.random.default_rng(seed)
        observations = self._worlds.start([seed])
        self.agents = list(self._worlds.agents)
        return dict(zip(self.agents, observations[0], strict=True)), {agent: {} for agent in self.agents}

    def step(
        self, actions: Mapping[str, int | np.integer[Any]]
    ) -> tuple[dict[str, Features], dict[str, float], dict[str, bool], dict[str, bool], dict[str, Info]]:
        agents = self._worlds.agents
        if not self.agents:
            raise RuntimeError("no episode is under way; call reset()")
        if actions.keys() != self.action_spaces.keys():
            raise InputError(f"there must be an action for each of {agents}, and there is one for {list(actions)}")
        choices = self._worlds.check([actions[agent] for agent in agents], (len(agents),))
        observations, rewards, (ending,) = self._worlds.engine.step(choices, [None])
        self._worlds.show()
        if ending:
            self.agents = []
        info = self._worlds.info(0, ending)
        return (
            dict(zip(agents, observations[0], strict=True)),
            dict(zip(agents, rewards[0].tolist(), strict=True)),
            dict.fromkeys(agents, is_termination(ending)),
            dict.fromkeys(agents, ending == "timeout"),
            {agent: info.copy() for agent in agents},
        )

    def unpack(self, observation: Features) -> dict[str, Features]:
        """The parts of an observation by name: `self`, `peak`, `belief`, `walls` and `peers`."""
        return self._worlds.unpack(observation)

    def belief(self, agent: str, target: str | None = None) -> Belief:
        """All the particles of an agent's own belief, for a policy that wants more than its observation has."""
        return Belief(**self._worlds.engine.belief(0, agent, target))

    def state(self) -> Features:
        """The truth, which no observation has."""
        state: Features = self._worlds.engine.state()[0]
        return state

    def render(self) -> NDArray[np.uint8] | None:
        return self._worlds.render()

    def close(self) -> None:
        self._worlds.close()


class GuardsVectorEnv(PickledByArguments):
    """`num_envs` copies of `GuardsEnv`, which one call steps on `threads` threads, or on every core.

    Observations, actions and rewards are arrays by world and then by agent. `terminated` and `truncated` are by world.
    A world whose episode has ended starts the next in place of its next step, as Gymnasium's vector environments do.
    """

    def __init__(
        self,
        scenario: Path = "search",
        num_envs: int = 8,
        *,
        threads: int | None = None,
        guards: str | Iterable[str] | None = None,
        radio_cost: float = 0.001,
        set: Settings | None = None,
        methods: Iterable[type[Method]] = (),
        ticks_per_step: int = 1,
        render_mode: str | None = None,
    ) -> None:
        engine = _engine(
            Scenario(scenario, None, set, methods), guards, radio_cost, sizes(ticks_per_step, num_envs, threads)
        )
        self._worlds = Worlds(engine, render_mode, ticks_per_step)
        self._batch = Batch(self._worlds)
        self.metadata = self._worlds.metadata
        self.render_mode = render_mode
        self.num_envs = self._worlds.count
        self.agents: list[str] = list(self._worlds.agents)
        self.single_action_space = self._worlds.action_space()
        self.single_observation_space = self._worlds.observation_space()
        self.single_state_space = self._worlds.state_space
        self.action_space = MultiDiscrete(np.full((self.num_envs, len(self.agents)), self.single_action_space.n))
        self.observation_space = batch_space(
            batch_space(self.single_observation_space, len(self.agents)), self.num_envs
        )

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Features, Info]:
        """Starts an episode in every world. With one seed, world `i` gets `seed + i`."""
        return self._batch.reset(seed), {}

    def step(self, actions: ArrayLike) -> tuple[Features, Floats, Flags, Flags, Info]:
        return self._batch.step(self._worlds.check(actions, (self.num_envs, len(self.agents))))

    def unpack(self, observations: Features) -> dict[str, Features]:
        """The parts of the observations by name."""
        return self._worlds.unpack(observations)

    def belief(self, world: int, agent: str, target: str | None = None) -> Belief:
        """All the particles of an agent's own belief."""
        return Belief(**self._worlds.engine.belief(whole_number("world", world, 0, self.num_envs - 1), agent, target))

    def state(self) -> Features:
        """The truth of each world."""
        return self._worlds.engine.state()

    def render(self) -> tuple[NDArray[np.uint8], ...] | None:
        return self._worlds.render_all()

    def close(self) -> None:
        self._worlds.close()
