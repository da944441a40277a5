"""The guard's parts, with no processes."""

import numpy as np
import pytest

from guard.belief import Belief
from guard.cone import Cone
from guard.duties import Duties
from guard.inbox import Inbox
from guard.mind import Mind
from guard.terrain import WALL, Terrain
from guard.tracker import Tracker
from guard.wire import Tiles, pack_patch
from posse.v1.common_pb2 import TRANSFER_MOVE, Layer
from posse.v1.peer_pb2 import Evidence, HolderRecord, Message, Patch
from posse.v1.world_pb2 import Briefing, ChangedCell, Grid, Observation

ROWS = ["#######", "#.....#", "#.###.#", "#.....#", "#######"]
GRID = Grid(width=7, height=5, cells=bytes(WALL if cell == "#" else 0 for cell in "".join(ROWS)))
DOOR = [ChangedCell(x=3, y=1, terrain=WALL)]


def patrol(*route, **keys):
    layer = Layer(name="beat", behavior={"kind": "patrol"}, **keys)
    layer.behavior.params.update({"route": list(route)})
    return layer


def briefing(*layers):
    result = Briefing(identity={"guard": "me"}, grid=GRID, body={"speed": 1}, layers=layers, targets=["intruder"])
    belief = {"tau": None, "trust": 1, "particles": 50, "motion": {}, "motion_of": {}, "fusion": "evidence"}
    result.settings.update({"belief": belief, "radio": {"delay": 0}, "teaming": {"patience": 8, "retry_after": 10}})
    return result


def at(tick, **keys):
    return Observation(tick=tick, round=1, position={"x": 2.5, "y": 1.5}, **keys)


def message(incarnation=1, **keys):
    return Message(sender={"guard": "peer", "incarnation": incarnation}, **keys)


def test_he_goes_round_a_closed_door_until_it_opens():
    mind = Mind(briefing(patrol([4.5, 1.5])))
    steps = [mind.tick(at(tick, changed_cells=cells), [], [])[0] for tick, cells in enumerate([[], DOOR, []], 1)]
    assert [reply.action.move_to.x for reply in steps] == [3.5, 1.5, 3.5]


def test_a_closed_door_blocks_sight_and_holds_no_belief():
    terrain, beyond = Terrain(GRID), np.array([[5.5, 1.5]])
    belief = Belief(terrain, 500, 0.6, np.random.default_rng(1))

    def in_doorway():
        return belief.weights[(belief.points // 1 == (3, 1)).all(axis=1)].sum()

    assert Cone().missed(terrain, (1.5, 1.5), 0, beyond) == pytest.approx(0.1)
    assert in_doorway() > 0
    terrain.change(DOOR)
    belief.predict()
    assert Cone().missed(terrain, (1.5, 1.5), 0, beyond) == 1
    assert in_doorway() == 0


def test_a_patch_is_packed_as_the_schema_says():
    patch = pack_patch(np.array([[1, 1], [2, 0], [3, 0], [5, 5]]), np.exp([-4.0, -1, -1, 0]), 1)
    assert patch == Patch(side=1, runs=[2, 2, 4093, 1], levels=bytes([48, 48, 96]))
    assert Tiles(patch).likelihood(np.array([[1.5, 1.5], [3.9, 0.1], [4.0, 0.1]])) == pytest.approx(np.exp([-4, -1, 0]))
    with pytest.raises(ValueError, match="do not agree"):
        Tiles(Patch(side=1, runs=[0, 2], levels=b"a"))


def test_evidence_counts_once():
    terrain = Terrain(GRID)
    tracker = Tracker(0, terrain, Belief(terrain, 200, 0.6, np.random.default_rng(1)), 1)
    evidence = Evidence(sequence=1, patches=[pack_patch(np.array([[1, 1]]), np.array([0.5]), 1)])
    weights = []
    for origin in ["peer", "peer", "other"]:
        tracker.hear(origin, evidence, 1, 1)
        weights.append(tracker.belief.weights.tolist())
    assert weights[0] == weights[1] != weights[2]


def test_the_inbox_holds_sorts_and_drops():
    inbox = Inbox()
    first, second = message(2, sequence=1, tick=5), message(2, sequence=2, tick=5)
    inbox.put([second, first, first, message(1, sequence=9, tick=5)])
    assert inbox.take(5) == []
    assert inbox.take(6) == [first, second]
    inbox.put([first])
    assert inbox.take(7) == []
    inbox.put([message(2, sequence=3, tick=7)])
    assert inbox.take(208) == []


def test_his_digest_is_a_rust_guards():
    """A test in `teaming/records.rs` holds the Rust guard to the same number."""
    names = ["drive", "east-wing", "pond", "terrace", "west-wing"]
    sergeant = briefing(*(Layer(name=name, transfer=TRANSFER_MOVE) for name in names))
    sergeant.identity.guard = "sergeant"
    assert Duties(sergeant, Terrain(GRID), None).digest() == 1222435400979415163


def test_a_move_layer_is_his_only_while_the_newest_record_says_so():
    sent = []
    duties = Duties(briefing(), Terrain(GRID), lambda _, message: sent.append(message) or len(sent))
    layer = patrol([4.5, 1.5], transfer=TRANSFER_MOVE)

    def holds_after(holder, tick):
        record = HolderRecord(layer=layer, holder=holder, tick=tick, author="peer")
        duties.hear(message(records={"records": [record]}), at(10))
        return "beat" in duties.patrols(at(10))

    duties.tick(at(1), ["peer"])
    duties.hear(message(offer={"request": {"sequence": 1}, "layer": layer}), at(3))
    assert sent[-1].acceptance.layer == "beat" and not duties.patrols(at(3))
    assert holds_after("me", 4)
    assert holds_after("other", 3), "an older record loses"
    assert holds_after("other", 11), "a record from the future is void"
    assert not holds_after("other", 9)


@pytest.mark.parametrize(
    ("layer", "reason"),
    [
        (patrol([3.5, 2.5]), "he cannot walk to its route"),
        (patrol([4.5, 1.5], requires={"items": ["keys"]}), "he lacks keys"),
        (patrol("nonsense"), "it has no route"),
    ],
)
def test_he_declines_a_patrol_that_he_cannot_run(layer, reason):
    sent = []
    duties = Duties(briefing(), Terrain(GRID), lambda _, message: sent.append(message) or len(sent))
    duties.tick(at(1), ["peer"])
    duties.hear(message(offer={"request": {"sequence": 1}, "layer": layer}), at(3))
    assert sent[-1].declination.reason == reason


def test_a_target_can_be_only_in_the_play_area():
    grid = type(GRID)(width=5, height=1, cells=bytes([0, 0, 0x80 | 100, 0, 0]))
    assert len(Terrain(grid).floor()) == 4
    grid.play_area.add(x=4.5, y=0.5)
    assert Terrain(grid).floor().tolist() == [[3, 0], [4, 0]]
    assert Terrain(grid).in_play(np.array([[0.5, 0.5], [3.5, 0.5], [9.0, 0.5]])).tolist() == [False, True, False]
