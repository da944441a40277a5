"""Posse's side: W2 through `posse run bench`, and the rest through a small harness."""

import json
import os
import resource
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from work import Floats, Outcome

RELEASE = Path(__file__).parents[2] / "target" / "release"


def call(program: str, *args: object, feed: str = "") -> str:
    command, quiet = [str(RELEASE / program), *map(str, args)], {**os.environ, "RUST_LOG": "off"}
    return subprocess.run(command, input=feed, stdout=subprocess.PIPE, text=True, check=True, env=quiet).stdout


def harness(*args: object, feed: str = "") -> Any:
    return json.loads(call("examples/contender", *args, feed=feed))


def run_range(count: int, readings: Floats, runs: int, seed: int) -> Outcome:
    result = harness("range", count, seed, feed=json.dumps([readings.tolist()] * runs))
    return Outcome(
        result["seconds"] * 1e9 / (runs * len(readings) * count), np.array(result["xs"]), np.array(result["ys"])
    )


def bench(level: Path, count: int, ticks: int, *more: object) -> float:
    """The processor time of one whole command, whose one round lasts to the end."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    call("posse", "run", "bench", "--map", level, "--particles", count, "--ticks", ticks, *more)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def time_sight(level: Path, count: int, ticks: int) -> float:
    """Nanoseconds a particle-step, for the world and the guard together, less what starting up takes."""
    return (bench(level, count, ticks + 1) - bench(level, count, 1)) * 1e9 / (ticks * count)


def trace(level: Path, count: int, ticks: int, *more: object) -> list[Any]:
    """The guard's trace at each tick."""
    with tempfile.NamedTemporaryFile() as file:
        bench(level, count, ticks, "--trace", file.name, *more)
        return [json.loads(line)["guards"][0] for line in file]


def route(level: Path, ticks: int) -> Floats:
    """The guard's x, y and heading at each tick, which do not depend on its belief."""
    return np.array([[guard["x"], guard["y"], guard["heading"]] for guard in trace(level, 1, ticks)])


def posterior(level: Path, count: int, ticks: int) -> Outcome:
    cloud = np.array(trace(level, count, ticks, "--trace-particles")[-1]["particles"])
    return Outcome(0.0, cloud[:, 0], cloud[:, 1])
