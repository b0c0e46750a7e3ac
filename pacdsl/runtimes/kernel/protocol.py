"""The interface that each geometry kernel implements."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, Protocol, runtime_checkable

from pacdsl.compiler.graph import Args, Kind, Op
from pacdsl.compiler.instructions import Vec
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.kernel.body import BrepBody


class Call(NamedTuple, Generic[Args]):
    """One operation of `compiler.instructions` on built inputs.

    A kernel never sees a query, a `drill`, an `item`, or a rigid `transform` that keeps the kind.
    `rescue` is the name of one of the kernel's other ways to do the operation.
    """

    op: Op[Args]
    kind: Kind
    inputs: tuple[BrepBody, ...]
    args: Args
    rescue: str | None = None


class Stage(NamedTuple):
    """A part of a boolean for which surfaces had to be intersected. It is the same operation, on these operands.

    A kernel clears `doubtful` when it knows that they meet in no tangent, nearly coincident or freeform faces.
    """

    operands: tuple[BrepBody, ...]
    result: BrepBody
    doubtful: bool = True


# The code, message and hint of each, which can be cached as JSON.
Warnings = Sequence[tuple[str, str, str | None]]


class Built(NamedTuple):
    """A result and facts about it. They are cached with it, and judged wherever it is used.

    `missed` counts through the tools of a `cut` or the holes of a `drill`. `rescue` says what was done to save it.
    With `stages`, the kernel vouches that the body is right if those are; so with none at all, nothing is checked.
    `warnings` are about a file that it was read from.
    """

    body: BrepBody
    missed: tuple[int, ...] = ()
    rescue: str | None = None
    stages: tuple[Stage, ...] | None = None
    warnings: Warnings = ()


class Kernel(Protocol):
    @property
    def identity(self) -> str:
        """The runtime, its version and its tolerance: a part of every cache key."""

    @property
    def batch_size(self) -> int:
        """How many calls to give `build` at once. With 1, a crash is pinned to its step."""

    def build(self, calls: Sequence[Call[Any]]) -> list[Built | Fault]:
        """Builds independent calls, unchecked. One that fails doesn't stop the others."""

    def rescues(self, call: Call[Any]) -> Sequence[str]:
        """The names of other ways to do this call, in the order to try them."""

    def empty(self, kind: Kind) -> BrepBody:
        """A body with no pieces. `build` is never given one."""

    def dump(self, body: BrepBody) -> bytes: ...

    def restore(self, data: bytes, kind: Kind) -> BrepBody: ...


class RunsInProcess(ABC):
    """A kernel that works in this process, so that its attempts are watched for a crash or a spin."""

    @abstractmethod
    def control_points(self, body: BrepBody) -> int:
        """How many the body's splines have. A few faces with many of them are a large model."""


class Sampled(Protocol):
    """Smaller solids that stand for a large one. Each has the large one's core, and examples of its features."""

    @property
    def samples(self) -> Sequence[tuple[BrepBody, tuple[Vec, ...]]]:
        """Each solid, with the edges to blend on it."""

    def assembled(self, results: Sequence[BrepBody]) -> BrepBody:
        """The large solid as the blended samples say it is. This raises if they don't settle that."""


@runtime_checkable
class TakesSamples(Protocol):
    """A kernel may offer this too. Without it, every edge is blended and checked."""

    def samples_of(self, solid: BrepBody, edges: Sequence[Vec], size: float) -> Sampled:
        """This raises if the solid has none that would save time."""


@runtime_checkable
class RepeatsSlices(Protocol):
    """A kernel may offer this too. Without it, a long thread is intersected turn by turn."""

    def repeat_slice(self, solid: BrepBody, start: Vec, advance: Vec, repeats: int) -> BrepBody | None:
        """The solid with more copies of the slice from `start` to `start + advance`, whose ends are alike, or None if
        that fails.
        """
