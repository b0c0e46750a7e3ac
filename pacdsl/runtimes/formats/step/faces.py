"""The loops of a face as STEP needs them. They hold no place in space, so they serve all moved copies of the face."""

from __future__ import annotations

from itertools import islice
from typing import NamedTuple

from OCP.BRepTools import BRepTools_WireExplorer
from OCP.GeomAbs import GeomAbs_Cylinder, GeomAbs_Plane, GeomAbs_Sphere
from OCP.TopAbs import TopAbs_WIRE
from OCP.TopoDS import TopoDS

from pacdsl.runtimes.formats.step.geometry import Entity, Scaling, course
from pacdsl.runtimes.occt.borders import CIRCLE, LINE, POLE, REVERSED, Face
from pacdsl.runtimes.occt.explore import uses
from pacdsl.runtimes.occt.memo import remembered_by_value

_PLANE, _CYLINDER, _SPHERE = GeomAbs_Plane.value, GeomAbs_Cylinder.value, GeomAbs_Sphere.value
_COURSE_BYTES = 500


class Bounds(NamedTuple):
    """`loops` index the face's edges, head to tail. A whole ball has none.

    Each of `courses` is the index of an edge, that edge in the face's (u, v), and whether it is a seam's second side.
    """

    loops: list[list[int]]
    courses: list[tuple[int, Entity, bool]]
    size: int = 0


@remembered_by_value(lambda bounds: bounds.size)
def bounds_of(face: Face, scaling: Scaling) -> Bounds:
    loops = [_from_a_pole(face, loop) for number in range(len(face.wires)) if (loop := _loop(face, number))]
    if face.kind == _PLANE or (face.kind == _CYLINDER and all(edge.kind in (LINE, CIRCLE) for edge in face.edges)):
        return Bounds(loops, [])
    border = [at for loop in loops for at in loop]
    keys = [face.edges[at].key for at in border]
    if face.kind == _SPHERE and len(loops) == 1 and len(keys) == 2 and keys[0] == keys[1]:
        return Bounds([], [])
    courses, seen, size = [], set(), 0
    for at, key in zip(border, keys, strict=True):
        if read := course(face.course(at), scaling):
            courses.append((at, read.entity, key in seen))
            seen.add(key)
            size += _COURSE_BYTES + read.size
    return Bounds(loops, courses, size)


def _from_a_pole(face: Face, loop: list[int]) -> list[int]:
    """Starts a long loop at a pole, where it turns back along a seam.

    OpenCASCADE's reader otherwise turns a ball inside out if holes cut its seam.
    """
    if len(loop) <= 4:
        return loop
    start = next((at for at, use in enumerate(loop) if face.edges[use].key == face.edges[loop[at - 1]].key), 0)
    return loop[start:] + loop[:start]


def _loop(face: Face, number: int) -> list[int]:
    """One wire's edges head to tail. STEP has no edge at a pole, so those are left out."""
    edges, backward = face.edges, face.backward
    loop = [at for at in face.wires[number] if edges[at].kind != POLE]
    if len(loop) < 3:
        return loop
    heads = [edges[at].first if backward[at] else edges[at].last for at in loop]
    tails = [edges[at].last if backward[at] else edges[at].first for at in loop]
    if heads == tails[1:] + tails[:1] and len(set(heads)) > 1:
        return loop
    revisits, leaving, order = len(set(heads)) < len(heads), {tail: at for at, tail in enumerate(tails)}, [0]
    while not revisits and (following := leaving.get(heads[order[-1]])):
        order.append(following)
    if len(order) == len(loop):
        return [loop[at] for at in order]
    # Given the face, the explorer can tell the two sides of a seam apart, but it measures the whole face first.
    wire = TopoDS.Wire(next(islice(uses(face.shape, TopAbs_WIRE), number, None)))
    explorer = BRepTools_WireExplorer(wire, *([face.shape] if revisits else []))
    places, ordered = {(edges[at].key, REVERSED * backward[at]): at for at in loop}, []
    while explorer.More():
        if (use := (hash(edge := explorer.Current()), edge.Orientation().value)) in places:
            ordered.append(places[use])
        explorer.Next()
    return ordered if len(ordered) == len(loop) else loop
