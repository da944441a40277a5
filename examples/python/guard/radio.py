"""The client and server of PeerService: peer discovery, and sending and receiving batches."""

import hmac
import logging
import threading
from collections.abc import Iterable, Iterator
from typing import Any

import grpc

from guard.channel import connect, is_loopback
from guard.inbox import Inbox
from guard.mind import Outbox
from posse.v1 import peer_pb2 as peer
from posse.v1.common_pb2 import Identity
from posse.v1.peer_pb2_grpc import PeerServiceServicer, PeerServiceStub
from posse.v1.world_pb2 import Observation

log = logging.getLogger(__name__)

PROTOCOL_VERSION = 1
MAX_BATCH = 256


class Radio(PeerServiceServicer):
    def __init__(self, identity: Identity, address: str, key: str, seeds: list[str], plaintext: bool) -> None:
        self.inbox = Inbox()
        self._me = peer.Contact(identity=identity, address=address)
        self._bearer = f"Bearer {key}"
        self._metadata = [("authorization", self._bearer)]
        self._seeds = seeds
        self._plaintext = plaintext
        self._lock = threading.Lock()
        self._book = {identity.guard: self._me}
        self._stubs: dict[str, Any] = {}
        self._calls: list[grpc.Future[Any]] = []

    def Hello(self, request: peer.HelloRequest, context: grpc.ServicerContext) -> peer.HelloResponse:
        self._check_key(context)
        if request.protocol_version != PROTOCOL_VERSION:
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, f"he speaks version {PROTOCOL_VERSION}")
        self._meet(request.sender, context)
        self._learn(request.book)
        return peer.HelloResponse(book=self._contacts())

    def Deliver(self, batches: Iterator[peer.DeliverRequest], context: grpc.ServicerContext) -> peer.DeliverResponse:
        self._check_key(context)
        for batch in batches:
            caller = batch.sender
            self._meet(caller, context)
            if batch.receiver != self._me.identity.guard:
                context.abort(grpc.StatusCode.NOT_FOUND, f"this is {self._me.identity.guard}")
            if any(message.sender != caller.identity for message in batch.messages):
                context.abort(grpc.StatusCode.INVALID_ARGUMENT, "a message is not the caller's own")
            self.inbox.put(batch.messages)
        return peer.DeliverResponse()

    def greet(self, turn: int = 0) -> bool:
        """Swaps address books with the seeds and one known guard. Returns whether any peer is now known."""
        contacts = self._contacts()
        request = peer.HelloRequest(sender=self._me, book=contacts, protocol_version=PROTOCOL_VERSION)
        addresses = {*self._seeds, contacts[turn % len(contacts)].address} - {self._me.address}
        for call in [self._stub(a).Hello.future(request, timeout=2, metadata=self._metadata) for a in addresses]:
            try:
                self._learn(call.result().book)
            except grpc.RpcError as error:
                log.debug("a greeting failed: %s", error.details())
        return len(self._contacts()) > 1

    def keep_greeting(self, stop: threading.Event) -> None:
        turn = 0
        while not stop.wait(2):
            turn += 1
            self.greet(turn)

    def in_reach(self, now: Observation) -> list[str]:
        """The peers that the guard can call: its two neighbours in name order, and then the nearest first."""
        me = self._me.identity.guard
        known = sorted(contact.identity.guard for contact in self._contacts())
        at = known.index(me)
        names = dict.fromkeys([known[at - 1], known[(at + 1) % len(known)], *now.reach, *known])
        return [name for name in names if name != me and name in known and (now.reach_unlimited or name in now.reach)]

    def send(self, outbox: Outbox, peers: list[str], max_peers: int, wait: bool) -> None:
        """Sends one batch each to the first `max_peers` peers. Receivers of a direct message go first."""
        addressed = {to for to, _ in outbox}
        addresses = {contact.identity.guard: contact.address for contact in self._contacts()}
        # gRPC cancels a call whose future is dropped.
        self._calls = [call for call in self._calls if not call.done()]
        for name in sorted(peers, key=lambda name: name not in addressed)[:max_peers]:
            if messages := [message for to, message in outbox if to in ("", name)]:
                batch = peer.DeliverRequest(sender=self._me, receiver=name, messages=messages[:MAX_BATCH])
                deliver = self._stub(addresses[name]).Deliver
                self._calls.append(deliver.future(iter([batch]), timeout=10 if wait else 2, metadata=self._metadata))
        if wait:
            for call in self._calls:
                if error := call.exception():
                    log.debug("a batch was lost: %s", error)

    def _check_key(self, context: grpc.ServicerContext) -> None:
        shown = str(dict(context.invocation_metadata()).get("authorization", ""))
        if not hmac.compare_digest(shown.encode(), self._bearer.encode()):
            context.abort(grpc.StatusCode.UNAUTHENTICATED, "this call needs the squad's key")

    def _meet(self, caller: peer.Contact, context: grpc.ServicerContext) -> None:
        if caller.identity.run != self._me.identity.run:
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, "he is in another run")
        self._learn([caller])

    def _learn(self, contacts: Iterable[peer.Contact]) -> None:
        with self._lock:
            for contact in contacts:
                # This guard has no TLS, so a call to another host would carry the key in the clear.
                if not self._plaintext and not is_loopback(contact.address):
                    continue
                old = self._book.get(contact.identity.guard)
                newer = not old or contact.identity.incarnation > old.identity.incarnation
                if newer and old is not self._me and contact.identity.run == self._me.identity.run:
                    self._book[contact.identity.guard] = contact

    def _contacts(self) -> list[peer.Contact]:
        with self._lock:
            return list(self._book.values())

    def _stub(self, address: str) -> Any:
        with self._lock:
            if address not in self._stubs:
                self._stubs[address] = PeerServiceStub(connect(address))
            return self._stubs[address]
