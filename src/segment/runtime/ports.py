"""Ports on this machine's loopback address."""

import socket

from segment.errors import InputError

HOST = "127.0.0.1"
MLFLOW_PORT = 5000
PREFECT_PORT = 4200


def listen(port: int = 0, *, or_any: bool = False) -> socket.socket:
    """A listening socket on `port`; 0, or `or_any` when that port is taken, gives a free one."""
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        if not or_any:
            raise InputError(f"Cannot listen on port {port}: {error.strerror}.") from None
        return socket.create_server((HOST, 0))


def free_port(port: int, *, or_any: bool) -> int:
    with listen(port, or_any=or_any) as listener:
        return int(listener.getsockname()[1])
