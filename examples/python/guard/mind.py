"""One tick of a guard: an observation and messages in, a reply and messages out. It knows nothing of gRPC."""

import dataclasses
import logging
import math

import numpy as np
from google.protobuf.json_format import MessageToDict

from guard.belief import Belief
from guard.cone import Cone
from guard.duties import Duties
from guard.legs import Legs, Patrol
from guard.terrain import Place, Terrain
from guard.tracker import Tracker
from guard.wire import pack_report, unpack_sample
from posse.v1 import world_pb2 as world
from posse.v1.common_pb2 import Point
from posse.v1.peer_pb2 import CheckIn, Message

log = logging.getLogger(__name__)

# Each message with its receiver's name. An empty name means a broadcast.
Outbox = list[tuple[str, Message]]


class Mind:
    def __init__(self, briefing: world.Briefing) -> None:
        self._briefing = briefing
        self._settings = MessageToDict(briefing.settings)
        self._belief = self._settings["belief"]
        self._tau = 0.995 if self._belief["tau"] is None else self._belief["tau"]
        self._trust = self._belief["trust"]
        self._rng = np.random.default_rng(briefing.seed)
        self._terrain = Terrain(briefing.grid)
        self._duties = Duties(briefing, self._terrain, self._send)
        self._legs = Legs(self._terrain)
        self._kinds = {layer.behavior.kind for layer in briefing.layers}
        self._cones: dict[int, Cone] = {}
        keys = {field.name for field in dataclasses.fields(Cone)}
        for index, sensor in enumerate(briefing.sensors):
            if sensor.kind == "cone":
                params = MessageToDict(sensor.params)
                self._cones[index] = Cone(**{k: v for k, v in params.items() if k in keys and v is not None})
            else:
                log.warning("ignoring his %s sensor: he has a model only for a cone", sensor.kind)
        self._trackers: dict[int, Tracker] = {}
        self._patrols: dict[str, Patrol] = {}
        self._stroll: Place | None = None
        self._outbox: Outbox = []
        self._round = self._sequence = self._check_in_at = 0

    def tick(self, now: world.Observation, inbox: list[Message], peers: list[str]) -> tuple[world.Reply, Outbox]:
        self._outbox = []
        self._advance(now)
        reply = world.Reply(tick=now.tick)
        doing = ""
        if not now.knocked_out:
            for message in inbox:
                self._duties.hear(message, now)
                try:
                    self._hear(message, now)
                except ValueError as error:
                    log.warning("dropped a message from %s: %s", message.sender.guard, error)
            for reading in now.readings:
                if reading.sensor in self._cones:
                    self._trackers[reading.target].sense(self._cones[reading.sensor], reading.values, now)
            if self._belief["fusion"] != "silent":
                self._duties.tick(now, peers)
            doing = self._act(now, reply.action)
            if peers and self._belief["fusion"] != "silent":
                self._speak(now, peers, {m.sender.guard for m in inbox if m.check_in.wants_answer})
        if now.wants_report:
            self._report(now, doing, reply.report)
        for _, message in self._outbox:
            message.sender.CopyFrom(self._briefing.identity)
            message.round, message.tick = now.round, now.tick
        return reply, self._outbox

    def _advance(self, now: world.Observation) -> None:
        self._terrain.change(now.changed_cells)
        self._tau = now.tuning.tau if now.tuning.HasField("tau") else self._tau
        self._trust = now.tuning.trust if now.tuning.HasField("trust") else self._trust
        if now.round != self._round:
            self._round = now.round
            for target, name in enumerate(self._briefing.targets):
                sigma = self._belief["motion_of"].get(name, self._belief["motion"]).get("sigma", 0.6)
                belief = Belief(self._terrain, int(self._belief["particles"]), sigma, self._rng)
                self._trackers[target] = Tracker(target, self._terrain, belief, now.tick)
        for target in now.settled:
            self._trackers.pop(target, None)
        for tracker in self._trackers.values():
            tracker.belief.predict()

    def _hear(self, message: Message, now: world.Observation) -> None:
        kind = message.WhichOneof("payload")
        if kind not in ("evidence", "belief") or message.round != now.round:
            return
        sender = message.sender.guard
        origin = message.evidence.origin or sender
        age = now.tick - message.tick + message.evidence.age
        trust = min(self._belief["trust_in"].get(name, self._trust) for name in (sender, origin))
        tracker = self._trackers.get(getattr(message, kind).target)
        if not tracker or not trust or age > self._belief["max_age"] or origin == self._briefing.identity.guard:
            return
        if kind == "evidence":
            tracker.hear(origin, message.evidence, age, trust)
        else:
            tracker.belief.mix(unpack_sample(message.belief), trust, age)

    def _act(self, now: world.Observation, action: world.Action) -> str:
        """Fills in the action, and returns the name of the layer that chose it."""
        here = now.position.x, now.position.y
        routes = self._duties.patrols(now)
        for name in [name for name in self._patrols if name not in routes]:
            log.info("released %s", name)
            del self._patrols[name]
        for name in [name for name in routes if name not in self._patrols]:
            log.info("patrolling %s", name)
            self._patrols[name] = Patrol(self._terrain, routes[name], here)
        doing, point = self._choose(here, now.tick)
        if point:
            action.move_to.x, action.move_to.y = point
            action.face = math.degrees(math.atan2(point[1] - here[1], point[0] - here[0])) % 360
        return doing

    def _choose(self, here: Place, tick: int) -> tuple[str, Place | None]:
        """A fixed stack: the first of pursuing, patrolling and wandering that has somewhere to go."""
        if "pursue" in self._kinds:
            for tracker in self._trackers.values():
                peak, confidence = tracker.belief.peak()
                if confidence >= 0.5 and (point := self._legs.towards(here, peak)):
                    return "pursue", point
        if self._patrols:
            # Several routes take turns, each long enough for a lap of a modest one.
            name = list(self._patrols)[tick // 500 % len(self._patrols)]
            if point := self._patrols[name].step(here):
                return name, point
        if "wander" in self._kinds:
            if self._stroll and (point := self._legs.towards(here, self._stroll)):
                return "wander", point
            x, y = self._rng.choice(self._terrain.around(here, 16)) + 0.5
            self._stroll = x, y
        return "", None

    def _speak(self, now: world.Observation, peers: list[str], waiting: set[str]) -> None:
        radio = self._settings["radio"]
        for tracker in self._trackers.values():
            if evidence := tracker.tell(now.tick, self._tau, self._belief["min_interval"]):
                if not now.reach_unlimited or len(peers) > radio["max_peers"]:
                    evidence.hops_left = int(radio["hops"]) - 1
                self._send("", Message(evidence=evidence))
        listeners = sorted(waiting)
        if now.tick >= self._check_in_at:
            self._check_in_at = now.tick + int(self._settings["teaming"]["check_in_interval"])
            listeners.append("")
        for to in listeners:
            check_in = CheckIn(
                records_digest=self._duties.digest(),
                position=now.position,
                heading=now.heading,
                duties=list(self._patrols)[:64],
                abilities=self._duties.abilities(now),
                next=self._check_in_at,
            )
            self._send(to, Message(check_in=check_in))

    def _report(self, now: world.Observation, doing: str, report: world.Report) -> None:
        report.tau, report.trust = self._tau, self._trust
        for name in [*self._kinds & {"wander"}, *self._patrols, *self._kinds & {"pursue"}]:
            layer = report.layers.add(name=name, won=["legs", "gaze"] if name == doing else [])
            if name in self._patrols:
                layer.places.extend(Point(x=x, y=y) for x, y in self._patrols[name].route[:256])
        if now.wants_beliefs:
            for target, tracker in self._trackers.items():
                sample = tracker.belief.sample(1000 // len(self._trackers))
                report.beliefs.append(pack_report(target, sample, self._terrain.width))
        if now.wants_particles and 0 in self._trackers:
            belief = self._trackers[0].belief
            xs, ys = belief.points.T.tolist()
            report.particles.CopyFrom(world.Particles(xs=xs, ys=ys, weights=belief.weights.tolist()))

    def _send(self, to: str, message: Message) -> int:
        self._sequence += 1
        message.sequence = self._sequence
        self._outbox.append((to, message))
        return self._sequence
