"""Making solids of the bodies of a STEP file. A closed surface is a solid, however it is stored."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import dist
from typing import NamedTuple

from cadquery import Edge, Shape
from OCP.BRep import BRep_Tool
from OCP.BRepGProp import BRepGProp
from OCP.GProp import GProp_GProps
from OCP.ShapeAnalysis import ShapeAnalysis_ShapeTolerance
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_SHELL, TopAbs_SOLID, TopAbs_VERTEX
from OCP.TopoDS import TopoDS, TopoDS_Shape
from OCP.TopTools import TopTools_IndexedMapOfShape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.occt.bounds import loose_bounds
from pacdsl.runtimes.occt.distance import contains
from pacdsl.runtimes.occt.explore import compound, distinct, indexed, uses
from pacdsl.runtimes.occt.making import solid_from
from pacdsl.runtimes.occt.sewing import outward, sewn, shells_of
from pacdsl.runtimes.occt.validity import is_valid

# Sewing closes no wider gap than this, in mm, whatever tolerance the faces came with.
_WIDEST_GAP = 0.01


class Solid(NamedTuple):
    """`source` is what it was made from, whose faces the file's styles speak of."""

    shape: TopoDS_Shape
    source: TopoDS_Shape
    valid: bool


class OpenSurface(NamedTuple):
    """`point` is on an edge that only one face has. A surface that is `mostly_closed` looks meant as a solid."""

    source: TopoDS_Shape
    point: Vec
    mostly_closed: bool


def solids_of(bodies: Sequence[TopoDS_Shape]) -> tuple[list[Solid], list[OpenSurface]]:
    """The solids among one product's solids, shells and faces, and the surfaces that enclose nothing."""
    solids, skins, loose = [], [], []
    for body in bodies:
        shells = shells_of(body)
        if body.ShapeType() == TopAbs_SOLID and all(map(BRep_Tool.IsClosed_s, shells)):
            solids.append(_sound(body, body))
        else:
            skins += [(shell, shell) for shell in shells if BRep_Tool.IsClosed_s(shell)]
            loose += [shell for shell in shells if not BRep_Tool.IsClosed_s(shell)]
    surfaces = []
    for shell, source in _joined(loose):
        if BRep_Tool.IsClosed_s(shell):
            skins.append((shell, source))
        else:
            surfaces.append(_open_surface(shell, source))
    return solids + _enclosed(skins), surfaces


def _joined(shells: Sequence[TopoDS_Shape]) -> list[tuple[TopoDS_Shape, TopoDS_Shape]]:
    """The shells that these make where they meet, each with the faces that it was made from."""
    if not shells:
        return []
    faces = distinct(compound(list(shells)), TopAbs_FACE)
    slack = ShapeAnalysis_ShapeTolerance().Tolerance(compound(faces), 1)
    sewing = sewn(faces, min(max(2 * slack, CLEARANCE), _WIDEST_GAP))
    images, numbers = TopTools_IndexedMapOfShape(), defaultdict(list)
    for number, face in enumerate(faces):
        numbers[images.Add(sewing.Modified(face))].append(number)
    found = []
    for shell in shells_of(sewing.SewedShape()):
        held = (number for image in distinct(shell, TopAbs_FACE) for number in numbers[images.FindIndex(image)])
        sources = [faces[number] for number in sorted(held)]
        found.append((shell, compound(sources) if sources else shell))
    return found


def _open_surface(shell: TopoDS_Shape, source: TopoDS_Shape) -> OpenSurface:
    edges = indexed(shell, TopAbs_EDGE)
    real = (edge for edge in uses(shell, TopAbs_EDGE) if not BRep_Tool.Degenerated_s(TopoDS.Edge(edge)))
    times_used = Counter(map(edges.FindIndex, real))
    free = [number for number, times in times_used.items() if times % 2]
    point = Edge(edges.FindKey(free[0])).positionAt(0.5).toTuple() if free else loose_bounds(shell)[0]
    return OpenSurface(source, point, 2 * len(free) < len(times_used))


def _enclosed(skins: Sequence[tuple[TopoDS_Shape, TopoDS_Shape]]) -> list[Solid]:
    """The solids within closed shells. A shell inside another is a cavity, and one inside that a solid again."""
    filled = [outward(shell) for shell, _ in skins]
    extents = [loose_bounds(solid) for solid in filled]
    around: list[list[int]] = [[] for _ in skins]
    for inner, outer in meeting(extents, extents):
        if dist(*extents[inner]) < dist(*extents[outer]) and _is_inside(filled[inner], filled[outer]):
            around[inner].append(outer)
    shells = {at: distinct(filled[at], TopAbs_SHELL) for at, outers in enumerate(around) if len(outers) % 2 == 0}
    for at, outers in enumerate(around):
        if len(outers) % 2:
            cavity = distinct(filled[at], TopAbs_SHELL)[0].Reversed()
            shells[max(filter(shells.__contains__, outers), key=lambda outer: len(around[outer]))].append(cavity)
    return [_sound(solid_from(held), skins[at][1]) for at, held in shells.items()]


def _is_inside(inner: TopoDS_Shape, outer: TopoDS_Shape) -> bool:
    """Whether a solid is within another and clear of its surface."""
    corner = BRep_Tool.Pnt_s(TopoDS.Vertex(next(uses(inner, TopAbs_VERTEX)))).Coord()
    if not contains(outer, [corner])[0]:
        return False
    return bool(Shape.cast(inner).Shells()[0].distance(Shape.cast(outer).Shells()[0]) > CLEARANCE)


def _sound(solid: TopoDS_Shape, source: TopoDS_Shape) -> Solid:
    """The solid right side out, and healed if it needs that and healing leaves its volume alone."""
    if (volume := _volume(solid)) < 0:
        solid, volume = solid_from(shell.Reversed() for shell in distinct(solid, TopAbs_SHELL)), -volume
    if is_valid(solid):
        return Solid(solid, source, True)
    healed = distinct(Shape.cast(solid).copy().fix().wrapped, TopAbs_SOLID)
    if len(healed) == 1 and abs(_volume(healed[0]) - volume) < 1e-4 * volume and is_valid(healed[0]):
        return Solid(healed[0], source, True)
    return Solid(solid, source, False)


def _volume(solid: TopoDS_Shape) -> float:
    found = GProp_GProps()
    BRepGProp.VolumeProperties_s(solid, found)
    return float(found.Mass())
