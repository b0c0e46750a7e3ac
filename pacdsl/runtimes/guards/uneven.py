"""Guards of uneven scaling, variable fillets and uneven chamfers."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.instructions.uneven import (
    STRETCH,
    UNEVEN_CHAMFER,
    VARIABLE_FILLET,
    StretchArgs,
    UnevenChamferArgs,
    VariableFilletArgs,
)
from pacdsl.compiler.tolerances import CLEARANCE, TOUCHING
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.analysis.blends.sharp_edges import Crease, Creases, Station, located
from pacdsl.runtimes.analysis.separation import are_apart, footprint
from pacdsl.runtimes.guards.common import check_area, check_place, check_volume, on_any, self_crossing, wrong_result
from pacdsl.runtimes.guards.registry import Job, after, before, explain, prepare
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Built, Call

_FRACTIONS = (0.25, 0.5, 0.75)


@after(STRETCH)
def _is_stretched(job: Job[StretchArgs], built: Built) -> None:
    (shape,), body, factors = job.call.inputs, built.body, job.call.args["factors"]
    size = math.dist(*body.bounds)
    if body.tolerance > max(factors) * shape.tolerance + CLEARANCE:
        raise wrong_result(job, "its faces don't meet")
    for found, corner in zip(body.bounds, shape.bounds, strict=True):
        check_place(job, "corner", found, np.multiply(corner, factors), 1e-5 * size)
    if body.kind == "solid":
        check_volume(job, body, expected := shape.mass.volume * math.prod(factors), 2e-4 * expected)
    elif body.kind == "sketch":
        check_area(job, body.mass.area, expected := shape.mass.area * factors[0] * factors[1], 2e-4 * expected)


def _creases(job: Job[Any]) -> list[Crease]:
    points = job.call.args["edges"]
    if found := Creases(job.call.inputs[0].topology).followed(points):
        return found
    message = "there is no corner to blend: the faces join smoothly at every edge that the query matches"
    raise Fault("nothing-to-blend", message, "choose sharp edges, as with `edges(convex=true)`", place=points[0])


def _chain(job: Job[VariableFilletArgs]) -> list[tuple[Crease, int]]:
    """The edges in order from `start`, each with the end of it that comes first."""
    found, creases = _creases(job), Creases(job.call.inputs[0].topology)
    ends = sorted(
        (math.dist(crease.brep_edge.joint(end).point, job.call.args["start"]), crease.index, end)
        for crease in found
        for end in (0, 1)
        if not creases.onward(crease, end)
    )
    place = found[0].brep_edge.point
    if len(ends) == 2 and ends[1][0] - ends[0][0] < TOUCHING:
        raise Fault("blend-failed", "`start` is as near to one end as to the other", "put it at one end", place=place)
    chain = [(creases[ends[0][1]], ends[0][2])] if len(ends) == 2 else []
    while chain and len(chain) < len(found) and (ahead := creases.onward(chain[-1][0], 1 - chain[-1][1])):
        last, end = chain[-1]
        chain.append((ahead, ahead.brep_edge.vertices.index(last.brep_edge.vertices[1 - end])))
    if len(chain) != len(found):
        problem = "aren't one smooth chain" if ends else "form a closed loop"
        message = f"a radius varies from one end of a chain to the other, but these edges {problem}"
        raise Fault("blend-failed", message, "choose one edge, or tangent edges with two ends", place=place)
    return chain


@before(VARIABLE_FILLET)
def _is_one_chain(job: Job[VariableFilletArgs]) -> None:
    _chain(job)


def _along(chain: Sequence[tuple[Crease, int]]) -> Iterator[tuple[Station, float]]:
    """Places on the chain, and the share of its length at each."""
    total, gone = sum(crease.brep_edge.length for crease, _ in chain), 0.0
    for crease, end in chain:
        points = [crease.brep_edge.joint(step / 32).point for step in range(33)]
        steps = [math.dist(*pair) for pair in pairwise(points)]
        for fraction in _FRACTIONS:
            share = sum(steps[: round(32 * fraction)]) / sum(steps)
            yield crease.station(fraction), (gone + abs(end - share) * crease.brep_edge.length) / total
        gone += crease.brep_edge.length


@after(VARIABLE_FILLET)
def _has_its_radii(job: Job[VariableFilletArgs], built: Built) -> None:
    near, far = job.call.args["near_radius"], job.call.args["far_radius"]
    for station, share in _along(_chain(job)):
        section = station.section("fillet", radius := near + (far - near) * share)
        if not section:
            raise _no_room(station.point)
        _check_section(built.body, station, section.contacts, section.crown, CLEARANCE + 0.002 * radius)
    _check_whole(job, built.body)


@prepare(UNEVEN_CHAMFER)
def _with_sides(job: Job[UnevenChamferArgs]) -> Call[UnevenChamferArgs]:
    faces = job.call.inputs[0].topology.brep_faces
    found = job.build(job.node.inputs[-1]).body.topology.brep_faces
    matched, edges, sides = set(located(faces, [face.point for face in found])), [], []
    for crease in _creases(job):
        edge = crease.brep_edge
        beside = matched.intersection(edge.brep_faces)
        if len(beside) == 1:
            edges.append(edge.point)
            sides.append(faces[beside.pop()].point)
        elif edge.point in job.call.args["edges"]:
            how_many = "both of the faces" if beside else "neither face"
            message = f"`face` matches {how_many} of the edge at {show_point(edge.point)}"
            raise Fault("blend-failed", message, "make it match one face of each edge", place=edge.point)
    return job.call._replace(args={**job.call.args, "edges": tuple(edges), "sides": tuple(sides)})


@after(UNEVEN_CHAMFER)
def _has_its_setbacks(job: Job[UnevenChamferArgs], built: Built) -> None:
    args, topology = job.call.args, job.call.inputs[0].topology
    creases, chosen = Creases(topology), set(located(topology.brep_faces, args["sides"]))
    for index in located(topology.brep_edges, args["edges"]):
        edge, station = topology.brep_edges[index], creases[index].station()
        side, size2 = int(edge.brep_faces[0] not in chosen), args["size2"] or 0.0
        if angle := args["angle"]:
            turn = abs(edge.joint(0.5).angle)
            size2 = args["size"] * math.sin(angle) / math.sin(turn - angle) if angle < turn else 0.0
        one, other = (station.section("chamfer", size) if size else None for size in (args["size"], size2))
        if not (one and other):
            raise _no_room(station.point)
        contacts = one.contacts[side], other.contacts[1 - side]
        _check_section(built.body, station, contacts, sum(contacts) / 2, CLEARANCE + 0.005 * max(args["size"], size2))
    _check_whole(job, built.body)


def _check_section(body: BrepBody, station: Station, contacts: Sequence[complex], crown: complex, slack: float) -> None:
    """The blend must have an edge at each contact, and pass through its crown."""
    edges, faces = body.topology.brep_edges, body.topology.brep_faces
    if not (
        on_any(faces, station.placed(crown), slack) and all(on_any(edges, station.placed(at), slack) for at in contacts)
    ):
        raise _no_room(station.point)


def _check_whole(job: Job[Any], body: BrepBody) -> None:
    if body.counts.pieces != job.call.inputs[0].counts.pieces:
        raise _no_room(job.call.args["edges"][0])
    old = set(map(footprint, job.call.inputs[0].topology.brep_faces))
    changed = [index for index, face in enumerate(body.topology.brep_faces) if footprint(face) not in old]
    if not are_apart(body, changed) and (place := self_crossing(body)):
        raise _no_room(place)


def _no_room(place: Vec) -> Fault:
    message = f"a blend of these sizes can't be built at {show_point(place)}"
    return Fault(
        "blend-failed", message, "use smaller sizes, so that it stays on the faces beside the edge", place=place
    )


@explain(VARIABLE_FILLET, UNEVEN_CHAMFER)
def _why_not(job: Job[Any], fault: Fault) -> Fault | None:
    return None if fault.place else _no_room(job.call.args["edges"][0])
