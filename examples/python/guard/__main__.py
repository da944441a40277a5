"""Adds a guard to a running squad."""

import argparse
import json
import logging
import os
import signal
import subprocess
import sys
import uuid
from pathlib import Path

import grpc

from guard.channel import is_loopback
from guard.life import live
from guard.radio import PROTOCOL_VERSION
from posse.v1.world_pb2 import Join


def ask_posse(*arguments: str) -> list[str]:
    """The lines that a `posse` command prints, or none if it cannot be run."""
    try:
        command = [os.environ.get("POSSE", "posse"), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    except (OSError, subprocess.CalledProcessError):
        return []


def read_key(file: str | None) -> str:
    file = file or next((line.split(maxsplit=1)[1] for line in ask_posse("secrets") if line.startswith("key ")), None)
    if not file:
        sys.exit("error: cannot run `posse secrets` to find the key: pass --key-file, or set POSSE to the binary")
    try:
        return Path(file).read_text().strip()
    except (OSError, UnicodeError) as error:
        sys.exit(f"error: cannot read the squad's key, whose file `posse secrets` names: {error}")


def find_squad(world: str | None) -> tuple[str, list[str]]:
    """The user's own world and guards. Another user's process could be on the usual ports, and would get the key."""
    lines = ask_posse("ctl", "addresses")
    found = json.loads(lines[0]) if lines else None
    if found and world in (None, found["world"]):
        return found["world"], found["guards"]
    if not world:
        sys.exit("error: `posse ctl addresses` finds no one world of yours: start `posse up`, or pass --world")
    return world, []


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m guard", description=__doc__)
    parser.add_argument("name", nargs="?", help="a guard of the scenario, or recruit-N (default: a new recruit)")
    parser.add_argument("--world", help="the world's HOST:PORT (default: your own on this machine)")
    parser.add_argument("--peer", action="append", help="any other guard's HOST:PORT (default: your own guards)")
    parser.add_argument("--listen", default="127.0.0.1:0", help="the IP:PORT that peers call (default: a free port)")
    parser.add_argument("--key-file", default=os.environ.get("POSSE_KEY_FILE"), help="(default: from `posse secrets`)")
    parser.add_argument("--plaintext", action="store_true", help="go beyond loopback, although he has no TLS")
    args = parser.parse_args()
    world, own_guards = find_squad(args.world)
    seeds = args.peer or own_guards
    if not args.plaintext and not all(map(is_loopback, [world, args.listen, *seeds])):
        sys.exit("error: beyond loopback the key would travel in the clear: on a private network, pass --plaintext")
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)

    join = Join(protocol_version=PROTOCOL_VERSION)
    if args.name:
        join.guard = args.name
    else:
        join.recruit_key = uuid.uuid4().hex
    try:
        live(world, join, read_key(args.key_file), args.listen, seeds, args.plaintext)
    except KeyboardInterrupt:
        print("stopped", file=sys.stderr)
    except grpc.RpcError as error:
        if error.code() == grpc.StatusCode.UNAVAILABLE:
            sys.exit(f"error: no world answers at {world}: start `posse up`, or pass its address as --world")
        sys.exit(f"error: the world at {world} says {error.code().name}: {error.details()}")
    except RuntimeError as error:
        # This is how gRPC reports an address that it cannot listen on.
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
