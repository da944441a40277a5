"""One incarnation of a guard: the Play stream, from Join to Farewell."""

import logging
import queue
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import grpc
from google.protobuf.json_format import MessageToDict

from guard.channel import connect
from guard.mind import Mind
from guard.radio import Radio
from posse.v1.peer_pb2_grpc import add_PeerServiceServicer_to_server
from posse.v1.world_pb2 import Join, PlayRequest, PlayResponse
from posse.v1.world_pb2_grpc import WorldServiceStub

log = logging.getLogger(__name__)


def live(world: str, join: Join, key: str, listen: str, seeds: list[str], plaintext: bool) -> None:
    """Returns at the world's farewell. Raises grpc.RpcError if the world refuses the guard or is lost."""
    with ExitStack() as cleanup:
        # Each peer's Deliver call holds a thread for up to 2 s.
        server = grpc.server(ThreadPoolExecutor(64), options=[("grpc.so_reuseport", 0)])
        address = f"{listen.rpartition(':')[0]}:{server.add_insecure_port(listen)}"

        requests: queue.Queue[PlayRequest | None] = queue.Queue()
        requests.put(PlayRequest(join=join))
        cleanup.callback(requests.put, None)
        channel = cleanup.enter_context(connect(world))
        stream = WorldServiceStub(channel).Play(iter(requests.get, None), metadata=[("authorization", f"Bearer {key}")])
        briefing = next(stream).briefing

        mind, radio = Mind(briefing), Radio(briefing.identity, address, key, seeds, plaintext)
        add_PeerServiceServicer_to_server(radio, server)
        server.start()
        cleanup.callback(lambda: server.stop(None).wait())
        if not radio.greet():
            log.warning("no other guard answers: check --peer")
        stop = threading.Event()
        cleanup.callback(stop.set)
        threading.Thread(target=radio.keep_greeting, args=[stop], daemon=True).start()
        log.info("joined as %s, listening on %s", briefing.identity.guard, address)

        max_peers = int(MessageToDict(briefing.settings)["radio"]["max_peers"])
        for response in _newest(stream):
            if response.HasField("farewell"):
                log.info("the run is over" if response.farewell.run_finished else "the world has stopped")
                return
            now = response.observation
            peers = radio.in_reach(now)
            reply, outbox = mind.tick(now, radio.inbox.take(now.tick), peers)
            # In lockstep the reply lets the next tick begin, so the peers must hold the guard's messages first.
            radio.send(outbox, peers, max_peers, wait=briefing.lockstep)
            requests.put(PlayRequest(reply=reply))


def _newest(stream: Iterator[PlayResponse]) -> Iterator[PlayResponse]:
    """Skips any backlog, since the world ignores a late reply and the guard would never catch up."""
    arrived: queue.Queue[PlayResponse | grpc.RpcError | None] = queue.Queue()

    def read() -> None:
        try:
            for response in stream:
                arrived.put(response)
                if response.HasField("farewell"):
                    return
            arrived.put(None)
        except grpc.RpcError as error:
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    while (item := arrived.get()) is not None:
        if isinstance(item, grpc.RpcError):
            raise item
        if arrived.empty():
            yield item
