"""Holds messages until they are due, and drops stale and duplicate ones."""

import threading
from collections.abc import Iterable

from posse.v1.peer_pb2 import Message

LIFETIME = 200
CAPACITY = 4096


class Inbox:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: dict[tuple[str, int, int], Message] = {}
        self._heard: dict[tuple[str, int, int], int] = {}
        self._incarnations: dict[str, int] = {}

    def put(self, messages: Iterable[Message]) -> None:
        with self._lock:
            for message in messages:
                sender = message.sender
                self._incarnations[sender.guard] = max(sender.incarnation, self._incarnations.get(sender.guard, 0))
                if len(self._held) < CAPACITY:
                    self._held[sender.guard, sender.incarnation, message.sequence] = message

    def take(self, tick: int) -> list[Message]:
        """The messages sent before `tick`, sorted by sender and sequence so that arrival order does not matter."""
        due = []
        with self._lock:
            self._heard = {key: sent for key, sent in self._heard.items() if tick - sent <= LIFETIME}
            for key in sorted(self._held):
                if tick <= self._held[key].tick <= tick + LIFETIME:
                    continue
                message = self._held.pop(key)
                current = key[1] == self._incarnations[key[0]]
                if current and abs(tick - message.tick) <= LIFETIME and key not in self._heard:
                    self._heard[key] = message.tick
                    due.append(message)
        return due
