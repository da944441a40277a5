"""The layers that the guard runs: requests for work, and the holder records that decide ownership."""

import hashlib
import logging
from collections.abc import Callable

from google.protobuf.json_format import MessageToDict

from guard.terrain import Place, Terrain
from posse.v1 import peer_pb2 as peer
from posse.v1.common_pb2 import TRANSFER_MOVE, Abilities, Layer
from posse.v1.world_pb2 import Briefing, Observation

log = logging.getLogger(__name__)

# Queues a message for one guard, or for all if the name is empty, and returns its sequence.
Send = Callable[[str, peer.Message], int]

RECORDS_PER_MESSAGE = 32


class Duties:
    def __init__(self, briefing: Briefing, terrain: Terrain, send: Send) -> None:
        self._briefing, self._terrain, self._send = briefing, terrain, send
        self._me = briefing.identity.guard
        settings = MessageToDict(briefing.settings)
        self._ask_every = settings["teaming"]["patience"] + settings["teaming"]["retry_after"]
        self._listen_for = 4 + 2 * settings["radio"]["delay"]
        self._own = {layer.name: layer for layer in briefing.layers if layer.transfer != TRANSFER_MOVE}
        self._records = {
            layer.name: self._first_record(layer, self._me)
            for layer in briefing.layers
            if layer.transfer == TRANSFER_MOVE
        }
        self._declined: set[str] = set()
        self._request: tuple[str, int] | None = None
        self._requests = self._ask_at = self._last_tick = self._resume_at = 0

    def patrols(self, now: Observation) -> dict[str, list[Place]]:
        """The routes that the guard is to patrol, by name."""
        held = [r.layer for r in self._records.values() if r.holder == self._me and not r.vacant]
        return {layer.name: route(layer) for layer in [*self._own.values(), *held] if not self._lacks(layer, now)}

    def abilities(self, now: Observation) -> Abilities:
        # The world lists the actions that the body could take, but this guard implements none of them.
        actions = ["walk"] if self._briefing.body.speed else []
        return Abilities(actions=actions, items=[item.kind for item in now.inventory])

    def digest(self) -> int:
        digest = 0
        for name, r in self._records.items():
            text = f"{name}\n{r.holder}\n{r.tick}\n{r.author}\n{str(r.vacant).lower()}"
            digest ^= int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], "big")
        return digest

    def hear(self, message: peer.Message, now: Observation) -> None:
        sender = message.sender
        match message.WhichOneof("payload"):
            case "offer" if (sender.guard, message.offer.request.sequence) == self._request:
                self._request = None
                self._consider(sender.guard, message.offer, now)
            case "request":
                request = peer.MessageId(guard=sender.guard, incarnation=sender.incarnation, sequence=message.sequence)
                refusal = peer.LayerRefusal(request=request, reason="he gives no layers away")
                self._send(sender.guard, peer.Message(refusal=refusal))
            case "records":
                self._publish("", [r for r in message.records.records if r.tick <= now.tick and self._learn(r)])
            case "check_in" if message.check_in.records_digest != self.digest():
                self._publish(sender.guard, list(self._records.values()))

    def tick(self, now: Observation, peers: list[str]) -> None:
        if now.tick > self._last_tick + 1:
            # The guard has missed ticks, so a peer may have taken over one of its vacant layers. Listen before
            # resuming.
            self._resume_at = now.tick + self._listen_for
        self._last_tick = now.tick
        for record in self._records.values():
            if record.holder != self._me:
                continue
            if self._lacks(record.layer, now):
                if not record.vacant:
                    record.vacant = True
                    self._publish("", [record])
            elif record.vacant and now.tick > max(self._resume_at, record.tick):
                record.tick, record.author, record.vacant = now.tick, self._me, False
                self._publish("", [record])
        if peers and self._briefing.body.speed and now.tick >= self._ask_at and not self.patrols(now):
            self._ask(now, peers)

    def _ask(self, now: Observation, peers: list[str]) -> None:
        holders = [r.holder for r in self._records.values() if not r.vacant]
        busiest_first = sorted(peers, key=lambda name: -holders.count(name))
        # Alternate requests go to the busiest peer. The rest go round-robin, since `copy` layers have no records.
        giver = busiest_first[self._requests // 2 % len(peers) if self._requests % 2 else 0]
        request = peer.LayerRequest(
            unwanted=sorted({*self._own, *self._declined}),
            repeat=self._requests >= len(peers),
            motive="idle",
            position=now.position,
            abilities=self.abilities(now),
        )
        self._request = giver, self._send(giver, peer.Message(request=request))
        self._requests += 1
        self._ask_at = now.tick + self._ask_every

    def _consider(self, giver: str, offer: peer.LayerOffer, now: Observation) -> None:
        layer = offer.layer
        if layer.transfer == TRANSFER_MOVE:
            self._records.setdefault(layer.name, self._first_record(layer, giver))
        reason = self._lacks(layer, now)
        if not reason and not all(self._terrain.path((now.position.x, now.position.y), to) for to in route(layer)):
            reason = "he cannot walk to its route"
        if reason:
            log.info("declined %s from %s: %s", layer.name, giver, reason)
            self._declined.add(layer.name)
            declination = peer.LayerDeclination(request=offer.request, layer=layer.name, reason=reason)
            self._send(giver, peer.Message(declination=declination))
            return
        log.info("accepted %s from %s", layer.name, giver)
        self._send(giver, peer.Message(acceptance=peer.LayerAcceptance(request=offer.request, layer=layer.name)))
        # The guard holds a `move` layer only once the giver's record says so.
        if layer.transfer != TRANSFER_MOVE:
            self._own[layer.name] = layer

    def _lacks(self, layer: Layer, now: Observation) -> str:
        """Why the guard cannot run the layer, or an empty string if it can."""
        if layer.behavior.kind != "patrol":
            return "he runs only patrol layers"
        if not route(layer):
            return "it has no route"
        has = self.abilities(now)
        missing = ({"walk", *layer.requires.actions} - {*has.actions}) | ({*layer.requires.items} - {*has.items})
        return f"he lacks {min(missing)}" if missing else ""

    def _learn(self, record: peer.HolderRecord) -> bool:
        """Keeps the record if it supersedes the known one."""
        old = self._records.get(record.layer.name)
        if old and _rank(record) <= _rank(old):
            return False
        if old:
            record.layer.CopyFrom(old.layer)
        self._records[record.layer.name] = record
        return True

    def _publish(self, to: str, records: list[peer.HolderRecord]) -> None:
        for start in range(0, len(records), RECORDS_PER_MESSAGE):
            self._send(to, peer.Message(records=peer.HolderRecords(records=records[start:][:RECORDS_PER_MESSAGE])))

    @staticmethod
    def _first_record(layer: Layer, holder: str) -> peer.HolderRecord:
        return peer.HolderRecord(layer=layer, holder=holder, tick=0, author=holder)


def route(layer: Layer) -> list[Place]:
    """A patrol's waypoints, or none if they are malformed."""
    try:
        return [(float(x), float(y)) for x, y in MessageToDict(layer.behavior.params)["route"]]
    except (KeyError, TypeError, ValueError):
        return []


def _rank(record: peer.HolderRecord) -> tuple[int, str, str, bool]:
    return record.tick, record.author, record.holder, record.vacant
