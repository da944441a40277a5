"""The intruder as a reinforcement-learning environment, shaped like Gymnasium's. See docs/python.md."""

import argparse
import json
import math
import os
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import numpy as np

from guard.channel import connect
from guard.terrain import Floats, Terrain
from posse.v1.observer_pb2 import ControlRequest, Frame, Restart, Scene, Steer, WatchRequest
from posse.v1.observer_pb2_grpc import ObserverServiceStub

# 0 stands still, 1 to 8 sneak at 0, 45, ... degrees, and 9 to 16 run likewise.
ACTIONS = [Steer()] + [Steer(heading=45 * turn, running=running) for running in (False, True) for turn in range(8)]
REWARDS = {"escape": 1.0, "capture": -1.0}
FLAGS = "--lockstep --paused --no-viewer --listen 0 --observer-listen 0 --log-format json"


class IntruderEnv:
    """An observation is the intruder's x, y and share of the loot, and then each guard's x, y and heading."""

    scene: Scene
    frame: Frame

    def __init__(self, *arguments: str) -> None:
        """The arguments are those of `posse up`, such as a scenario."""
        self._command = [os.environ.get("POSSE", "posse"), "up", *arguments, *FLAGS.split()]
        self._squad: ExitStack | None = None

    def reset(self, *, seed: int | None = None) -> tuple[Floats, dict[str, Any]]:
        """With a seed, starts a new squad, since no order reseeds a world. Without one, starts the next round."""
        if seed is not None or not self._squad:
            self._launch(1 if seed is None else seed)
        elif not self.frame.outcome:
            self._order(restart=Restart())
            self._tick()
        self._tick()
        return self._observe(), {"tick": self.frame.tick}

    def step(self, action: int) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        """Plays one tick, and returns the observation, the reward, terminated, truncated and details."""
        if not self._squad or self.frame.outcome:
            raise RuntimeError("no episode is in progress: call reset()")
        loot = self.frame.targets[0].loot
        self._order(steer=ACTIONS[action])
        self._tick()
        outcome: str = self.frame.outcome
        reward = REWARDS.get(outcome, 0.0) + max(0.0, self.frame.targets[0].loot - loot)
        info = {"tick": self.frame.tick, "outcome": outcome}
        return self._observe(), reward, outcome in REWARDS, outcome == "timeout", info

    def close(self) -> None:
        if self._squad:
            self._squad.close()
            self._squad = None

    def _launch(self, seed: int) -> None:
        self.close()
        self._squad = squad = ExitStack()
        # Secrets of its own keep this squad apart from the user's, and from other environments.
        folder = squad.enter_context(tempfile.TemporaryDirectory())
        token = Path(folder, "observer.token")
        env = {k: v for k, v in os.environ.items() if not k.startswith("POSSE_")}
        env |= {"POSSE_RUNTIME_DIR": folder, "RUST_LOG": "info"}
        command = [*self._command, "--seed", str(seed)]
        process = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        squad.callback(process.wait)
        squad.callback(process.terminate)
        log, said = process.stderr, ""
        assert log
        while "world.started" not in (line := log.readline()):
            said += line
            if not line:
                self.close()
                raise RuntimeError(f"`posse up` did not start: {said}")
        # Each process would otherwise wait a moment for its log to be read as it stops.
        threading.Thread(target=lambda: all(log), daemon=True).start()

        self._metadata = [("authorization", f"Bearer {token.read_text().strip()}")]
        self._stub = ObserverServiceStub(squad.enter_context(connect(json.loads(line)["observer"])))
        self._stream = self._stub.Watch(WatchRequest(), metadata=self._metadata)
        self.scene, self.frame = next(self._stream).scene, next(self._stream).frame
        while not all(guard.up for guard in self.frame.guards):
            self.frame = next(self._stream).frame
        self._order(play="")

    def _order(self, **order: Any) -> None:
        self._stub.Control(ControlRequest(**order), metadata=self._metadata, timeout=60)

    def _tick(self) -> None:
        # Control returns before the tick is played, and the old tick's frame comes again with every order.
        tick = self.frame.tick
        self._order(step=1)
        while self.frame.tick == tick:
            self.frame = next(self._stream).frame

    def _observe(self) -> Floats:
        me = self.frame.targets[0]
        guards = [value for g in self.frame.guards for value in (g.position.x, g.position.y, g.heading)]
        return np.array([me.position.x, me.position.y, me.loot, *guards])


class Dash:
    """A policy that runs to the objective, waits there, and runs to the nearest exit, whoever is looking."""

    def __init__(self, env: IntruderEnv) -> None:
        self._env, self._terrain = env, Terrain(env.scene.grid)
        self._way: list[tuple[float, float]] = []

    def __call__(self, observation: Floats) -> int:
        x, y, loot = observation[:3]
        plan = self._env.scene.targets[0]
        if not plan.HasField("objective"):
            return 0
        goals = self._env.frame.targets[0].exits if loot >= 1 else [plan.objective]
        if not self._way:
            ways = [self._terrain.path((x, y), (goal.x, goal.y)) for goal in goals]
            self._way = min(filter(None, ways), key=len, default=[])
        while self._way and math.dist((x, y), self._way[0]) < 0.3:
            self._way.pop(0)
        if not self._way:
            return 0
        return 9 + round(math.degrees(math.atan2(self._way[0][1] - y, self._way[0][0] - x)) / 45) % 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other arguments go to `posse up`.")
    parser.add_argument("--episodes", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1, help="that of the first episode")
    args, rest = parser.parse_known_args()
    with closing(IntruderEnv(*rest)) as env:
        for seed in range(args.seed, args.seed + args.episodes):
            observation, _ = env.reset(seed=seed)
            policy, rewards, done, start = Dash(env), [], False, time.perf_counter()
            while not done:
                observation, reward, terminated, truncated, info = env.step(policy(observation))
                rewards.append(reward)
                done = terminated or truncated
            rate = len(rewards) / (time.perf_counter() - start)
            print(
                f"seed {seed}: {info['outcome']}, {len(rewards)} steps, return {sum(rewards):.2f}, {rate:.0f} steps/s"
            )


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        pass
    except FileNotFoundError as error:
        raise SystemExit(f"error: {error}: put `posse` on your path, or set POSSE to the binary") from None
    except RuntimeError as error:
        raise SystemExit(f"error: {error}") from None
