import _thread
import copy
import pickle
import threading
import warnings
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from conftest import REFERENCE, level, run, summary_of

import posse

SMALL = {"particles": 100}


@pytest.mark.parametrize(
    ("scenario", "settings", "limits"),
    [
        ("search", {}, {}),
        ("search", {"radio.loss": 0.3, "fusion": "mixture"}, {"until": "detection"}),
        ("search", {"guards": 6}, {"ticks": 300}),
        ("search", {"until": "capture"}, {"ticks": 1000}),
        ("heist", {"belief.motion": {"kind": "walk", "sigma": "0.4 m"}}, {"ticks": 120}),
    ],
)
def test_a_run_is_that_of_the_command(scenario, settings, limits):
    summary = posse.Simulation(scenario, seed=5, set=SMALL | settings).run(**limits)
    texts = {
        key: "{kind='walk',sigma='0.4 m'}" if isinstance(value, dict) else value for key, value in settings.items()
    }
    flags = [f"--set={key}={value}" for key, value in (SMALL | texts | limits).items()]
    assert summary == summary_of(scenario, "--seed=5", *flags)


def test_stepping_looking_and_resetting_change_nothing():
    simulation = posse.Simulation("search", seed=1, set=SMALL, score=True)
    simulation.run(ticks=7)
    simulation.reset(9)
    simulation.run(ticks=10)
    for _ in range(10):
        simulation.step()
        simulation.observe()
        simulation.belief("guard-1").weights[:] = 0
        simulation.render(size=64)
    summary = simulation.run(ticks=50, until=lambda each: each.ticks == 30)
    assert summary == summary_of("search", "--seed=9", "--particles=100", "--ticks=30", "--score")


def test_a_second_run_waits_for_the_next_event():
    simulation = posse.Simulation("search", set=SMALL)
    assert [simulation.run(until="capture")["captures"] for _ in range(3)] == [1, 2, 3]


def test_a_step_returns_the_events_of_the_log():
    simulation = posse.Simulation("search", set=SMALL)
    events = []
    while not simulation.is_over:
        events += simulation.step()
    (capture,) = [event for event in events if event.name == "target.captured"]
    assert (capture.tick, capture.subject) == (simulation.summary()["capture_tick"], "intruder")
    assert simulation.truth().at_large == []


def test_beliefs_readings_and_the_exact_filter_agree_with_the_truth():
    simulation = posse.Simulation("range-bearing", set={"fusion": "evidence", "belief.trust": 1}, score=True)
    simulation.run(ticks=40)
    truth, belief, exact = simulation.truth(), simulation.belief("range"), simulation.exact()
    target = truth.targets["intruder"]
    assert belief.positions.shape == (len(belief), 2) and belief.weights.sum() == pytest.approx(1, abs=1e-4)
    assert exact.shape == belief.histogram().shape == simulation.grid.walkable.shape
    row, column = np.unravel_index(exact.argmax(), exact.shape)
    for estimate in (belief.mean, belief.peak, (column, row)):
        assert np.linalg.norm(estimate - target) < 3
    distances = []
    for _ in range(10):
        simulation.step()
        (reading,) = simulation.observe()["range"].readings
        distances += [] if reading.values is None else [reading.values[0]]
    assert np.mean(distances) == pytest.approx(np.linalg.norm(truth.guards["range"].position - target), abs=1.5)


def test_a_grid_is_indexed_by_row_and_positions_by_x():
    grid = posse.Grid(".#.5\n...~")
    assert grid.walkable.tolist() == [[True, False, True, True], [True, True, True, False]]
    assert grid.is_walkable([[1.5, 0.5], [0.5, 1.5], [-1, 0], [1e30, 0]]).tolist() == [False, True, False, False]
    assert grid.visibility((0.5, 0.5), [[2.5, 0.5], [0.5, 1.5], [99, 0]]).tolist() == [0, 1, 0]
    assert grid.can_move([[0.5, 0.5], [0.5, 1.5]], [[2.5, 0.5], [2.5, 1.5]]).tolist() == [False, True]
    assert grid.distances([(0.5, 0.5)]).tolist() == [[0, np.inf, 4, 5], [1, 2, 3, np.inf]]
    assert grid.occlusion[0].tolist() == [0, 1, 0, 0.5]


def test_controlled_guards_and_intruders_do_as_they_are_told():
    rows = "..........\n.#########\n.........."
    path = level(
        rows,
        '[[guards]]\nname = "ada"\nat = [3.5, 0.5]\n[[guards]]\nname = "bob"\nat = [9.5, 0.5]\nspeed = 0\nlayers = []\n[[targets]]\nat = [9.5, 2.5]',
    )
    simulation = posse.Simulation(path, set=SMALL, control=["ada", "intruder"])
    assert simulation.belief("ada").tick == 1
    for _ in range(40):
        simulation.step({"ada": posse.GuardAction(goal=np.array([2.5, 2.5]), radio=False)})
    assert simulation.observe()["ada"].pose[:2] == pytest.approx((2.5, 2.5))
    simulation.step({"intruder": posse.IntruderAction(heading=180)})
    assert simulation.observe()["intruder"].position[0] < 9.5


@pytest.mark.parametrize("setting", ["radio.loss=2", "belief.particle=5", "fusion=evidnce", "map=absent.tmx"])
def test_bad_input_raises_the_message_of_the_command(setting):
    key, value = setting.split("=")
    with pytest.raises(posse.InputError) as caught:
        posse.Simulation("search", set={key: value})
    assert run(REFERENCE, "run", "search", "--set", setting, check=False).stderr == f"error: {caught.value}\n"


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda each: each.run(ticks=-1), "ticks must be a whole number"),
        (lambda each: each.run(until="captured"), "until: .*capture"),
        (lambda each: each.reset(1.5), "seed must be a whole number"),
        (lambda each: each.belief("gaurd-1"), "guard-1"),
        (lambda each: each.belief("guard-1", "thief"), "unknown target"),
        (lambda each: each.exact(), "score=True"),
        (lambda each: each.step({"guard-2": posse.GuardAction()}), "not controlled"),
        (lambda each: each.step({"guard-1": posse.IntruderAction()}), "must be a posse.GuardAction"),
        (lambda each: each.step({"guard-1": posse.GuardAction(face=np.nan)}), "finite"),
        (lambda each: each.step({"guard-1": posse.GuardAction(goal=(1, 2, 3))}), "guard-1.goal"),
        (lambda each: each.step({"guard-1": posse.GuardAction(goal=(300, 3))}), "outside the 64x40 map"),
        (lambda _: posse.Simulation("coverage").run(until="capture"), "never end"),
        (lambda each: each.grid.is_walkable([1, 2, 3]), "x and y"),
    ],
)
def test_a_mistake_is_named_and_leaves_the_run_as_it_was(mistake, message):
    simulation, untouched = (posse.Simulation("search", set=SMALL, control="guard-1") for _ in range(2))
    with pytest.raises(posse.InputError, match=message):
        mistake(simulation)
    assert simulation.run(ticks=5) == untouched.run(ticks=5)


def test_what_the_command_remarks_is_a_warning():
    Path("room.txt").write_text("........\n" * 8)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        posse.Simulation("heist", set={"map": Path("room.txt")} | SMALL)
    assert caught and all("this map drops" in str(each.message) and each.filename == __file__ for each in caught)


def test_an_endless_run_lets_other_threads_work_and_stops_on_an_interrupt():
    simulation = posse.Simulation("search", set=SMALL)

    def interrupt_once_it_runs():
        # The simulation is borrowed for exactly as long as `run` is in Rust, so this proves that the lock is free.
        with pytest.raises(RuntimeError):
            while True:
                simulation.ticks  # noqa: B018
        _thread.interrupt_main()

    thread = threading.Thread(target=interrupt_once_it_runs)
    with pytest.raises(KeyboardInterrupt):
        thread.start()
        simulation.run(until="never")
    thread.join()
    ticks = simulation.run(ticks=1)["ticks"]
    assert simulation.summary() == summary_of("search", "--particles=100", f"--ticks={ticks}")


def test_a_recording_replays_and_overwrites_nothing_else():
    simulation = posse.Simulation("search", set=SMALL)
    simulation.run(ticks=5)
    with simulation.record("part.mcap"):
        simulation.run(ticks=10)
    assert simulation.run(ticks=5) == summary_of("search", "--particles=100", "--ticks=20")
    run(REFERENCE, "replay", "part.mcap", "--png", "frame.png", "--tick", 15)
    assert Path("frame.png").stat().st_size > 0

    Path("thesis.tex").write_text("years of work")
    with pytest.raises(posse.InputError, match="thesis.tex"), simulation.record("thesis.tex"):
        simulation.step()
    assert Path("thesis.tex").read_text() == "years of work"


def test_it_draws_itself():
    simulation = posse.Simulation("search", set=SMALL)
    before = simulation.render(size=128)
    simulation.plot()
    simulation.run(ticks=5)
    assert before.shape == (80 + 24, 128, 3) and (before != simulation.render(size=128)).any()
    assert simulation._repr_png_().startswith(b"\x89PNG")
    ax = simulation.plot("guard-2")
    assert np.allclose(ax.images[1].get_array(), simulation.belief("guard-2").histogram(), atol=1e-5)
    plt.close("all")


def test_a_controller_that_plays_on_still_sees_the_tick_that_it_decides():
    simulation = posse.Simulation("search", set=SMALL | {"ticks": 2}, control="guard-1")
    seen = []
    for _ in range(4):
        simulation.step()
        seen.append((simulation.belief("guard-1").tick, simulation.is_over))
    assert seen == [(2, False), (2, True), (4, True), (5, True)]


def test_a_map_can_be_copied_and_pickled_as_it_is_now():
    fixtures = '[light]\nambient = 0.2\n[[lamps]]\nat = [1.5, 1.5]\nswitches = [2]\n[[doors]]\nname = "gate"\nat = [4.5, 1.5]\nby_hand = false\nopen = true\nswings = [2]\n[[doors]]\nname = "door"\nat = [6.5, 1.5]\nswings = [2]'
    path = level("........\n" * 8, fixtures)
    simulation = posse.Simulation(
        path, set=SMALL | {"guards": 1, "roles.blank.layers": [], "targets": [{"absent": True}]}
    )
    simulation.run(ticks=3)
    assert not simulation.grid.walkable[1, 4] and simulation.grid.light.max() == 0.2
    for original in (simulation.belief("guard-1").grid, simulation.grid):
        for grid in (copy.deepcopy(original), pickle.loads(pickle.dumps(original))):
            for name in ("walkable", "in_play", "occlusion", "light"):
                assert np.array_equal(getattr(grid, name), getattr(original, name))
