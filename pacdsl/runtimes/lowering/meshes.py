"""Operations that give meshes. They need no kernel, so both runtimes give the same triangles."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from pacdsl.compiler import instructions as ops
from pacdsl.compiler.instructions import DragArgs, ItemArgs, NoArgs, TransformArgs
from pacdsl.compiler.instructions.meshes import (
    LOAD_MESH,
    TERRAIN,
    TESSELLATE,
    LoadMeshArgs,
    TerrainArgs,
    TessellateArgs,
)
from pacdsl.compiler.instructions.uneven import STRETCH, StretchArgs
from pacdsl.compiler.tolerances import TOUCHING
from pacdsl.compiler.vectors import determinant, is_rigid
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.geometry.arrays import as_vec, norms
from pacdsl.runtimes.geometry.mesh import EMPTY
from pacdsl.runtimes.geometry.mesh_topology import mesh_of, turned
from pacdsl.runtimes.guards.meshes import check_mesh_boolean
from pacdsl.runtimes.guards.registry import Job, on_meshes
from pacdsl.runtimes.kernel.mesh_body import MeshBody, as_mesh
from pacdsl.runtimes.kernel.protocol import Built


@on_meshes(LOAD_MESH)
def _load(job: Job[LoadMeshArgs]) -> Built:
    from pacdsl.runtimes.geometry.mesh_files import read_mesh

    return MeshBody.imported(read_mesh(Path(job.call.args["path"]), job.call.args["scale"])).built()


@on_meshes(TERRAIN)
def _terrain(job: Job[TerrainArgs]) -> Built:
    from scipy.spatial import Delaunay

    points = np.array(job.call.args["points"], float)
    # Qhull squares coordinates, which would lose the digits of a site in a national grid.
    plan = points[:, :2] - points[:, :2].mean(axis=0)
    triangles = Delaunay(plan).simplices.astype(np.int64)
    sides = plan[triangles[:, [1, 2, 0]]] - plan[triangles]
    areas = sides[:, 0, 0] * sides[:, 1, 1] - sides[:, 0, 1] * sides[:, 1, 0]
    # Points in line along the hull can give upright triangles, which cover no ground.
    covering = abs(areas) > 10 * TOUCHING * norms(sides).max(axis=1)
    return MeshBody(turned(mesh_of(points, triangles[covering]), areas[covering] < 0)).built()


@on_meshes(TESSELLATE)
def _tessellate(job: Job[TessellateArgs]) -> Built:
    return as_mesh(job.call.inputs[0], job.call.args["chord"]).built()


@on_meshes(ops.TRANSFORM)
def _transform(job: Job[TransformArgs]) -> Built:
    body, matrix = as_mesh(job.call.inputs[0]), job.call.args["matrix"]
    if is_rigid(matrix):
        return body.moved(matrix).built()
    mesh = body.facets.moved(matrix)
    return MeshBody(turned(mesh) if determinant(matrix) < 0 else mesh, sound=body.sound).built()


@on_meshes(STRETCH)
def _stretch(job: Job[StretchArgs]) -> Built:
    body = as_mesh(job.call.inputs[0])
    stretched = mesh_of(body.facets.vertices * job.call.args["factors"], body.facets.triangles)
    return MeshBody(stretched, sound=body.sound).built()


@on_meshes(ops.PIECES)
def _pieces(job: Job[NoArgs]) -> Built:
    body = as_mesh(job.call.inputs[0])
    return MeshBody(body.facets, "meshes", sound=body.sound).built()


@on_meshes(ops.ITEM)
def _member(job: Job[ItemArgs]) -> Built:
    return Built(job.call.inputs[0].members[job.call.args["index"]])


@on_meshes(ops.DRAG)
def _drag(job: Job[DragArgs]) -> Built:
    body, by = as_mesh(job.call.inputs[0]), np.array(job.call.args["by"])
    if body.closed:
        raise Fault("mesh-folds", "this mesh is closed already, and `extrude` closes an open one", "leave it out")
    mesh, count = body.facets, len(body.facets.vertices)
    swept = mesh.area_vectors @ by
    forward, noise = swept.sum() > 0, TOUCHING * norms(by) * np.sqrt(norms(mesh.area_vectors))
    if (back := (-swept if forward else swept) - noise).max() > 0 or abs(swept.sum()) <= noise.sum():
        place = as_vec(mesh.vertices[mesh.triangles[back.argmax()]].mean(axis=0))
        message = f"seen along `by`, this mesh folds back or is edge on at {show_point(place)}"
        raise Fault("mesh-folds", message, "extrude it in a direction from which all of one side shows", place=place)
    start, end = body.rim.T
    walls = np.column_stack([start, end, end + count, start, end + count, start + count]).reshape(-1, 3)
    triangles = np.vstack([mesh.triangles[:, ::-1], mesh.triangles + count, walls])
    made = MeshBody(turned(mesh_of(np.vstack([mesh.vertices, mesh.vertices + by]), triangles), not forward))
    made.require_solid("it can't be made", "what this mesh sweeps out")
    return made.built()


@on_meshes(*ops.BOOLEANS)
def _boolean(job: Job[NoArgs]) -> Built:
    from manifold3d import Manifold, OpType

    op, operands = job.call.op, [_manifold(job, index) for index in range(len(job.call.inputs))]
    if op is ops.CUT and len(operands) > 2:
        # Each tool gets a number of its own, by which its triangles are known in the result.
        operands[1:] = [tool.as_original() for tool in operands[1:]]
    how = {ops.UNION: OpType.Add, ops.CUT: OpType.Subtract, ops.INTERSECT: OpType.Intersect}[op]
    result = Manifold.batch_boolean(operands, how)
    volumes, volume, made = [operand.volume() for operand in operands], result.volume(), result.to_mesh64()
    check_mesh_boolean(op, volumes, volume)
    if volume <= 1e-8 * result.surface_area():
        return MeshBody(EMPTY, sound=True).built()
    body = MeshBody(mesh_of(np.array(made.vert_properties[:, :3]), np.array(made.tri_verts, np.int64)), sound=True)
    body.manifold = result
    if op is not ops.CUT:
        return body.built()
    target, *tools = operands
    if volumes[0] - volume <= min(1e-12 * volumes[0], 1e-6 * min(volumes)):
        return body.built(tuple(range(len(tools))))
    starts = list(made.run_index)
    shown = {
        number for number, start, end in zip(made.run_original_id, starts, starts[1:], strict=False) if end > start
    }
    hidden = [at for at, tool in enumerate(tools) if len(tools) > 1 and tool.original_id() not in shown]
    return body.built(tuple(at for at in hidden if (target ^ tools[at]).volume() <= 1e-9 * volumes[at + 1]))


def _manifold(job: Job[NoArgs], index: int) -> Any:
    source, count = as_mesh(job.call.inputs[index]), len(job.call.inputs)
    called = ("the left mesh", "the right mesh")[index] if count == 2 else f"mesh {index + 1} of {count}"
    source.require_solid("it has no inside to add, cut or share", called)
    if source.manifold.status().name != "NoError":
        raise Fault("boolean-failed", f"{called} has triangles that can't be paired", "repair it where it was made")
    return source.manifold
