"""Binary STL, in millimetres."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.formats.instances import check_triangle_count
from pacdsl.runtimes.formats.model import Model
from pacdsl.runtimes.formats.watertight import closed_meshes
from pacdsl.runtimes.geometry.arrays import norms, unit
from pacdsl.runtimes.geometry.mesh import Mesh, chord_for, first_alike, joined

_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("unused", "<u2")])
# A header must not start with "solid", which marks the text form.
_HEADER = b"pacdsl binary STL, units=mm".ljust(80)
_LEAST_STEP_MM = 1e-6


def encode(model: Model) -> bytes:
    meshes, placed = closed_meshes(model.items)
    check_triangle_count(meshes, placed)
    mesh = joined([meshes[one.mesh].moved(one.matrix) for one in placed])
    facets = np.zeros(len(mesh.triangles), _FACET)
    facets["normal"] = unit(mesh.area_vectors)
    points = _kept_apart(mesh)
    _check_rounding(mesh, points)
    facets["corners"] = points.take(mesh.triangles, axis=0)
    return b"".join([_HEADER, len(facets).to_bytes(4, "little"), facets.data])


def _check_rounding(mesh: Mesh, points: NDArray[np.float32]) -> None:
    low, high = (extreme(np.ascontiguousarray(mesh.vertices.T), axis=1) for extreme in (np.min, np.max))
    moved, chord = float(norms(points - mesh.vertices).max()), chord_for(low, high)
    if moved > chord:
        x, y, z = ((low + high) / 2).tolist()
        raise Fault(
            "stl-too-far",
            f"the model is too far from the origin for an STL file: at {show_point((x, y, z))}, rounding to its seven "
            f"digits would move the surface by {show_length(moved)}, and the tolerance is {show_length(chord)}",
            "`move` it near the origin, or write a .3mf, .glb or .step file",
            place=(x, y, z),
        )


def _kept_apart(mesh: Mesh) -> NDArray[np.float32]:
    """The vertices in single precision, no two alike.

    A reader joins triangles by position. Where solids touch, or rounding merges two vertices, it would find more than
    two triangles at an edge. So such vertices step into their own solid by the last digit or so.
    """
    points = mesh.vertices.astype(np.float32)
    inward = None
    for attempt in range(1, 33):
        # Readers that round before joining take 1e-17 for 0.
        points[np.abs(points) < _LEAST_STEP_MM / 2] = 0
        twins = np.flatnonzero(first_alike(points) != np.arange(len(points)))
        if not len(twins):
            break
        if inward is None:
            inward = np.zeros_like(mesh.vertices)
            np.subtract.at(inward, mesh.triangles, mesh.area_vectors[:, None])
        # Twins that face the same way need different steps.
        scatter = np.random.default_rng(attempt).integers(1, attempt + 1, (len(twins), 3))
        step = np.maximum(np.spacing(np.abs(points[twins])), _LEAST_STEP_MM) * scatter
        points[twins] = mesh.vertices[twins].astype(np.float32) + np.copysign(step, inward[twins])
    return points
