import multiprocessing
import pickle

import gymnasium
import numpy as np
import pytest
from conftest import level
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

import posse
from posse.envs import GuardsEnv, GuardsVectorEnv, IntruderEnv, IntruderVectorEnv

SMALL = {"particles": 50}
# Two halls, which a long way round joins.
HALLS = "\n".join(["." * 30] * 4 + ["#" * 29 + "."] * 3 + ["." * 30] * 4)
STILL = {"kind": "walk", "sigma": 0}


def guard(name, x, y, heading=0, more=""):
    eyes = 'sensors = [{ kind = "cone", range = 8, detection = 1 }]'
    return f'[[guards]]\nname = "{name}"\nat = [{x}, {y}]\nheading = {heading}\nlayers = []\n{eyes}\n{more}\n'


def heist(guards, **settings):
    thief = "[[targets]]\nentries = [[1.5, 1.5]]\nobjective = [10.5, 1.5]\nlinger = 4\nevades = true\n"
    return IntruderEnv(level(HALLS, guards + thief), set=SMALL | settings)


@pytest.mark.filterwarnings("error", "ignore:.*non-interactive")
@pytest.mark.parametrize("scenario", ["demo", "heist", "search"])
def test_gymnasium_accepts_the_intruder(scenario):
    check_env(gymnasium.make("posse/Intruder-v0", scenario=scenario, set=SMALL).unwrapped)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scenario", ["search", "heist"])
def test_pettingzoo_accepts_the_guards(scenario):
    parallel_api_test(GuardsEnv(scenario, set=SMALL | {"run.round_ticks": 150}), num_cycles=400)
    parallel_seed_test(lambda: GuardsEnv(scenario, set=SMALL))


@pytest.mark.parametrize("kind", [IntruderVectorEnv, GuardsVectorEnv])
@pytest.mark.parametrize("scenario", ["demo", "heist", "lockdown"])
def test_observations_and_states_stay_in_their_spaces(kind, scenario):
    env = kind(scenario, 2, set=SMALL | {"run.round_ticks": 200}, ticks_per_step=3)
    env.action_space.seed(1)
    assert env.observation_space.contains(env.reset(seed=1)[0])
    for _ in range(80):
        assert env.observation_space.contains(env.step(env.action_space.sample())[0])
        assert all(env.single_state_space.contains(state) for state in env.state())


def trajectory(env, act, steps=25):
    observations = [env.reset(seed=1)[0]] + [env.step(act(step))[0] for step in range(steps)]
    flat = [np.concatenate(list(each.values())) if isinstance(each, dict) else each for each in observations]
    return np.array(flat), env.state()


def test_guards_observe_the_same_wherever_an_unseen_intruder_is():
    def play(x, y):
        path = level(HALLS, guard("ada", 2.5, 1.5) + guard("bob", 4.5, 2.5))
        env = GuardsEnv(path, set=SMALL | {"targets": [{"at": [x, y], "motion": STILL}]})
        return trajectory(env, lambda step: {"ada": [1, 10, 5][step % 3], "bob": [10, 3, 7][step % 3]})

    (first, first_state), (second, second_state), (seen, _) = play(3.5, 9.5), play(20.5, 8.5), play(9.5, 1.5)
    assert np.array_equal(first, second) and not np.array_equal(first_state, second_state)
    assert not np.array_equal(first, seen)


def test_a_guard_learns_of_a_peer_s_sighting_only_when_the_peer_radios():
    def play(bob, x):
        path = level(HALLS, guard("ada", 2.5, 1.5) + guard("bob", 2.5, 9.5))
        env = GuardsEnv(path, set={"particles": 500, "targets": [{"at": [x, 9.5], "motion": STILL}]}, radio_cost=0.01)
        env.reset(seed=1)
        steps = [env.step({"ada": env.STAND, "bob": bob}) for _ in range(9)]
        returns = {name: sum(step[1][name] for step in steps) for name in env.agents}
        return steps[-1][0]["ada"], env.belief("ada"), returns

    (with_sighting, _, returns), (without, _, _) = play(GuardsEnv.STAND, 7.5), play(GuardsEnv.STAND, 25.5)
    assert np.array_equal(with_sighting, without) and returns == {"ada": 0, "bob": 0}
    _, belief, returns = play(GuardsEnv.RADIO, 7.5)
    assert np.linalg.norm(belief.peak - (7.5, 9.5)) < 2
    # One message in every `min_interval` of 3 ticks.
    assert returns == {"ada": 0, "bob": pytest.approx(-0.03)}


def test_the_intruder_observes_the_same_wherever_an_unseen_guard_is():
    def play(x, y):
        return trajectory(heist(guard("ada", x, y)), lambda step: [1, 3, 17][step % 3])

    (first, first_state), (second, second_state) = play(3.5, 9.5), play(20.5, 8.5)
    assert np.array_equal(first, second) and not np.array_equal(first_state, second_state)
    assert not np.array_equal(first, play(12.5, 0.5)[0])


@pytest.mark.parametrize(
    ("rows", "more", "is_seen"),
    [
        (["......", "......", "......"], "", True),
        (["......", "..#...", ".#...."], "", False),
        (["......", "......", "......"], '[[doors]]\nname = "screen"\nat = [0.5, 2.5]\nto = [5.5, 2.5]', False),
    ],
)
def test_the_intruder_knows_a_remote_door_s_state_only_by_sight(rows, more, is_seen):
    def observe(is_open):
        door = f'[[doors]]\nname = "gate"\nat = [4.5, 4.5]\nby_hand = false\nopen = {is_open}\n{more}\n'
        path = level("\n".join(rows + ["......"] * 5), guard("ada", 0.5, 7.5) + door + "[[targets]]\nat = [1.5, 1.5]")
        env = IntruderEnv(path, set=SMALL)
        return env.unpack(env.reset(seed=1)[0])["walls"]

    assert np.array_equal(observe("true"), observe("false")) != is_seen


def follow_route(env):
    observation, info = env.reset(seed=1)
    total = 0
    while not info:
        _, x, y = env.unpack(observation)["route"]
        observation, reward, terminated, truncated, info = env.step(
            env.SNEAK + round(np.degrees(np.arctan2(y, x)) / 45) % 8
        )
        total += reward
    assert info["summary"]["capture_tick"] in (None, info["summary"]["ticks"])
    return info["outcome"], round(total, 3), terminated, truncated


def test_an_escape_and_a_capture_terminate_and_a_timeout_truncates():
    assert follow_route(heist(guard("ada", 3.5, 9.5))) == ("escape", 2, True, False)
    assert follow_route(heist(guard("ada", 5.5, 1.5, 180))) == ("capture", -1, True, False)
    assert follow_route(heist(guard("ada", 3.5, 9.5), **{"run.round_ticks": 5})) == ("timeout", 0, False, True)
    assert follow_route(heist(guard("ada", 3.5, 9.5), ticks=5)) == ("timeout", 0, False, True)
    assert follow_route(heist(guard("ada", 12.5, 3.5, 200), until="detection")) == ("detection", 0, True, False)


def test_the_intruder_throws_and_strikes():
    env = heist(guard("ada", 3.3, 1.5))
    throws, knock_outs, can_strike = env.unpack(env.reset(seed=1)[0])["self"][4:7]
    assert can_strike == 1
    assert env.unpack(env.step(env.THROW + 2)[0])["self"][4] < throws
    after = env.unpack(env.step(env.STRIKE)[0])
    assert after["self"][5] < knock_outs and after["guards"][0].tolist()[::7] == [1, 0]


def test_guards_who_go_to_the_peak_win_sooner_than_random_ones():
    def steps_to_capture(choose):
        env = GuardsEnv("search", set={"particles": 300})
        total = 0
        for seed in range(6):
            env.reset(seed=seed)
            while env.agents:
                _, rewards, terminated, _, _ = env.step({agent: choose() for agent in env.agents})
                total += 1
            assert (rewards["guard-1"] > 0.9) == terminated["guard-1"]
        return total

    rng = np.random.default_rng(1)
    assert 2 * steps_to_capture(lambda: 9 + (rng.random() < 0.3)) < steps_to_capture(lambda: rng.integers(9))


@pytest.mark.parametrize("threads", [1, 2])
def test_each_world_of_a_batch_plays_the_episodes_of_a_single_environment(threads):
    settings = SMALL | {"run.round_ticks": 6}
    batch, single = GuardsVectorEnv("search", 3, threads=threads, set=settings), GuardsEnv("search", set=settings)
    batch.action_space.seed(1)
    assert np.array_equal(batch.reset(seed=10)[0][2], list(single.reset(seed=12)[0].values()))
    for _ in range(20):
        actions = batch.action_space.sample()
        observations, rewards, _, truncated, info = batch.step(actions)
        if single.agents:
            expected, own_rewards, _, own_truncated, own = single.step(
                dict(zip(single.agents, actions[2], strict=True))
            )
            assert rewards[2].tolist() == list(own_rewards.values()) and truncated[2] == own_truncated["guard-1"]
            assert not truncated[2] or info["summary"][2] == own["guard-1"]["summary"]
        else:
            expected, _ = single.reset()
        assert np.array_equal(observations[2], list(expected.values()))


def test_the_batched_intruder_is_gymnasium_s_own_vector_environment_but_faster():
    arguments = {"num_envs": 2, "scenario": "demo", "set": SMALL | {"run.round_ticks": 6}}
    ours = gymnasium.make_vec("posse/Intruder-v0", **arguments)
    theirs = gymnasium.make_vec("posse/Intruder-v0", vectorization_mode="sync", **arguments)
    assert isinstance(ours, IntruderVectorEnv) and np.array_equal(ours.reset(seed=4)[0], theirs.reset(seed=4)[0])
    ours.action_space.seed(1)
    for _ in range(20):
        actions = ours.action_space.sample()
        for own, expected in zip(ours.step(actions)[:4], theirs.step(actions)[:4], strict=True):
            assert np.array_equal(own, expected)


def test_a_guard_whose_process_is_down_observes_zeros():
    faults = [{"kind": "kill", "guard": "guard-1", "tick": 3}, {"kind": "restart", "guard": "guard-1", "tick": 7}]
    env = GuardsEnv("search", set=SMALL | {"faults": faults})
    env.reset(seed=1)
    steps = [env.step(dict.fromkeys(env.agents, env.RADIO)) for _ in range(10)]
    is_up = [bool(step[0]["guard-1"].any()) for step in steps]
    assert is_up[0] and not is_up[3] and is_up[-1] and all(step[1]["guard-1"] <= 0 for step in steps)


def test_misuse_is_named():
    env = IntruderEnv("search", set=SMALL, render_mode="rgb_array")
    with pytest.raises(RuntimeError, match="reset"):
        env.step(0)
    env.reset(seed=2**64 - 1)
    assert env.render().shape == (504, 768, 3)
    for action, message in [(27, "from 0 to 26"), (-1, "from 0 to 26"), (1.5, "whole numbers"), ([1, 2], "shape")]:
        with pytest.raises(posse.InputError, match=message):
            env.step(action)
    assert env.step(np.uint8(1))[1] == 0
    guards = GuardsEnv("search", set=SMALL, guards=["guard-2", "guard-1"])
    guards.reset()
    with pytest.raises(posse.InputError, match="an action for each"):
        guards.step({"guard-1": 0})
    with pytest.raises(posse.InputError, match="unknown guard"):
        GuardsEnv("search", guards="nobody")


def test_a_method_s_exception_comes_back_from_a_worker_thread():
    class Fragile(posse.Planner):
        def plan(self, situation):
            return 1 / (3 - situation.tick) and None

    env = IntruderVectorEnv("search", 4, threads=2, set=SMALL | {"planner": Fragile})
    env.reset(seed=1)
    with pytest.raises(ZeroDivisionError):
        for _ in range(5):
            env.step([0] * 4)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_batch_works_in_a_forked_child():
    env = IntruderVectorEnv("search", 2, threads=2, set=SMALL)
    env.reset(seed=1)
    child = multiprocessing.get_context("fork").Process(target=env.step, args=([0, 0],), daemon=True)
    child.start()
    child.join()
    assert child.exitcode == 0


@pytest.mark.parametrize("kind", [IntruderEnv, GuardsEnv, IntruderVectorEnv, GuardsVectorEnv])
def test_a_pickled_environment_plays_the_same_episodes(kind):
    env = kind("search", set=SMALL | {"guards": 2})
    copy = pickle.loads(pickle.dumps(env))
    np.testing.assert_equal(copy.reset(seed=1), env.reset(seed=1))
