"""The triangles of one face, given the points along its border."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Curve2d, BRepAdaptor_Surface
from OCP.GeomAbs import GeomAbs_Cylinder
from OCP.TopoDS import TopoDS, TopoDS_Face, TopoDS_Shape

from pacdsl.compiler.vectors import cross, dot, subtract
from pacdsl.runtimes.geometry.arrays import Floats, Ints
from pacdsl.runtimes.geometry.mesh import first_alike
from pacdsl.runtimes.geometry.triangulation import closed_loops, filled
from pacdsl.runtimes.occt.memo import remembered
from pacdsl.runtimes.occt.mesh.curved import curved_face
from pacdsl.runtimes.occt.mesh.layout import Layout, Settings, border_of, layout_of, places_along
from pacdsl.runtimes.occt.mesh.outline import Outline, Parameters, Polyline, polyline_of
from pacdsl.runtimes.occt.mesh.strips import even_band, rings, wall_band

_NO_POINTS = np.empty((0, 3))


class Patch(NamedTuple):
    """Triangles for a face that faces forward. They number the points of each polyline of its border, then `inner`."""

    triangles: Ints
    inner: Floats = _NO_POINTS


@remembered(lambda patch: patch.triangles.nbytes + patch.inner.nbytes)
def patch_of(shape: TopoDS_Shape, settings: Settings, parameters: tuple[Parameters, ...]) -> Patch:
    """`parameters` divide each edge of the border."""
    face, layout = TopoDS.Face(shape), layout_of(shape, settings)
    if layout.way == "band":
        return _band(face, layout, map(len, parameters))
    lines = [polyline_of(use.edge, along) for use, along in zip(border_of(face), parameters, strict=True)]
    if layout.way == "lattice":
        return _from_lattice(face, settings, lines, parameters)
    return between(face, layout, settings, lines)


def between(face: TopoDS_Face, layout: Layout, settings: Settings, lines: Sequence[Polyline]) -> Patch:
    """For a face that needs no lattice, and so can take any points along its edges."""
    if layout.way == "band":
        return _band(face, layout, (len(line.points) for line in lines))
    outline, runs = _numbered(face, lines)
    if layout.way == "flat":
        return Patch(_flat(face, runs, outline.points))
    if layout.way == "rings":
        return _rings(face, layout.guides, settings, runs, outline)
    near, far = runs[layout.guides[0]], runs[layout.guides[1]][::-1]
    surface, points = BRepAdaptor_Surface(face, False), outline.points
    is_round = surface.GetType() == GeomAbs_Cylinder
    upright = surface.Cylinder().Axis().Direction() if is_round else surface.Direction()
    return Patch(np.array(near + far)[wall_band(points[near], points[far], np.array(upright.Coord()))])


def quadrilateral(face: TopoDS_Face, lines: Sequence[Polyline]) -> Patch | None:
    """For a flat face with four corners and no other points. It is common enough to be spared the general way."""
    if len(lines) != 4 or any(len(line.points) != 2 for line in lines):
        return None
    # For each side, by its first corner: that corner's number, and its last corner.
    sides = {}
    for at, (use, line) in enumerate(zip(border_of(face), lines, strict=True)):
        start, end = line.points.tolist()[:: -1 if use.backward else 1]
        sides[tuple(start)] = 2 * at + use.backward, tuple(end)
    corners = [next(iter(sides))]
    while len(corners) < 5 and corners[-1] in sides:
        corners.append(sides[corners[-1]][1])
    if len(set(corners)) != 4 or corners[4:] != corners[:1]:
        return None
    runs = [subtract(end, start) for start, end in pairwise(corners)]
    turns = [cross(runs[at - 1], runs[at]) for at in range(4)]
    # A diagonal lies within the face if the two corners that it cuts off turn the same way.
    first = dot(turns[0], turns[2]) > dot(turns[1], turns[3])
    a, b, c, d = (sides[corner][0] for corner in corners[first : first + 4])
    return _two_triangles(a, b, c, d)


@cache
def _two_triangles(a: int, b: int, c: int, d: int) -> Patch:
    return Patch(np.array([[a, b, c], [a, c, d]]))


def _numbered(face: TopoDS_Face, lines: Sequence[Polyline]) -> tuple[Outline, list[list[int]]]:
    """The border's points, and their numbers in the order in which the face runs along each edge."""
    outline = Outline()
    uses = zip(border_of(face), lines, strict=True)
    return outline, [outline.run(line)[:: -1 if use.backward else 1] for use, line in uses]


def _band(face: TopoDS_Face, layout: Layout, counts: Iterable[int]) -> Patch:
    """Its rims are evenly divided, so it is enough to know how many points each edge has."""
    border, firsts = border_of(face), [0, *accumulate(counts)]
    near, far = (range(firsts[at], firsts[at + 1])[:: -1 if border[at].backward else 1] for at in layout.guides)
    return _between_rows(near, far[::-1])


@lru_cache(maxsize=256)
def _between_rows(near: range, far: range) -> Patch:
    return Patch(np.array([*near, *far])[even_band(len(near), len(far))])


def _flat(face: TopoDS_Face, runs: Sequence[Sequence[int]], points: Floats) -> Ints:
    # Dropping a coordinate flattens parallel faces alike, whatever their own frames are.
    frame = BRepAdaptor_Surface(face, False).Plane().Position()
    normal = frame.Direction().Coord()
    axis = max(range(3), key=lambda at: abs(normal[at]))
    clockwise = (normal[axis] < 0) ^ (not frame.Direct())
    return filled(points[:, ((axis + 1) % 3, (axis + 2) % 3)], closed_loops(runs), clockwise)


def _rings(
    face: TopoDS_Face, seams: Sequence[int], settings: Settings, runs: list[list[int]], outline: Outline
) -> Patch:
    """A ring through each point of the profile. The two share the chord, and the rims may use all of it."""
    line, points = BRepAdaptor_Surface(face, False).AxeOfRevolution(), outline.points
    origin, axis = np.array(line.Location().Coord()), np.array(line.Direction().Coord())
    seam = border_of(face)[seams[0]]
    trace = BRepAdaptor_Curve2d(seam.edge, face)
    falls = trace.Value(trace.FirstParameter()).Y() > trace.Value(trace.LastParameter()).Y()
    profile = runs[seams[0]][:: -1 if falls != seam.backward else 1]
    rims = {}
    for run in (run for at, run in enumerate(runs) if at not in seams):
        first, second = points[run[:2]] - origin
        rims[run[0]] = run if np.cross(first, second) @ axis >= 0 else run[::-1]
    around = rings(points[profile[1:-1]], origin, axis, 0.4 * settings.chord, settings.angle)
    inner = ([at, *outline.add(ring), at] for at, ring in zip(profile[1:-1], around, strict=True))
    rows = pairwise([rims[profile[0]], *inner, rims[profile[-1]]])
    triangles = np.concatenate([np.array(near + far)[even_band(len(near), len(far))] for near, far in rows])
    return Patch(triangles, around.reshape(-1, 3))


def _from_lattice(
    face: TopoDS_Face, settings: Settings, lines: Sequence[Polyline], parameters: Sequence[Parameters]
) -> Patch:
    outline, runs = _numbered(face, lines)
    uses = zip(border_of(face), parameters, strict=True)
    courses = [places_along(use.edge, face, along)[:: -1 if use.backward else 1] for use, along in uses]
    rim = [at for run in runs for at in run[:-1]]
    places = np.concatenate([course[:-1] for course in courses])
    curved = curved_face(face, settings.chord, settings.angle)
    inner, triangles = curved.fill(places, first_alike(outline.points[rim]), _loops(runs, courses))
    return Patch(np.array([*rim, *outline.add(inner)])[triangles], inner)


def _loops(runs: Sequence[Sequence[int]], courses: Sequence[Floats]) -> list[list[int]]:
    """Loops that number the points of the runs in order, leaving out each one's last. A seam's points come twice."""
    firsts = [0, *accumulate(len(run) - 1 for run in runs)]
    starting: dict[int, list[int]] = {}
    for row, run in enumerate(runs):
        starting.setdefault(run[0], []).append(row)
    chains = []
    for row, run in enumerate(runs):
        if not (waiting := starting.get(run[-1])):
            raise ArithmeticError("the face's border is open")
        gaps = [math.dist(courses[row][-1], courses[other][0]) for other in waiting] if waiting[1:] else [0.0]
        chains.append([*range(firsts[row], firsts[row + 1]), firsts[waiting.pop(gaps.index(min(gaps)))]])
    return closed_loops(chains)
