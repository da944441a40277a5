import csv
import io
import math
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import PACKAGE, run

import posse

ROBOTS = PACKAGE / "examples/robots.toml"


def test_a_guard_that_is_fed_a_simulation_s_readings_believes_the_same():
    simulation = posse.Simulation("range-bearing", seed=3, set={"particles": 300})
    guards = [posse.Guard("range-bearing", name, seed=3, set={"particles": 300}) for name in sorted(simulation.guards)]
    for _ in range(30):
        simulation.step()
        for guard in guards:
            observation = simulation.observe()[guard.name]
            guard.step(observation.pose, {each.kind: each.values for each in observation.readings}, peers=guards)
    assert simulation.summary()["belief_messages"] > 0
    for guard in guards:
        assert np.array_equal(guard.belief().positions, simulation.belief(guard.name).positions)


def test_none_is_evidence_and_a_sensor_that_is_left_out_is_not():
    def mass_ahead(readings):
        guard = posse.Guard(ROBOTS)
        for _ in range(5):
            guard.step((2.5, 2.5, 0), readings)
        return guard.belief().histogram()[2:4, 5:8].sum()

    assert mass_ahead({"cone": None}) < mass_ahead({}) / 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"readings": {"cone": [1.0]}}, "has the length 2"),
        ({"readings": {"cone": [math.nan, 1]}}, "finite"),
        ({"readings": {"cone": [-40, 900]}}, "wherever the target is"),
        ({"readings": {"cone": [15, 2.5]}}, "wherever the target is"),
        ({"pose": (2.5, 2.5, math.pi / 2), "readings": {"cone": [2.5, 9]}}, "cells and degrees"),
        ({"readings": {"lidar": None}}, "it has cone"),
        ({"readings": {("cone", "cat"): None}}, "unknown target"),
        ({"pose": (99, 1, 0)}, "pose: .*outside"),
        ({"pose": (1, 1)}, "x, y and heading"),
        ({"tick": 5}, "ticks must rise"),
        ({"peers": [posse.Guard(ROBOTS)]}, "different guards"),
    ],
)
def test_a_bad_row_is_refused_and_changes_nothing(arguments, message):
    guard = posse.Guard(ROBOTS)
    guard.step((2.5, 2.5, 0), tick=5)
    before = guard.belief()
    with pytest.raises(posse.InputError, match=message):
        guard.step(**{"pose": (2.5, 2.5, 0)} | arguments)
    assert guard.tick == 5 and np.array_equal(guard.belief().positions, before.positions)


def test_a_pose_just_inside_a_wall_is_moved_out():
    guard = posse.Guard(ROBOTS)
    guard.step((0.9, 2.5, 0), {"cone": (4.5, 2.5)})
    assert np.linalg.norm(guard.belief().peak - (4.5, 2.5)) < 1


def test_metres_have_y_upwards_and_yaw_anticlockwise():
    survey = posse.Guard(ROBOTS, set={"map.origin": [1, 2, math.pi / 2]}).survey
    assert survey.to_metres([0, 12]) == pytest.approx([1, 2])
    start, ahead = survey.to_cells([[0, 3], [math.cos(0.3), 3 + math.sin(0.3)]])
    x, y = ahead - start
    assert survey.to_heading(0.3) == pytest.approx(math.degrees(math.atan2(y, x)) % 360, abs=0.01)


def test_the_example_follows_the_person_in_a_log_however_it_was_saved():
    script, log = PACKAGE / "examples/from_log.py", PACKAGE / "examples/robots.csv"
    printed = run(sys.executable, script).stdout
    last_seen = [row for row in csv.DictReader(io.StringIO(log.read_text())) if row["seen_x"]][-1]
    for row in list(csv.DictReader(io.StringIO(printed)))[-2:]:
        peak = float(row["peak_x"]), float(row["peak_y"])
        assert math.dist(peak, (float(last_seen["seen_x"]), float(last_seen["seen_y"]))) < 0.6

    Path("excel.csv").write_text(
        log.read_text().replace(",", " , ").replace("time", "Time") + ",,,,,,\n\n", encoding="utf-8-sig", newline="\r\n"
    )
    assert run(sys.executable, script, "excel.csv").stdout == printed


def test_stone_soup_finds_that_fusion_helps():
    alone, fused = run(sys.executable, PACKAGE / "examples/stone_soup.py").stdout.splitlines()
    assert float(fused.split()[2]) < 2 < float(alone.split()[2])
