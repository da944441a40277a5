"""The reinforcement-learning environment."""

from contextlib import closing

import numpy as np
import pytest

from intruder import Dash, IntruderEnv

HEIST = """
version = 1
map.builtin = "field"
belief.particles = 50
run.round_ticks = 60
[[guards]]
at = [40.5, 40.5]
[[guards]]
at = [42.5, 40.5]
[[targets]]
at = [5.5, 5.5]
objective = [9.5, 5.5]
linger = 3
"""


@pytest.fixture
def env(tmp_path):
    (tmp_path / "heist.toml").write_text(HEIST)
    with closing(IntruderEnv(str(tmp_path / "heist.toml"))) as env:
        yield env


def test_a_step_is_one_tick_and_moves_the_intruder(env):
    before, info = env.reset(seed=1)
    for tick, (action, move) in enumerate([(1, (0.2, 0)), (11, (0, 0.4)), (0, (0, 0))] * 5, info["tick"] + 1):
        after, _, _, _, info = env.step(action)
        assert info["tick"] == tick
        assert after[:2] - before[:2] == pytest.approx(move, abs=1e-4)
        before = after


def test_episodes_end_and_reset(env):
    def finish(policy, observation):
        total = 0
        while True:
            observation, reward, terminated, truncated, info = env.step(policy(observation))
            total += reward
            if terminated or truncated:
                return info["outcome"], terminated, pytest.approx(total)

    start, _ = env.reset(seed=1)
    assert finish(Dash(env), start) == ("escape", True, 2)
    with pytest.raises(RuntimeError, match="reset"):
        env.step(0)
    assert list(env.reset()[0][:3]) == [5.5, 5.5, 0]
    assert env.step(1)[0][0] > 5.5
    start, _ = env.reset()
    assert list(start[:3]) == [5.5, 5.5, 0]
    assert finish(lambda _: 0, start) == ("timeout", False, 0)


def test_a_seed_repeats(env):
    def episode(seed):
        actions = np.random.default_rng(0).integers(17, size=40)
        return np.array([env.reset(seed=seed)[0], *(env.step(action)[0] for action in actions)])

    first = episode(7)
    assert not np.array_equal(first, episode(8))
    assert np.array_equal(first, episode(7))
