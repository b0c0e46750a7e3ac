"""`Product` functions, which run in the worker. A side is a file's path, or the solids that `solids` gave."""

from __future__ import annotations

from base64 import b64decode, b64encode
from functools import partial
from pathlib import Path
from typing import Any

from pacdsl.agents.scoring import specimens
from pacdsl.agents.scoring.comparing import MESH_FILES, Side
from pacdsl.agents.scoring.metrics import metrics
from pacdsl.compiler.instructions import REF
from pacdsl.compiler.instructions.step_files import LOAD
from pacdsl.compiler.step_files import step_file
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.source import Source
from pacdsl.runtimes.cadquery.kernel import CadQueryKernel
from pacdsl.runtimes.geometry.mesh_files import read_mesh
from pacdsl.runtimes.host import LocalHost
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Call
from pacdsl.runtimes.messages import Progress
from pacdsl.runtimes.run import Run


def solids(run: Run) -> dict[str, Any]:
    """The solids among a plan's outputs, and their figures."""
    bodies = [item.body.as_brep() for item in run.model.items if item.kind == "solid" and item.body.counts.pieces]
    if not bodies:
        raise Fault("no-solid", f"`{run.request['plan']}` outputs no solid", "only solids can be scored: `output` one")
    dumped = [b64encode(CadQueryKernel().dump(body)).decode() for body in bodies]
    return {"side": dumped, "figures": specimens.figures_of(bodies)}


def compared(run: Run, a: Side, b: Side) -> dict[str, Any]:
    run.on_progress(Progress("the comparison", None, 0, 0))
    one, other = _specimen(a, b), _specimen(b, a)
    return {"a": one.figures, "b": other.figures, "metrics": metrics(one, other)}


def _specimen(side: Side, against: Side) -> specimens.Specimen:
    if not isinstance(side, str):
        bodies = [CadQueryKernel().restore(b64decode(dump), "solid") for dump in side]
    elif _is_mesh(side):
        return specimens.of_mesh(read_mesh(Path(side)))
    else:
        bodies = [piece for body in _bodies_in(Path(side)) for piece in body.members]
    return specimens.of_bodies(bodies, fine=_is_mesh(against))


def _is_mesh(side: Side) -> bool:
    return isinstance(side, str) and Path(side).suffix.lower() in MESH_FILES


def _bodies_in(path: Path) -> list[BrepBody]:
    calls: list[Call[Any]]
    if path.suffix.lower() == ".3dm":
        from pacdsl.runtimes.rhino.objects import rhino_file

        held = [entry for entry in rhino_file(path).objects if not entry.is_note]
        if odd := next((entry for entry in held if entry.kind is None), None):
            message = f"`{path.name}` holds a {odd.what}, which can't be compared"
            raise Fault("rhino-unsupported", message, "export a mesh as .stl or .3mf, or save only the solids")
        file: Any = {"path": str(path), "digest": ""}
        calls = [Call(REF, "solid", (), file | {"guid": entry.guid}) for entry in held if entry.kind == "solid"]
    else:
        host = LocalHost(path.parent)
        calls = [Call(LOAD, "solid", (), step_file(host, partial(host.locate, user=Source("")), path.name))]
    bodies = []
    for outcome in CadQueryKernel().build(calls):
        if isinstance(outcome, Fault):
            raise outcome
        bodies.append(outcome.body)
    if not bodies:
        raise Fault("no-solid", f"`{path.name}` holds no solid", "only closed polysurfaces and extrusions are compared")
    return bodies
