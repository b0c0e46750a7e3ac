"""Where the unfolding of a surface starts, and where a closed one opens."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np
from OCP.TopoDS import TopoDS_Shape

from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.occt.surfaces.patch import Patch, patch_of
from pacdsl.runtimes.occt.surfaces.patch_grid import PatchGrid
from pacdsl.runtimes.occt.topology import OcctFace, OcctTopology
from pacdsl.runtimes.occt.unfolding.charts import Chart
from pacdsl.runtimes.occt.unfolding.layout import Motion

_STEP = 1e-4


def start_of_surface(
    topology: OcctTopology, shape: TopoDS_Shape, charts: Mapping[int, Chart]
) -> tuple[int, Motion, set[int]]:
    """The face at the (0, 0) corner, the motion that takes that corner to the origin, and the edges at u=0 or v=0.

    A surface whose faces aren't in rows and columns starts from its first face.
    """
    faces = topology.brep_faces
    try:
        rows = PatchGrid(shape).rows
    except Fault:
        return 0, _motion(faces[0], charts[0], patch_of(faces[0].shape)), set()
    if len(faces) == 1:
        return 0, _motion(faces[0], charts[0], rows[0][0]), set()
    corner = rows[0][0].point(0.01, 0.01)
    nearby = [index for _, index in meeting([(corner, corner)], [face.box for face in faces], CLEARANCE)]
    root = min(nearby or range(len(faces)), key=lambda index: math.dist(faces[index].nearest(corner), corner))
    shares = np.linspace(0.03, 0.97, 12).tolist()
    points = [row[0].point(0.0, share) for row in rows for share in shares]
    points += [patch.point(share, 0.0) for patch in rows[0] for share in shares]
    edges = topology.brep_edges
    near = meeting([(point, point) for point in points], [edge.box for edge in edges], CLEARANCE)
    slits = {index for at, index in near if edges[index].touches(points[at], CLEARANCE)}
    return root, _motion(faces[root], charts[root], rows[0][0]), slits


def _motion(face: OcctFace, chart: Chart, patch: Patch) -> Motion:
    # Where the side at v=0 is an apex, u starts as it does beside it.
    is_apex = math.dist(patch.point(0.0, 0.0), patch.point(0.37, 0.0)) < CLEARANCE
    places = [(0.0, 0.0), *((step * _STEP, 0.5 * is_apex) for step in range(3))]
    parameters = np.array([patch.native(*place) for place in places])
    if face.surface.IsUPeriodic():
        # One patch that spans several faces may be a whole turn from this one.
        low, high, period = face.surface.FirstUParameter(), face.surface.LastUParameter(), face.surface.UPeriod()
        if not low - period / 4 < parameters[0, 0] < high + period / 4:
            parameters[:, 0] += period * round(((low + high) / 2 - parameters[0, 0]) / period)
    origin, first, second, third = chart.at(np.array([patch.point(*place) for place in places]), parameters)
    heading = complex(4 * second - 3 * first - third)
    turn = abs(heading) / heading
    return Motion(turn, complex(-turn * origin))
