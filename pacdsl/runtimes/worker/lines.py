"""The wire format on every pipe and socket: a message is one line, a word and then JSON."""

import json
import os
from pathlib import Path
from typing import Any, BinaryIO

from pacdsl.runtimes.messages import Request


def encode(kind: str, content: Any = None) -> bytes:
    return f"{kind} {json.dumps(content)}\n".encode()


def decode(line: bytes) -> tuple[str, Any]:
    """Raises EOFError if the sender went away before the end of the line."""
    if not line.endswith(b"\n"):
        raise EOFError
    kind, _, content = line.partition(b" ")
    return kind.decode(), json.loads(content)


def with_directory(request: Request) -> Request:
    """As it must be sent: the other process has another working directory."""
    return {**request, "directory": str(Path(request.get("directory", "")).absolute())}


def take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keeps the parent's pipes for messages. What is printed from now on, as OpenCASCADE does, goes nowhere."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    os.close(nowhere)
    # Ends any line that a site hook printed as Python started. Readers skip lines that aren't messages.
    outgoing.write(b"\n")
    return incoming, outgoing
