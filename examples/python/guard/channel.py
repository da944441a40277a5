"""Channels to a squad."""

import ipaddress

import grpc

OPTIONS = [
    # gRPC would otherwise send even a loopback call, with its secret, to the proxy that `https_proxy` names.
    ("grpc.enable_http_proxy", 0),
    # A briefing or a scene may hold the largest map.
    ("grpc.max_receive_message_length", 64 << 20),
]


def connect(address: str) -> grpc.Channel:
    return grpc.insecure_channel(address, OPTIONS)


def is_loopback(address: str) -> bool:
    host = address.rpartition(":")[0].strip("[]")
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
