"""Meshes and SubDs from .3dm files and from clients."""

from __future__ import annotations

from pathlib import Path

from pacdsl.compiler.instructions import GIVEN, REF, GivenArgs, RefArgs
from pacdsl.runtimes.cadquery.importers.parameter import decoded
from pacdsl.runtimes.geometry.mesh import joined
from pacdsl.runtimes.guards.registry import Job, on_meshes
from pacdsl.runtimes.kernel.mesh_body import MeshBody
from pacdsl.runtimes.kernel.protocol import Built
from pacdsl.runtimes.rhino.meshes import mesh_from_rhino
from pacdsl.runtimes.rhino.objects import kind_of, rhino_file


@on_meshes(REF)
def _ref(job: Job[RefArgs]) -> Built:
    source = rhino_file(Path(job.call.args["path"]))
    parts = [(part, placement) for part, placement in source.parts(job.call.args["guid"]) if kind_of(part) == "mesh"]
    meshes = [mesh_from_rhino(part, source.scale, placement) for part, placement in parts]
    return MeshBody.imported(joined(meshes)).built()


@on_meshes(GIVEN)
def _given(job: Job[GivenArgs]) -> Built:
    (archive,) = job.call.args["archives"]
    return MeshBody.imported(mesh_from_rhino(decoded(archive, "mesh"), job.call.args["scale"])).built()
