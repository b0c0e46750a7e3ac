"""How a client finds the resident worker, and the socket between them."""

from __future__ import annotations

import json
import socket
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any, Self, TypedDict

from pacdsl.runtimes.storage.folders import cache_folder, private_folder
from pacdsl.runtimes.storage.version import install_stamp
from pacdsl.runtimes.worker.lines import decode, encode

LOOPBACK = "127.0.0.1"
GREETING_SECONDS = 5.0
GREETING_BYTES = 1000


class Address(TypedDict):
    """A client says `token`, and sends nothing more until it hears `countersign`.

    Whoever takes over a dead daemon's port learns only that daemon's token, which opens nothing.
    """

    port: int
    token: str
    countersign: str


def address_file() -> Path:
    """Named for the machine too, because home folders are often shared between machines."""
    return private_folder(cache_folder() / "resident") / f"{socket.gethostname()}.{install_stamp()}"


def read_address(path: Path) -> Address | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        found = json.loads(path.read_bytes())
        return Address(port=found["port"], token=found["token"], countersign=found["countersign"])
    return None


class Connection:
    """Raises EOFError or OSError when the other end has gone."""

    def __init__(self, channel: socket.socket) -> None:
        channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # On Windows, Ctrl-C is only noticed between waits.
        channel.settimeout(0.25)
        self._channel = channel
        self._buffer = bytearray()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._channel.close()

    def send(self, kind: str, content: Any = None) -> None:
        rest = memoryview(encode(kind, content))
        while rest:
            with suppress(TimeoutError):
                rest = rest[self._channel.send(rest) :]

    def receive(self, seconds: float = float("inf"), most_bytes: float = float("inf")) -> tuple[str, Any]:
        deadline = monotonic() + seconds
        searched = 0
        while not (end := self._buffer.find(b"\n", searched) + 1):
            searched = len(self._buffer)
            if monotonic() > deadline or searched > most_bytes:
                raise EOFError
            with suppress(TimeoutError):
                self._buffer += self._channel.recv(2**16)
                if len(self._buffer) == searched:
                    raise EOFError
        line = bytes(self._buffer[:end])
        del self._buffer[:end]
        try:
            return decode(line)
        except (ValueError, RecursionError) as error:
            raise EOFError from error

    def hang_up(self, seconds: float) -> None:
        """Says that nothing more is coming, and waits for the other end to close."""
        deadline = monotonic() + seconds
        with suppress(OSError, EOFError):
            self._channel.shutdown(socket.SHUT_WR)
            while True:
                self.receive(deadline - monotonic())


def connect(address: Address | None) -> Connection | None:
    """None unless the daemon that wrote this address is the one that answers."""
    if address is None:
        return None
    channel = socket.socket()
    with suppress(OSError, EOFError):
        # Windows retries a refused connection for seconds.
        channel.settimeout(0.5)
        channel.connect((LOOPBACK, address["port"]))
        connection = Connection(channel)
        connection.send("token", address["token"])
        if connection.receive(GREETING_SECONDS, GREETING_BYTES) == ("countersign", address["countersign"]):
            return connection
    channel.close()
    return None
