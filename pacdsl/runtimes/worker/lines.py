"""The wire format on every pipe and socket: a message is one line, a word and then JSON."""

import json
from typing import Any


def encode(kind: str, content: Any = None) -> bytes:
    return f"{kind} {json.dumps(content)}\n".encode()


def decode(line: bytes) -> tuple[str, Any]:
    """Raises EOFError if the sender went away before the end of the line."""
    if not line.endswith(b"\n"):
        raise EOFError
    kind, _, content = line.partition(b" ")
    return kind.decode(), json.loads(content)
