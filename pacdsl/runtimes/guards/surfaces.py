"""Guards of `cap` and `panels`."""

from __future__ import annotations

import math

import numpy as np

from pacdsl.compiler.instructions import CAP, PANELS, NoArgs, PanelsArgs
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.geometry.polygons import spread
from pacdsl.runtimes.guards.common import check_area, check_passes_through, check_place, points_off, wrong_result
from pacdsl.runtimes.guards.registry import Job, after
from pacdsl.runtimes.kernel.protocol import Built


@after(CAP)
def check_capped(job: Job[NoArgs], built: Built) -> None:
    """The solid has all of the surface, and no edge that the surface hasn't."""
    surface = job.call.inputs[0]
    faces = surface.topology.brep_faces
    check_passes_through(job, built.body, np.array([face.point for face in faces[:: 1 + len(faces) // 30]]))
    check_passes_through(job, built.body, spread(surface.samples.edges, 30))
    if strays := points_off(surface, spread(built.body.samples.edges, 30)):
        raise wrong_result(job, f"it has an edge off the surface, at {show_point(strays[0])}")


@after(PANELS)
def check_panels(job: Job[PanelsArgs], built: Built) -> None:
    """Together the panels have the surface's area and centroid, so none is lost, doubled or out of place."""
    if not all(panel.valid for panel in built.body.members if panel.counts.edges != 4):
        raise wrong_result(job, "a trimmed panel isn't a valid surface")
    whole, panels = job.call.inputs[0].mass, [panel.mass for panel in built.body.members]
    areas, size = np.array([panel.area for panel in panels]), math.sqrt(whole.area)
    check_area(job, areas.sum(), whole.area, 2e-5 * whole.area + CLEARANCE * size)
    check_place(
        job, "centroid", areas @ [panel.centroid for panel in panels] / areas.sum(), whole.centroid, 1e-4 * size
    )
