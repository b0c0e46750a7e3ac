"""Curves and points that are found on other shapes: projections, nearest points, and the sections of meshes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from math import dist, isnan

import numpy as np
from cadquery import Shape, Wire

from pacdsl.compiler.instructions import SECTION, NoArgs, Vec
from pacdsl.compiler.instructions.meshes import PROJECT, ProjectArgs
from pacdsl.compiler.vectors import add
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.analysis.measures import MEASURES, present
from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.cadquery.curves import as_curve
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.geometry import boxes
from pacdsl.runtimes.geometry.arrays import Floats, as_vec
from pacdsl.runtimes.geometry.mesh_section import contours, without_straight_joints
from pacdsl.runtimes.guards.meshes import check_crosswise, check_projected, misses
from pacdsl.runtimes.guards.registry import Job, on_meshes
from pacdsl.runtimes.kernel.body import Body, BrepBody, default_chord
from pacdsl.runtimes.kernel.mesh_body import MeshBody, as_mesh
from pacdsl.runtimes.kernel.protocol import Built
from pacdsl.runtimes.occt.curves.wires import wire_of
from pacdsl.runtimes.occt.distance import nearest_point
from pacdsl.runtimes.occt.projection import Target, polyline_within, projected


@operation(PROJECT)
def project(curve: Shape, onto: Shape, toward: Vec) -> list[Shape]:
    return [as_curve(path) for path in projected(curve.wrapped, onto.wrapped, toward)]


@on_meshes(PROJECT)
def _drape(job: Job[ProjectArgs]) -> Built:
    check_crosswise(job)
    curve, onto = job.call.inputs
    course = polyline_within(curve.shape.wrapped, default_chord(curve) / 10)
    lines = as_mesh(onto).view(job.call.args["toward"]).draped(course)
    check_projected(job, built := _polylines([without_straight_joints(line) for line in lines]))
    return built


@on_meshes(SECTION)
def _section(job: Job[NoArgs]) -> Built:
    return _polylines(contours(as_mesh(job.call.inputs[0]).facets))


def _polylines(lines: Sequence[Floats]) -> Built:
    routes = [tuple(("line", *ends) for ends in pairwise(line.tolist())) for line in lines]
    wires = [Wire(wire_of(legs)) for legs in routes if legs]
    body = OcctBody.of_members(wires, "curves")
    body.valid = True
    return Built(body)


@lru_cache(maxsize=8)
def _target(shape: Shape) -> Target:
    """A plan may project one point at a time."""
    return Target(shape.wrapped)


def _hits(bodies: Sequence[BrepBody], points: Sequence[Vec], toward: Vec) -> list[Vec]:
    onto: Body = present(bodies, "surface to project onto")[0]
    hits: list[Vec | None]
    if isinstance(onto, MeshBody):
        hits = [None if isnan(hit[0]) else as_vec(hit) for hit in onto.view(toward).first_hits(np.array(points, float))]
    else:
        depths = [_target(onto.as_brep().shape).first(point, toward) for point in points]
        hits = [None if far is None else add(point, toward, far) for point, far in zip(points, depths, strict=True)]
    if None in hits:
        fault = misses(f"the line through {show_point(point := points[hits.index(None)])}", onto)
        fault.place = point
        raise fault
    return [hit for hit in hits if hit]


def _closest(bodies: Sequence[BrepBody], point: Vec) -> Vec:
    shapes: Sequence[Body] = present(bodies, "nearest point")
    found: list[Vec] = []

    def distance(index: int) -> float:
        body = shapes[index]
        is_mesh = isinstance(body, MeshBody)
        found.append(as_mesh(body).nearest(point) if is_mesh else nearest_point(body.as_brep().shape.wrapped, point))
        return dist(found[-1], point)

    list(boxes.nearest_first((point, point), [body.bounds for body in shapes], distance))
    return min(found, key=lambda near: dist(near, point))


MEASURES.update(hits=_hits, closest=_closest)
