"""The Python guard among Rust ones."""

import math
import signal
import socket

import grpc
import pytest

from posse.v1.peer_pb2 import HelloRequest
from posse.v1.peer_pb2_grpc import PeerServiceStub

LOCKSTEP = ("--lockstep", "--tick-rate", "1000")
CONE = '[{ kind = "cone", angle = 360, range = 8 }]'
LEVEL = '''
version = 1
seed = 5
[map]
text = """
########################################
#...................#..................#
#...................#..................#
#...................#..................#
#...................#..................#
#...................#..................#
#......................................#
########################################
"""
[belief]
particles = 300
motion = { kind = "walk", sigma = 0.1 }
[squad]
muster = [25.5, 2.5]
'''
ROUTES = """
[roles.blank]
sensors = []
layers = []
speed = 1
[[guards]]
name = "rust"
at = [2.5, 2.5]
layers = [
    { kind = "patrol", name = "west", transfer = "move", route = [[1.5, 1.5], [1.5, 5.5]] },
    { kind = "patrol", name = "across", transfer = "move", route = [[17.5, 1.5], [23.5, 1.5]] },
    { kind = "hold", name = "post", transfer = "move", at = [25.5, 2.5] },
]
[[targets]]
absent = true
"""


def watch(squad, python, rust, target, *flags):
    """Plays 20 ticks in which the Python guard stands at x = 25.5 and the Rust one, behind a wall, at x = 8.5."""
    squad.up(
        f"""{LEVEL}
        [roles.blank]
        sensors = {python}
        layers = []
        [[guards]]
        name = "rust"
        at = [8.5, 2.5]
        sensors = {rust}
        [[targets]]
        {target}
        motion = {{ kind = "walk", sigma = 0.01 }}
        """,
        *LOCKSTEP,
        *("--ticks", "20", *flags),
    )
    guard = squad.recruit()
    trace = squad.play()
    assert (guard.stderr.read(), guard.wait()) == ("the run is over\n", 0)
    return {name: lines[-1]["particles"] for name, lines in trace.items()}


def mass(particles, place, radius=2):
    assert sum(weight for _, _, weight in particles) == pytest.approx(1, abs=0.02)
    return sum(weight for x, y, weight in particles if math.dist((x, y), place) < radius)


@pytest.mark.parametrize(("sensors", "low", "high"), [(CONE, 0.9, 1.02), ("[]", 0, 0.2)], ids=["seen", "control"])
def test_his_sighting_moves_a_rust_belief(squad, sensors, low, high):
    beliefs = watch(squad, sensors, "[]", "at = [30.5, 3.5]")
    assert low <= mass(beliefs["rust"], (30.5, 3.5)) <= high


@pytest.mark.parametrize(
    ("sensors", "fusion", "low", "high"),
    [(CONE, "evidence", 0.9, 1.02), (CONE, "mixture", 0.4, 1.02), ("[]", "evidence", 0, 0.2)],
    ids=["evidence", "sample", "control"],
)
def test_a_rust_sighting_moves_his_belief(squad, sensors, fusion, low, high):
    beliefs = watch(squad, "[]", sensors, "at = [3.5, 3.5]", "--fusion", fusion)
    assert low <= mass(beliefs["recruit-1"], (3.5, 3.5)) <= high


def test_each_clears_the_ground_that_the_other_sees_empty(squad):
    beliefs = watch(squad, CONE, CONE, "absent = true")
    # An even belief has about a fifth of its mass in each disc.
    assert mass(beliefs["rust"], (27.5, 3.5), 4) < 0.03
    assert mass(beliefs["recruit-1"], (8.5, 3.5), 4) < 0.03


@pytest.mark.parametrize("clock", [LOCKSTEP, ("--tick-rate", "25")], ids=["lockstep", "live"])
def test_he_declines_a_post_and_walks_a_patrol_without_seeming_silent(squad, clock):
    squad.up(LEVEL + ROUTES, *clock, "--ticks", "200")
    guard = squad.recruit()
    trace = squad.play()
    said = guard.stderr.read()
    assert "declined post" in said and "patrolling across" in said
    assert [(e["layer"], e["peer"]) for e in squad.logged("layer.released")] == [("across", "recruit-1")]
    assert trace["recruit-1"][-1]["layers"] == ["across"]
    assert "across" not in trace["rust"][-1]["layers"]
    # The waypoints are on either side of the wall, whose only gap is at the bottom.
    for place in [(17.5, 1.5), (20.5, 6.5), (23.5, 1.5)]:
        assert any(math.dist((line["x"], line["y"]), place) < 0.2 for line in trace["recruit-1"])
    assert not squad.logged("peer.silent")


def test_knocked_out_he_is_taken_for_silent_and_then_yields_his_patrol(squad):
    squad.up(LEVEL + ROUTES, *LOCKSTEP, "--ticks", "200")
    guard = squad.recruit()
    squad.ctl("step", "60")
    assert "patrolling across\n" in guard.stderr
    squad.ctl("knock-out", "recruit-1", "--ticks", "80")
    trace = squad.play()
    assert [e["peer"] for e in squad.logged("peer.silent")] == ["recruit-1"]
    assert [e["layer"] for e in squad.logged("layer.reclaimed")] == ["across"]
    assert "released across" in guard.stderr.read()
    assert sum("across" in lines[-1]["layers"] for lines in trace.values()) == 1


def test_he_refuses_a_stranger_and_stops_at_ctrl_c(squad):
    squad.up(LEVEL + ROUTES)
    guard = squad.recruit()
    with grpc.insecure_channel(guard.address) as channel, pytest.raises(grpc.RpcError) as refusal:
        PeerServiceStub(channel).Hello(HelloRequest(protocol_version=1))
    assert refusal.value.code() == grpc.StatusCode.UNAUTHENTICATED
    guard.send_signal(signal.SIGINT)
    assert (guard.stderr.read(), guard.wait()) == ("stopped\n", 0)
    assert squad.wait_for("guard.down")["guard"] == "recruit-1"


@pytest.mark.parametrize(
    ("flags", "error"), [((), "no world answers at"), (("--key-file", "missing.key"), "cannot read the squad's key")]
)
def test_he_says_why_he_cannot_start(squad, flags, error):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        guard = squad.guard("--world", address, "--peer", address, *flags)
        assert guard.stderr.read().startswith(f"error: {error}")
        assert guard.wait() == 1


def test_he_sends_the_key_to_no_world_that_he_cannot_trust(squad):
    assert "finds no one world of yours" in squad.guard().stderr.read()
    assert "pass --plaintext" in squad.guard("--world", "elsewhere.invalid:7400").stderr.read()
