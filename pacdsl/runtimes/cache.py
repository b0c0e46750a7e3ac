"""Results kept between runs: recent ones in memory, and those that were costly on disk."""

from __future__ import annotations

import json
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pacdsl.compiler.instructions import TRANSFORM
from pacdsl.runtimes.builder.store import Entry, Note, Store
from pacdsl.runtimes.kernel.mesh_body import MESH_KINDS, MeshBody
from pacdsl.runtimes.storage.disk import Disk
from pacdsl.runtimes.storage.version import source_hash

if TYPE_CHECKING:
    from pacdsl.compiler.graph import Node
    from pacdsl.runtimes.kernel.protocol import Kernel

MEMORY_RUNS = 50
MEMORY_WEIGHT = 500_000  # faces and edges
MESH_SHARE = 20  # triangles and sides that weigh as much as one face or edge
OPEN_STORES = 2

# A result is saved when building it again would take several times as long as saving and restoring it.
WORTH_SECONDS = 0.02
WORTH_SECONDS_PER_WEIGHT = 5e-5
# The last results that nothing was made from are the outputs. They also carry measurements, whose time isn't counted.
FINAL_RESULTS = 16
# So much work is saved at once, in case the run crashes, times out or is interrupted.
CHECKPOINT_SECONDS = 5.0


class _Held(NamedTuple):
    entry: Entry
    weight: int
    run: int


class _Unsaved(NamedTuple):
    """A moved copy is never saved: restored, it would no longer share its geometry, and files would hold it twice.

    What `reads_file` is always saved. Results from one file share one reading, so only the first of them seems costly.
    """

    inputs: frozenset[str]
    seconds: float
    is_copy: bool
    reads_file: bool


class Cache:
    """For one kernel identity and one folder. Not thread-safe."""

    def __init__(self, kernel: Kernel, folder: str) -> None:
        self._kernel = kernel
        self._disk = _disk(folder)
        self._suffix = f"-{blake2b(f'{kernel.identity} {source_hash()}'.encode(), digest_size=8).hexdigest()}.result"
        self._held: OrderedDict[str, _Held] = OrderedDict()
        self._unsaved: dict[str, _Unsaved] = {}
        self._weight = self._run = 0
        self._since_checkpoint = 0.0

    def begin_run(self, kernel: Kernel) -> None:
        self._kernel = kernel
        self._disk.look_again()
        self._since_checkpoint = 0.0
        self._run += 1
        self._forget_old()

    def get(self, node: Node) -> Entry | None:
        held = self._held.get(node.key)
        entry = held.entry if held else self._restore(node)
        if entry:
            self._hold(node, entry)
        return entry

    def put(self, node: Node, entry: Entry, seconds: float) -> None:
        self._hold(node, entry)
        is_copy = node.op is TRANSFORM
        inputs = frozenset(operand.key for operand in node.inputs)
        self._unsaved[node.key] = _Unsaved(inputs, seconds, is_copy, "digest" in node.args)
        self._since_checkpoint += seconds
        if self._since_checkpoint > CHECKPOINT_SECONDS and seconds > self._price(node.key) and not is_copy:
            self._since_checkpoint = 0.0
            self._save(node.key)

    def flush(self, give_way: Callable[[], bool]) -> None:
        if not self._unsaved or give_way():
            return
        chosen = self._worth_saving()
        while chosen and not give_way():
            self._save(key := chosen.pop())
            del self._unsaved[key]
        if not chosen:
            self._unsaved.clear()
        self._forget_old()

    def _worth_saving(self) -> list[str]:
        """The results that are worth writing to disk, in the order in which they were built."""
        used: set[str] = set()
        for key, node in reversed(self._unsaved.items()):
            if self._held[key].entry.body and (key in used or not node.is_copy):
                used |= node.inputs
        unused = [key for key, node in self._unsaved.items() if key not in used and not node.is_copy]
        final = set(unused[-FINAL_RESULTS:])
        chosen = []
        costs: dict[str, float] = {}
        for key, node in self._unsaved.items():
            cost = node.seconds + sum(costs.get(operand, 0.0) for operand in node.inputs)
            if not node.is_copy and (key in final or node.reads_file or cost > self._price(key)):
                chosen.append(key)
            else:
                costs[key] = cost
        return chosen

    def _price(self, key: str) -> float:
        return WORTH_SECONDS + WORTH_SECONDS_PER_WEIGHT * self._held[key].weight

    def _hold(self, node: Node, entry: Entry) -> None:
        if held := self._held.pop(node.key, None):
            weight = held.weight
        else:
            # A moved copy shares its geometry.
            counts = entry.body.counts if entry.body and node.op is not TRANSFORM else None
            weight = 1 + (counts.faces + counts.edges if counts else 0) // (
                MESH_SHARE if node.kind in MESH_KINDS else 1
            )
            self._weight += weight
        self._held[node.key] = _Held(entry, weight, self._run)

    def _forget_old(self) -> None:
        """Drops old results from memory.

        This is for between runs: during one, the builder holds every result anyway.
        """
        while self._held:
            key, oldest = next(iter(self._held.items()))
            if self._weight <= MEMORY_WEIGHT and self._run - oldest.run < MEMORY_RUNS:
                break
            self._weight -= self._held.pop(key).weight
            self._unsaved.pop(key, None)

    def _save(self, key: str) -> None:
        body, value, notes = self._held[key].entry
        # Kernels raise exceptions of many types, and a result that can't be saved is only built again.
        with suppress(Exception):
            header = json.dumps([value, dict(notes)]).encode()
            shape = body.dump() if isinstance(body, MeshBody) else self._kernel.dump(body) if body else b""
            self._disk.write(key + self._suffix, header + b"\n" + shape)

    def _restore(self, node: Node) -> Entry | None:
        if data := self._disk.read(node.key + self._suffix):
            with suppress(Exception):
                header, _, shape = data.partition(b"\n")
                value, notes = json.loads(header)
                body = None
                if node.kind in MESH_KINDS:
                    body = MeshBody.restore(shape, node.kind).built().body
                elif node.kind != "value":
                    body = self._kernel.restore(shape, node.kind)
                return Entry(body, value, {key: _note(*fields) for key, fields in notes.items()})
        return None


def _note(missed: list[int], empty: bool, rescue: str | None, kernel: str, warnings: list[Any]) -> Note:
    return Note(tuple(missed), empty, rescue, kernel, tuple(map(tuple, warnings)))


_open: OrderedDict[tuple[str, str], Cache] = OrderedDict()


def open_store(kernel: Kernel, folder: str) -> Store:
    """Call once for each run. What earlier runs in this process built is still there."""
    key = (kernel.identity, folder)
    store = _open[key] = _open.pop(key) if key in _open else Cache(kernel, folder)
    if len(_open) > OPEN_STORES:
        _open.popitem(last=False)
    store.begin_run(kernel)
    return store


def flush(give_way: Callable[[], bool] = lambda: False) -> None:
    """Writes to disk what is worth it, latest first. If `give_way` says so, the rest waits for the next call."""
    for store in _open.values():
        store.flush(give_way)


def size(folder: str | Path) -> int:
    """The size of the disk cache in bytes."""
    return _disk(folder).size()


def clear(folder: str | Path) -> None:
    """Empties the disk cache and this process's memory. A running worker keeps its own memory until it is stopped."""
    _open.clear()
    _disk(folder).clear()


def _disk(folder: str | Path) -> Disk:
    return Disk(Path(folder, "results"))
