"""The kernel interface on Rhino.Compute."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, cast
from weakref import WeakKeyDictionary

import rhino3dm
from cadquery import Compound, Shape

from pacdsl.compiler.graph import Kind
from pacdsl.compiler.instructions import SINGULAR
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.cadquery.kernel import CadQueryKernel
from pacdsl.runtimes.compute.batching import side_by_side, together
from pacdsl.runtimes.compute.calls import TOLERANCE, WITHOUT_SERVER, extrude
from pacdsl.runtimes.compute.client import Compute, Failed, ServerError
from pacdsl.runtimes.compute.lowering import work_for
from pacdsl.runtimes.compute.tasks import Task, Work
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.errors import Halt, cause_of
from pacdsl.runtimes.kernel.protocol import Built, Call
from pacdsl.runtimes.occt.mass import in_piece_order
from pacdsl.runtimes.rhino.document import placed
from pacdsl.runtimes.rhino.read import from_rhino
from pacdsl.runtimes.rhino.tables import with_tolerances
from pacdsl.runtimes.rhino.write import to_rhino


class RhinoBody(OcctBody):
    """One piece as Rhino made it, which is what Rhino gets back. Questions are answered from its converted form."""

    def __init__(self, shape: Shape, kind: Kind, geometry: Any) -> None:
        super().__init__(shape, kind)
        self.geometry = geometry


class RhinoKernel:
    """Raises Halt when the server can't be used at all."""

    batch_size = 256

    def __init__(self, settings: Mapping[str, str]) -> None:
        with _halting():
            self._compute = Compute(settings)
        self._local = CadQueryKernel()
        self._converted: WeakKeyDictionary[BrepBody, Any] = WeakKeyDictionary()

    def close(self) -> None:
        self._compute.close()

    @cached_property
    def identity(self) -> str:
        with _halting():
            return f"{self._compute.version()}, tolerance {TOLERANCE}, {self._local.identity}"

    def build(self, calls: Sequence[Call[Any]]) -> list[Built | Fault]:
        # A server that can't be used is reported even by a plan that happens to need nothing from it.
        assert self.identity
        with _halting():
            outcomes = together(self._attempt, calls, self._compute.answer)
        return cast(list[Built | Fault], outcomes)

    def _attempt(self, call: Call[Any]) -> Built | Fault:
        try:
            if call.rescue or (work := work_for(call)) is None:
                return self._local.build([call])[0]
            made = [geometry for pieces in side_by_side(self._made, work.tasks) for geometry in pieces]
            body = _gathered(call.kind, work, made)
            if work.tasks and body not in work.kept:
                body.kernel = "rhino3dm" if work.tasks[0].recipe in WITHOUT_SERVER else "Rhino.Compute"
            return Built(body, work.missed)
        except Fault as fault:
            return fault
        except Failed as failure:
            return Fault(
                "boolean-failed" if call.op.boolean else "rhino-failed",
                f"this `{call.op}` failed: Rhino.Compute {failure}",
                "change a size slightly, so that no faces barely touch, or try `--runtime cadquery`",
            )
        except MemoryError:
            raise
        # OCP's exceptions share no base class, and a reply of the wrong shape can raise almost any.
        except Exception as failure:
            message = f"this `{call.op}` couldn't be carried to Rhino and back: {cause_of(failure)}"
            return Fault("rhino-conversion", message, "try `--runtime cadquery`")

    def _made(self, task: Task) -> list[Any]:
        made = task.recipe(*self._geometry(task.arguments))
        return made if task.gives_list else [with_tolerances(made) if task.recipe is extrude else made]

    def _geometry(self, value: Any) -> Any:
        """The value with each body in it replaced by its Rhino form."""
        if isinstance(value, (list, tuple)):
            return [self._geometry(member) for member in value]
        if isinstance(value, RhinoBody):
            return value.geometry
        if not isinstance(value, OcctBody):
            return value
        if value.original:
            return placed(self._geometry(value.original[0]), value.original[1])
        if value not in self._converted:
            self._converted[value] = to_rhino(value.shape.wrapped)[0]
        return self._converted[value]

    def rescues(self, call: Call[Any]) -> Sequence[str]:
        """What Rhino fails at is reported, and never quietly built by the other kernel."""
        with suppress(Exception):  # whatever this raises, `build` has already reported
            return () if work_for(call) else self._local.rescues(call)
        return ()

    def empty(self, kind: Kind) -> BrepBody:
        return self._local.empty(kind)

    def dump(self, body: BrepBody) -> bytes:
        envelope = body.geometry.Encode() if isinstance(body, RhinoBody) else None
        return json.dumps(envelope).encode() + b"\n" + self._local.dump(body)

    def restore(self, data: bytes, kind: Kind) -> BrepBody:
        envelope, _, rest = data.partition(b"\n")
        body = self._local.restore(rest, kind)
        if encoded := json.loads(envelope):
            known, body = vars(body), RhinoBody(body.shape, kind, rhino3dm.CommonObject.Decode(encoded))
            vars(body).update(known)
        return body


@contextmanager
def _halting() -> Iterator[None]:
    try:
        yield
    except ServerError as error:
        raise Halt(Fault(error.code, error.message, error.hint)) from None


def _gathered(kind: Kind, work: Work, made: Sequence[Any]) -> BrepBody:
    single = SINGULAR.get(kind, kind)
    pieces = [*work.kept, *(piece for geometry in made for piece in _pieces(geometry, single))]
    if kind not in SINGULAR and len(pieces) == 1:
        return pieces[0]
    if kind in SINGULAR:
        by_shape = {id(piece.shape): piece for piece in pieces}
        pieces = [by_shape[id(shape)] for shape in in_piece_order([piece.shape for piece in pieces], 3)]
    whole = OcctBody(Compound.makeCompound([piece.shape for piece in pieces]), kind)
    vars(whole)["members"] = pieces
    return whole


def _pieces(geometry: Any, kind: Kind) -> Sequence[BrepBody]:
    wanted = rhino3dm.Curve if kind == "curve" else rhino3dm.Brep
    if not isinstance(geometry, wanted) or not geometry.IsValid or (kind == "solid" and not geometry.IsSolid):
        raise Failed(f"returned something that isn't a valid {kind}")
    body = RhinoBody(Shape.cast(from_rhino(geometry)), kind, geometry)
    # Once creased faces are divided, queries find edges that Rhino's own form doesn't have.
    same = body.counts.pieces == 1 and (kind == "curve" or body.counts.faces == len(geometry.Faces))
    return [body] if same else OcctBody(body.shape, kind).members
