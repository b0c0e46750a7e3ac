"""Closing, flipping and dividing surfaces."""

from __future__ import annotations

import math

import numpy as np
from cadquery import Shape
from OCP.Geom import Geom_Plane
from OCP.gp import gp_Dir, gp_Pnt
from OCP.TopAbs import TopAbs_FACE

from pacdsl.compiler.instructions import CAP, FLIP, PANELS
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.cadquery.curves import rims
from pacdsl.runtimes.cadquery.panels import panels_of, trimmed_by_edges, trimmed_by_faces
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.geometry.arrays import as_vec, unit
from pacdsl.runtimes.geometry.samples import area_vector
from pacdsl.runtimes.occt.curves.segments import polyline
from pacdsl.runtimes.occt.curves.wires import chained
from pacdsl.runtimes.occt.explore import distinct
from pacdsl.runtimes.occt.making import face_from, together
from pacdsl.runtimes.occt.sewing import outward, sewn, shells_of


@operation(FLIP)
def flip(surface: Shape) -> Shape:
    return Shape.cast(surface.wrapped.Reversed())


@operation(PANELS)
def panels(surface: Shape, nu: int, nv: int) -> list[Shape]:
    return panels_of(surface.wrapped, nu, nv, trimmed_by_edges)


@operation(PANELS, rescue="intersected", done="trimmed each panel by intersecting it with the surface")
def panels_intersected(surface: Shape, nu: int, nv: int) -> list[Shape]:
    return panels_of(surface.wrapped, nu, nv, trimmed_by_faces)


@operation(CAP)
def cap(surface: Shape) -> Shape:
    faces = distinct(surface.copy().wrapped, TopAbs_FACE)
    openings: list[Shape] = []
    loops = [(polyline(loop), loop) for loop in rims(surface.wrapped)]
    for points, loop in sorted(loops, key=lambda pair: -np.linalg.norm(area_vector(pair[0]))):
        normal = unit(area_vector(points))
        warp = float(np.ptp(points @ normal))
        if warp > CLEARANCE / 10 or not normal.any():
            place = as_vec(points[0])
            raise Fault(
                "not-flat",
                f"the opening through {show_point(place)} isn't flat, so it can't be capped"
                + (f": it is {show_length(warp)} out of plane" if warp else ""),
                "`thicken` the surface, or `split` it by a plane first",
                place=place,
            )
        face = face_from(Geom_Plane(gp_Pnt(*points[0]), gp_Dir(*normal)), [chained(loop, math.inf)])
        openings.append(Shape.cast(face))
    lids: list[Shape] = []
    for opening in openings:
        # An opening inside another in the same plane is a hole in its lid, as at the end of a double wall.
        inner = opening.Vertices()[0]
        around = next((at for at, lid in enumerate(lids) if lid.distance(inner) < CLEARANCE / 10), None)
        if around is None:
            lids.append(opening)
        else:
            lids[around] = lids[around].cut(opening)
    sewing = sewn(faces + [face.wrapped for lid in lids for face in lid.Faces()], CLEARANCE)
    return together([outward(shell) for shell in shells_of(sewing.SewedShape())])
