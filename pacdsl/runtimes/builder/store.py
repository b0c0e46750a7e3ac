"""What the builder keeps between runs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from pacdsl.compiler.graph import Node
from pacdsl.runtimes.kernel.body import LOCAL_KERNEL, BrepBody
from pacdsl.runtimes.kernel.protocol import Warnings


class Note(NamedTuple):
    """A fact about one operation that a use of it may have to answer for."""

    missed: tuple[int, ...] = ()
    empty: bool = False
    rescue: str | None = None
    kernel: str = LOCAL_KERNEL
    warnings: Warnings = ()


class Entry(NamedTuple):
    """A node's result: a body, or a measurement's JSON value.

    `notes` covers the node and everything it was made from, by key, so a cached result is judged without its inputs.
    """

    body: BrepBody | None
    value: Any
    notes: Mapping[str, Note]


class Store(Protocol):
    def get(self, node: Node) -> Entry | None: ...

    def put(self, node: Node, entry: Entry, seconds: float) -> None:
        """`seconds` is what this one operation took."""
