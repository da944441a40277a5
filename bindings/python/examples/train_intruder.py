"""Trains the thief of `demo` with Stable-Baselines3's PPO, and tests it on seeds that it has not seen.

It needs `pip install stable-baselines3`.
"""

import argparse
from collections import Counter
from collections.abc import Callable
from typing import Any, SupportsFloat

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

from posse.envs import IntruderEnv

TICKS_PER_STEP = 3
# Training starts from the seeds 0 to 7, and draws the rest from all 2**63.
TEST_SEEDS = range(1000, 1100)


class RewardProgress(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Also rewards each metre along the route, since a random walk would never reach the loot."""

    def __init__(self, env: IntruderEnv) -> None:
        super().__init__(env)
        self.unpack = env.unpack
        self.metres = 0.0

    def reset(self, **kwargs: Any) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(**kwargs)
        self.advance(observation)
        return observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return observation, float(reward) + 0.05 * self.advance(observation), terminated, truncated, info

    def advance(self, observation: Any) -> float:
        """The metres gained, or 0 where the goal has just changed from the loot to an exit."""
        length = min(float(self.unpack(observation)["route"][0]), 0.99)
        before, self.metres = self.metres, 10 * length / (1 - length)
        return before - self.metres if abs(before - self.metres) < 5 else 0.0


def outcomes(env: IntruderEnv, policy: Callable[[Any], Any]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for seed in TEST_SEEDS:
        observation, info = env.reset(seed=seed)
        while not info:
            observation, _, _, _, info = env.step(policy(observation))
        counts[info["outcome"]] += 1
    return {outcome: counts[outcome] for outcome in ("escape", "capture", "timeout")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=400_000)
    steps = parser.parse_args().steps
    torch.set_num_threads(1)

    # Fewer particles make training faster. The test is against the scenario's own guards.
    def make() -> RewardProgress:
        return RewardProgress(IntruderEnv("demo", set={"particles": 100}, ticks_per_step=TICKS_PER_STEP))

    model = PPO(
        "MlpPolicy", make_vec_env(make, n_envs=8, seed=0), n_steps=256, batch_size=256, learning_rate=1e-3, seed=0
    )
    model.learn(steps)

    env = IntruderEnv("demo", ticks_per_step=TICKS_PER_STEP)
    env.action_space.seed(0)

    def dash(observation: Any) -> int:
        _, x, y = env.unpack(observation)["route"]
        return env.RUN + int(np.round(np.degrees(np.arctan2(y, x)) / 45)) % 8

    print("trained:", outcomes(env, lambda observation: model.predict(observation)[0]), flush=True)
    print("running along the route:", outcomes(env, dash), flush=True)
    print("random:", outcomes(env, lambda _: env.action_space.sample()))


if __name__ == "__main__":
    main()
