"""Making meshes, and projecting.

A mesh also goes through `transform`, the booleans, `drag`, `section`, `pieces`, `item`, `ref` and `given`. The tools of
its booleans may be solids.
"""

from __future__ import annotations

from typing import TypedDict

from pacdsl.compiler.graph import Node, Op
from pacdsl.compiler.instructions.common import Vec


class LoadMeshArgs(TypedDict):
    path: str
    digest: str
    scale: float


LOAD_MESH = Op(
    "load_mesh", LoadMeshArgs, makes_mesh=True, imports=True, unguarded="the file is all that is known of the shape"
)


def load_mesh(path: str, digest: str, scale: float) -> Node:
    """All the triangles of a file, with Z up. `scale` is its unit in mm, if the format has none."""
    return Node(LOAD_MESH, "mesh", path=path, digest=digest, scale=scale)


class TerrainArgs(TypedDict):
    points: tuple[Vec, ...]


TERRAIN = Op("terrain", TerrainArgs, makes_mesh=True)


def terrain(points: tuple[Vec, ...]) -> Node:
    """The Delaunay triangulation in plan, facing up. No two points are at one place, and not all are in line."""
    return Node(TERRAIN, "mesh", points=points)


class TessellateArgs(TypedDict):
    chord: float | None


TESSELLATE = Op("mesh", TessellateArgs, makes_mesh=True)


def tessellate(shape: Node, chord: float | None = None) -> Node:
    """The triangles of a solid, surface or sketch. The default chord tolerance is that of exported files."""
    return shape if shape.kind == "mesh" else Node(TESSELLATE, "mesh", shape, chord=chord)


class ProjectArgs(TypedDict):
    toward: Vec


PROJECT = Op("project", ProjectArgs, local=True)


def project(curve: Node, onto: Node, toward: Vec) -> Node:
    """Where endless lines through the curve first meet a surface, solid or mesh: joined, and in the curve's order."""
    return Node(PROJECT, "curves", curve, onto, toward=toward)
