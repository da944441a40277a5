"""Measures the package against the command and against PettingZoo's `pursuit`, as ratios from one run.

It needs `pip install pygame scipy` for `pursuit`. The timings take turns, and each figure is the median of the repeats.
"""

import argparse
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from pettingzoo.sisl import pursuit_v6

import posse
from posse.envs import GuardsEnv, GuardsVectorEnv, IntruderEnv

SETTINGS = {"guards": 8, "particles": 500}
TICKS = 10_000


def command(posse_binary: str) -> float:
    """Ticks a second, without the time that the command takes to start."""

    def seconds(ticks: int) -> float:
        arguments = [f"--set={key}={value}" for key, value in SETTINGS.items()]
        start = time.perf_counter()
        line = [posse_binary, "run", "search", *arguments, "--ticks", str(ticks), "--json"]
        output = subprocess.run(line, env=os.environ | {"RUST_LOG": "off"}, check=True, capture_output=True).stdout
        assert json.loads(output)["ticks"] == ticks
        return time.perf_counter() - start

    return (TICKS - 1) / (seconds(TICKS) - seconds(1))


def stepping() -> float:
    simulation = posse.Simulation("search", set=SETTINGS)
    start = time.perf_counter()
    for _ in range(TICKS):
        simulation.step()
    return TICKS / (time.perf_counter() - start)


def parallel(env: Any, steps: int, radio_share: float = 0) -> float:
    """Steps a second with random actions, of which a further share are to radio.

    Resets count. The actions are drawn beforehand, since choosing them is the policy's work.
    """
    env.reset(seed=1)
    for number, agent in enumerate(env.agents):
        env.action_space(agent).seed(number)
    rng = np.random.default_rng(1)

    def draw(agent: str) -> Any:
        return GuardsEnv.RADIO if rng.random() < radio_share else env.action_space(agent).sample()

    plan = [{agent: draw(agent) for agent in env.agents} for _ in range(steps)]
    start = time.perf_counter()
    for actions in plan:
        env.step(actions)
        if not env.agents:
            env.reset()
    return steps / (time.perf_counter() - start)


def batched(threads: int) -> float:
    env = GuardsVectorEnv("search", 32, threads=threads, set=SETTINGS)
    env.reset(seed=1)
    env.action_space.seed(1)
    plan = [env.action_space.sample() for _ in range(400)]
    start = time.perf_counter()
    for actions in plan:
        env.step(actions)
    return int(env.num_envs) * len(plan) / (time.perf_counter() - start)


def intruder() -> float:
    env = IntruderEnv("demo")
    env.reset(seed=1)
    plan = np.random.default_rng(1).integers(27, size=3000)
    start = time.perf_counter()
    for action in plan:
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()
    return len(plan) / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posse", default="posse", help="the command to compare with")
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    contenders: dict[str, Callable[[], float]] = {
        "posse run": lambda: command(args.posse),
        "Simulation.step": stepping,
        "pursuit": lambda: parallel(pursuit_v6.parallel_env(), 500),
        "GuardsEnv": lambda: parallel(GuardsEnv("search", set=SETTINGS), 10_000),
        "GuardsEnv, much radio": lambda: parallel(GuardsEnv("search", set=SETTINGS), 10_000, radio_share=0.5),
        "GuardsVectorEnv, 1 thread": lambda: batched(1),
        "GuardsVectorEnv, 2 threads": lambda: batched(2),
        "IntruderEnv on demo": intruder,
    }
    repeats = [{name: measure() for name, measure in contenders.items()} for _ in range(args.repeats)]
    for name in contenders:
        print(f"{name:<28} {statistics.median(rates[name] for rates in repeats):>8.0f} steps a second")
    pairs = [
        ("Simulation.step", "posse run"),
        ("GuardsEnv", "pursuit"),
        ("GuardsEnv, much radio", "pursuit"),
        ("GuardsVectorEnv, 2 threads", "GuardsVectorEnv, 1 thread"),
    ]
    for ours, theirs in pairs:
        ratios = sorted(rates[ours] / rates[theirs] for rates in repeats)
        print(f"{ours} / {theirs}: {statistics.median(ratios):.2f} (from {ratios[0]:.2f} to {ratios[-1]:.2f})")


if __name__ == "__main__":
    main()
