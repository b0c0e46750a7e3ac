"""Whether a connection on loopback was made by the account that runs the server.

A client such as Hops can be given nothing but an address, so the system is asked who holds the other end.
"""

from __future__ import annotations

import os
import socket
import struct
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from uvicorn.protocols.http.h11_impl import H11Protocol

# An IP address and a port.
Endpoint = tuple[str, int]
_MAPPED = "::ffff:"


class Peer:
    """The other end of one connection. It is looked up once, since that takes longer than most requests."""

    def __init__(self) -> None:
        self._own = False

    def is_own(self, client: Endpoint, server: Endpoint) -> bool:
        look_up = in_socket_table if sys.platform == "linux" else among_own_processes
        self._own = self._own or look_up(client, server)
        return self._own


class PeerProtocol(H11Protocol):
    """Gives the requests of each connection one `state["peer"]`. A port is no key for it, since ports are reused."""

    def __init__(self, *, app_state: dict[str, Any], **others: Any) -> None:
        super().__init__(app_state={**app_state, "peer": Peer()}, **others)


def in_socket_table(client: Endpoint, server: Endpoint) -> bool:
    """Linux lists each socket with its owner. A client's IPv6 socket can hold an IPv4 connection, as in .NET."""
    tables = [("tcp6", socket.AF_INET6, "")]
    if ":" not in client[0]:
        tables = [("tcp", socket.AF_INET, ""), ("tcp6", socket.AF_INET6, _MAPPED)]
    for name, family, prefix in tables:
        ends = [_as_listed(socket.inet_pton(family, prefix + host), port) for host, port in (client, server)]
        with suppress(OSError), Path("/proc/net", name).open(encoding="ascii") as table:
            for row in map(str.split, table):
                if row[1:3] == ends:
                    # A socket that its program has closed has no inode, and may be listed as root's.
                    return row[9] != "0" and int(row[7]) == os.geteuid()
    return False


def _as_listed(address: bytes, port: int) -> str:
    return "".join(f"{word:08X}" for (word,) in struct.iter_unpack("=I", address)) + f":{port:04X}"


def among_own_processes(client: Endpoint, server: Endpoint) -> bool:
    """Other systems tell an ordinary account only of its own programs' sockets. The newest are the likeliest."""
    account = psutil.Process().username()
    for process in reversed(list(psutil.process_iter())):
        with suppress(psutil.Error):
            for connection in process.net_connections("tcp") if process.username() == account else ():
                ends = [(end[0].removeprefix(_MAPPED), end[1]) for end in (connection.laddr, connection.raddr) if end]
                if ends == [client, server]:
                    return True
    return False
