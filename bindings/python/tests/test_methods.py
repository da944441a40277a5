import traceback

import numpy as np
import pytest
from conftest import level
from hypothesis import given, settings, strategies as st
from hypothesis.extra.numpy import array_shapes, arrays, boolean_dtypes, floating_dtypes, integer_dtypes

import posse
from posse._encoding import decode, encode

FIELD = "\n".join(["." * 30] * 20)
ADA = '[[guards]]\nname = "ada"\nat = [2.5, 2.5]\n'


class Product(posse.FusionRule):
    def __init__(self, side=2):
        self.side = side

    def send(self, belief):
        return belief.histogram(self.side).astype(np.float32)

    def fuse(self, belief, message):
        return message.data[belief.blocks(self.side)] + 1e-4


class Adopt(posse.FusionRule):
    def send(self, belief):
        return belief.positions[self.rng.choice(len(belief), 50, p=belief.weights / belief.weights.sum())]

    def fuse(self, belief, message):
        return posse.Particles(message.data, np.ones(len(message.data)))


class Mute(posse.FusionRule):
    def send(self, belief):
        self.rng.random()

    def fuse(self, belief, message):
        raise AssertionError("nothing was sent")


def error_of(rule, guard="range"):
    simulation = posse.Simulation("range-bearing", set={"fusion": rule, "particles": 1000})
    simulation.run(ticks=30)
    belief = simulation.belief(guard)
    return np.average(
        np.linalg.norm(belief.positions - simulation.truth().targets["intruder"], axis=1), weights=belief.weights
    )


def test_a_rule_brings_a_ring_and_a_wedge_together():
    assert error_of(Product) < 3 and error_of(Mute) > 10


def test_a_rule_that_sends_nothing_plays_the_run_of_none():
    def play(rule):
        return posse.Simulation("search", set={"fusion": rule, "particles": 100, "belief.defences": False}).run(
            ticks=80
        )

    assert play(Mute) == play("none")


def test_a_rule_may_replace_the_particles_and_repeats_from_the_seed():
    def play(seed):
        simulation = posse.Simulation("search", seed, {"fusion": Adopt, "particles": 200, "belief.defences": False})
        return simulation.run(ticks=10)["state_hash"], len(np.unique(simulation.belief("guard-1").positions, axis=0))

    assert play(1) == play(1) != play(2)


def test_parameters_arrive_in_any_spelling_and_their_bytes_are_counted():
    def bytes_each(rule, **more):
        summary = posse.Simulation("search", set={"fusion": rule, "particles": 100} | more, methods=[Product]).run(
            ticks=10
        )
        return summary["belief_bytes"] / summary["belief_messages"]

    coarse = [
        bytes_each(Product(8)),
        bytes_each({"kind": Product, "side": 8}),
        bytes_each("product", **{"belief.fusion.side": 8}),
    ]
    assert len(set(coarse)) == 1 and 8 * 5 * 4 < coarse[0] < 250 and bytes_each(Product) > 32 * 20 * 4


def test_a_rule_hears_of_readings_and_keeps_its_state_through_a_restart():
    counts = []

    class Counting(Mute):
        def __init__(self):
            self.count = 0

        def on_reading(self, belief, sensor, pose, reading, likelihood):
            self.count += 1
            counts.append(self.count)

        def save(self):
            return np.array([self.count])

        def restore(self, state):
            (self.count,) = state

    faults = [{"kind": "restart", "guard": "ada", "tick": 30}]
    settings = {"fusion": Counting, "particles": 50, "faults": faults, "targets": [{"absent": True}]}
    posse.Simulation(level(FIELD, ADA + 'sensors = [{ kind = "cone" }]'), set=settings).run(ticks=40)
    assert counts.count(1) == 1 and counts[-1] > 25


def test_a_planner_leads_the_guard_and_a_goal_in_a_wall_is_moved_to_floor():
    class Corner(posse.Planner):
        def plan(self, situation):
            assert situation.can_reach([[1.5, 1.5], [9.5, 2.5]]).tolist() == [True, False]
            assert situation.beliefs[0].guard == situation.guard == "ada"
            return (9.5, 2.5)

    path = level("..........\n..........\n.........#", ADA)
    simulation = posse.Simulation(path, set={"planner": Corner, "particles": 50, "targets": [{"absent": True}]})
    simulation.run(ticks=40)
    assert np.linalg.norm(simulation.truth().guards["ada"].position - (9.5, 2.5)) == pytest.approx(1, abs=0.01)


def test_a_layer_subsumes_only_the_effectors_that_it_uses():
    class Stare(posse.Layer):
        def __init__(self, heading):
            self.heading = heading

        def propose(self, situation):
            return posse.Proposal(face=self.heading, say="hm")

    layers = [{"kind": "patrol", "route": [[20.5, 2.5]]}, Stare(heading=90)]
    settings = {"guards.ada.layers": layers, "particles": 50, "targets": [{"absent": True}]}
    simulation = posse.Simulation(level(FIELD, ADA), set=settings)
    simulation.run(ticks=60)
    assert simulation.truth().guards["ada"] == pytest.approx((20.5, 2.5, 90), abs=0.5)


class Drift(posse.MotionModel):
    state_size = 1

    def initial_state(self, count):
        return np.full((count, 1), 0.1)

    def sample(self, grid, positions, state):
        state += 0.1
        return np.column_stack([state[:, 0], np.zeros(len(state))])


def test_a_motion_model_moves_particles_and_targets_with_its_state_and_not_through_walls():
    rows = "\n".join(["." * 12 + "#" + "." * 7] * 4 + ["." * 20])
    target = {"at": [2.5, 0.5], "motion": Drift}
    path = level(rows, '[[guards]]\nname = "ada"\nat = [0.5, 4.5]\nspeed = 0\nlayers = []\nsensors = []')
    simulation = posse.Simulation(path, set={"belief.motion": Drift, "targets": [target], "particles": 300})
    simulation.run(ticks=4)
    assert simulation.truth().targets["intruder"] == pytest.approx((2.5 + 0.2 + 0.3 + 0.4, 0.5))
    simulation.run(ticks=40)
    assert 10 < simulation.truth().targets["intruder"][0] < 12
    assert simulation.belief("ada").mean[0] > 12


class Beacon(posse.Sensor):
    range = 12

    def read(self, grid, pose, target):
        return target + self.rng.normal(0, 0.5, 2) if np.linalg.norm(target - pose.position) < self.range else None

    def likelihood(self, grid, pose, reading, positions):
        is_near = np.linalg.norm(positions - pose.position, axis=1) < self.range
        return ~is_near if reading is None else is_near * np.exp(-2 * np.sum((positions - reading) ** 2, axis=1))


def test_a_sensor_informs_its_bearer_and_a_peer_who_has_none():
    fixed = "speed = 0\nlayers = []\nsensors = []\n"
    path = level(FIELD, f'{ADA}{fixed}[[guards]]\nname = "bob"\nat = [28.5, 18.5]\n{fixed}')
    target = {"at": [8.5, 6.5], "motion": {"kind": "walk", "sigma": 0}}
    simulation = posse.Simulation(path, set={"guards.ada.sensors": [Beacon], "targets": [target], "particles": 500})
    assert simulation.run(ticks=30)["first_detection_tick"] == 1
    for guard in ("ada", "bob"):
        assert np.linalg.norm(simulation.belief(guard).peak - (8.5, 6.5)) < 2.5


def test_a_false_alarm_is_no_detection():
    class Jumpy(Beacon):
        def read(self, grid, pose, target):
            return posse.FalseAlarm([3, 3])

    simulation = posse.Simulation(level(FIELD, ADA), set={"guards.ada.sensors": [Jumpy], "particles": 50})
    assert simulation.run(ticks=3)["first_detection_tick"] is None
    assert simulation.observe()["ada"].readings[0].values.tolist() == [3, 3]


def test_a_method_sees_a_door_close():
    seen = set()

    class Watch(posse.Layer):
        def propose(self, situation):
            seen.add(bool(situation.grid.walkable[2, 4]))

    door = '[[doors]]\nname = "gate"\nat = [4.5, 2.5]\nby_hand = false\nopen = true\nswings = [5]'
    settings = {"guards.ada.layers": [Watch], "particles": 50, "targets": [{"absent": True}]}
    posse.Simulation(level(FIELD, ADA + door), set=settings).run(ticks=10)
    assert seen == {True, False}


def test_an_exception_reaches_the_caller_with_its_traceback_and_a_reset_recovers():
    class Fragile(Product):
        is_armed = True

        def fuse(self, belief, message):
            return 1 / 0 if self.is_armed else None

    simulation = posse.Simulation("search", set={"fusion": Fragile, "particles": 50})
    with pytest.raises(ZeroDivisionError) as caught:
        simulation.run()
    assert traceback.extract_tb(caught.tb)[-1].name == "fuse"
    with pytest.raises(RuntimeError, match="reset"):
        simulation.step()
    Fragile.is_armed = False
    simulation.reset()
    assert simulation.run(ticks=5)["ticks"] == 5


def subclass(base, **members):
    return type("Wrong", (base,), members)


def returning(value):
    return lambda *_: value


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("fusion", subclass(Product, fuse=returning([1, 2])), r"Wrong.fuse returns must have the shape \(50,\)"),
        ("fusion", subclass(Product, fuse=returning(np.full(50, np.nan))), "finite"),
        ("fusion", subclass(Product, fuse=returning(np.full(50, -1))), "logarithm"),
        ("fusion", subclass(Product, send=returning({"a": 1})), "one array of numbers"),
        ("fusion", subclass(Product, send=returning(np.zeros(200_000))), "the limit is 1048576"),
        ("fusion", subclass(Product, tau=2), "belief.fusion: Wrong.tau must be from 0 to 1"),
        ("fusion", subclass(Product, kind="mixture"), "has a fusion rule called `mixture` already"),
        ("fusion", subclass(posse.FusionRule), "must define fuse and send"),
        ("fusion", {"kind": Product, "sid": 1}, "belief.fusion: .*unexpected keyword argument 'sid'"),
        ("fusion", dict, "no subclass"),
        ("fusion", Drift, "unknown fusion rule"),
        ("planner", subclass(posse.Planner, plan=returning((900, 1))), "outside the 64x40 map"),
        ("roles.blank.layers", [subclass(posse.Layer, propose=returning((1, 1)))], "must be a Proposal"),
        ("roles.blank.layers", [subclass(posse.Layer, propose=returning(posse.Proposal(say="")))], "say"),
        ("fusion", subclass(Product, fuse=lambda _, belief, message: belief.weights.fill(1)), "only a copy"),
        ("belief.motion", subclass(posse.MotionModel, sample=lambda *given: given[2] + 1), "new position"),
        ("roles.blank.sensors", [subclass(Beacon, read=returning(False))], "use None"),
        ("roles.blank.sensors", [subclass(Beacon, likelihood=lambda *given: given[-1][:, 0] / 64)], "its `range`"),
        ("belief.motion", subclass(posse.MotionModel, sample=returning(0.1)), r"the shape \(50, 2\)"),
        (
            "roles.blank.sensors",
            [subclass(Beacon, likelihood=lambda *given: np.full(len(given[-1]), 2))],
            "from 0 to 1",
        ),
    ],
)
def test_a_broken_contract_is_named(key, value, message):
    with pytest.raises(posse.InputError, match=message):
        posse.Simulation("search", set={key: value, "particles": 50}).run(ticks=10)


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_scores_count_by_their_ratios_alone(scale):
    class Scaled(Product):
        def fuse(self, belief, message):
            return super().fuse(belief, message).astype(float) * scale

    assert error_of(Scaled) < 3


@settings(derandomize=True, database=None)
@given(arrays(boolean_dtypes() | integer_dtypes() | floating_dtypes(), array_shapes(min_dims=0, min_side=0)))
def test_a_message_arrives_as_it_was_sent(array):
    arrived = decode(encode("it", array))
    assert arrived.shape == array.shape and arrived.dtype == array.dtype.newbyteorder("<")
    assert np.array_equal(arrived, array, equal_nan=array.dtype.kind == "f")


@settings(derandomize=True, database=None)
@given(
    st.binary(max_size=20)
    | st.builds(
        lambda head, rest: bytes(head) + rest, st.tuples(st.integers(0, 13), st.integers(0, 2)), st.binary(max_size=12)
    )
)
def test_any_bytes_are_refused_or_are_an_encoding(data):
    array = decode(data)
    assert array is None or encode("it", array) == data


def test_a_constructor_gets_its_own_copy_of_the_very_values_that_were_given():
    received = []

    class Fussy(Mute):
        def __init__(self, gain=0.5, count=1, extra=0):
            received.append((gain, count, extra))

    def arguments(value, **more):
        posse.Simulation("search", set={"fusion": value, "particles": 50} | more).run(ticks=3)
        return received[-1]

    for extra in (1.0, None, (1, 2.0), {1: 2.0}, np.minimum, float("inf"), "3 m", 2**70):
        assert repr(arguments(Fussy(extra=extra))[2]) == repr(extra)
    table = np.eye(3)
    assert np.array_equal(arguments(Fussy(extra=table))[2], table) and received[-1][2] is not received[-2][2]
    assert repr(arguments(Fussy, **{"belief.fusion.gain": 2.0, "belief.fusion.count": 2})) == "(2.0, 2, 0)"


@pytest.mark.parametrize(("base", "key"), [(Mute, "fusion"), (posse.Planner, "planner")])
def test_a_constructor_s_draws_differ_between_guards_and_seeds_and_repeat(base, key):
    def draws(seed):
        used = set()

        class Biased(base):
            def __init__(self):
                self.bias = self.rng.random()

            def plan(self, _):
                used.add(self.bias)

            send = plan

        posse.Simulation("search", seed, {key: Biased, "particles": 200, "belief.period": 1}).run(ticks=2)
        return used

    assert len(draws(1)) == 4 and draws(1) == draws(1) and not draws(1) & draws(2)


@pytest.mark.parametrize(("width", "height"), [(12, 11), (11, 12)])
def test_a_sensor_is_asked_only_about_positions_on_the_map(width, height):
    class Indexing(Beacon):
        range = 6

        def likelihood(self, grid, pose, reading, positions):
            columns, rows = positions.astype(int).T
            return super().likelihood(grid, pose, reading, positions) * grid.light[rows, columns]

    path = level("\n".join(["." * width] * height), "")
    assert posse.Simulation(path, set={"roles.blank.sensors": [Indexing], "particles": 50}).run(ticks=30)["ticks"] == 30


def test_a_changed_instance_is_refused_and_a_misspelt_hook_is_remarked():
    rule = Product(2)
    rule.side = 8
    with pytest.raises(posse.InputError, match="Product.side has changed"):
        posse.Simulation("search", set={"fusion": rule})
    with pytest.warns(UserWarning, match="did you mean `on_reading`"):
        posse.Simulation("search", set={"fusion": subclass(Product, on_readings=print)})
