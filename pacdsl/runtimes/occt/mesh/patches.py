"""The triangles of one face, given the points along its border."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.GeomAbs import GeomAbs_Cylinder

from pacdsl.compiler.vectors import cross, dot, subtract
from pacdsl.runtimes.geometry.arrays import Floats, Ints
from pacdsl.runtimes.geometry.mesh import first_alike
from pacdsl.runtimes.geometry.triangulation import closed_loops, filled
from pacdsl.runtimes.occt.borders import Face
from pacdsl.runtimes.occt.memo import remembered_together
from pacdsl.runtimes.occt.mesh.curved import CurvedFace, Region, curved_faces, fill
from pacdsl.runtimes.occt.mesh.layout import Layout, layout_of, places_along
from pacdsl.runtimes.occt.mesh.outline import Outline, Parameters, Polyline, Settings, polyline_of
from pacdsl.runtimes.occt.mesh.strips import even_band, rings, wall_band

_NO_POINTS = np.empty((0, 3))


class Patch(NamedTuple):
    """Triangles for a face that faces forward. They number the points of each polyline of its border, then `inner`."""

    triangles: Ints
    inner: Floats = _NO_POINTS


# A face, where the points lie along each of its edges, and whether it has neighbours.
Bordered = tuple[Face, tuple[Parameters, ...], bool]


@remembered_together(lambda patch: patch.triangles.nbytes + patch.inner.nbytes if patch else 0)
def patches_of(faces: list[Bordered], settings: Settings) -> list[Patch | None]:
    """There is none for a face that needs a lattice and doesn't suit one."""
    patches: dict[int, Patch] = {}
    intricate = []
    for number, (face, parameters, has_neighbours) in enumerate(faces):
        layout = layout_of(face, settings)
        # A lone face goes the general way. `sun_hours` samples its triangles, and others would change a plan's hours.
        if layout.way == "flat" and has_neighbours and not any(parameters) and (patch := _quadrilateral(face)):
            patches[number] = patch
        elif layout.way == "band":
            patches[number] = _band(face, layout, (len(along) or 2 for along in parameters))
        elif layout.way == "lattice":
            intricate.append(number)
        else:
            with suppress(ArithmeticError):
                patches[number] = between(face, layout, settings, list(map(polyline_of, face.edges, parameters)))
    regions: dict[int, tuple[Region, list[int], int]] = {}
    for number, curved in zip(intricate, curved_faces([faces[at][0] for at in intricate], settings), strict=True):
        with suppress(ArithmeticError):
            if curved:
                regions[number] = _region(curved, *faces[number][:2])
    for (number, (_, rim, count)), found in zip(regions.items(), fill([at[0] for at in regions.values()]), strict=True):
        if found:
            inner, triangles = found
            patches[number] = Patch(np.concatenate([rim, np.arange(count, count + len(inner))])[triangles], inner)
    return list(map(patches.get, range(len(faces))))


def between(face: Face, layout: Layout, settings: Settings, lines: Sequence[Polyline]) -> Patch:
    """For a face that needs no lattice, and so can take any points along its edges."""
    if layout.way == "band":
        return _band(face, layout, map(len, lines))
    outline, runs = _numbered(face, lines)
    if layout.way == "flat":
        return Patch(_flat(face, runs, outline.points))
    if layout.way == "rings":
        return _rings(face, layout.guides, settings, runs, outline)
    near, far = runs[layout.guides[0]], runs[layout.guides[1]][::-1]
    surface, points = BRepAdaptor_Surface(face.shape, False), outline.points
    upright = surface.Cylinder().Axis().Direction() if face.kind == GeomAbs_Cylinder.value else surface.Direction()
    return Patch(np.array(near + far)[wall_band(points[near], points[far], np.array(upright.Coord()))])


def _quadrilateral(face: Face) -> Patch | None:
    """For a flat face with four corners and no other points. It is common enough to be spared the general way."""
    if len(face.edges) != 4:
        return None
    # For each side, by its first corner: that corner's number, and its last corner.
    sides = {
        edge.ends[backward]: (2 * at + backward, edge.ends[not backward])
        for at, (edge, backward) in enumerate(zip(face.edges, face.backward, strict=True))
    }
    corners = [next(iter(sides))]
    while len(corners) < 5 and corners[-1] in sides:
        corners.append(sides[corners[-1]][1])
    if len(set(corners)) != 4 or corners[4:] != corners[:1]:
        return None
    runs = [subtract(end, start) for start, end in pairwise(corners)]
    turns = [cross(runs[at - 1], runs[at]) for at in range(4)]
    # A diagonal lies within the face if the two corners that it cuts off turn the same way.
    first = dot(turns[0], turns[2]) > dot(turns[1], turns[3])
    return _two_triangles(*[sides[corner][0] for corner in corners[first : first + 4]])


@cache
def _two_triangles(a: int, b: int, c: int, d: int) -> Patch:
    return Patch(np.array([[a, b, c], [a, c, d]]))


def _numbered(face: Face, lines: Sequence[Polyline]) -> tuple[Outline, list[list[int]]]:
    """The border's points, and their numbers in the order in which the face runs along each edge."""
    outline = Outline()
    uses = zip(face.edges, lines, face.backward, strict=True)
    return outline, [outline.run(edge, line)[:: -1 if backward else 1] for edge, line, backward in uses]


def _band(face: Face, layout: Layout, counts: Iterable[int]) -> Patch:
    """Its rims are evenly divided, so it is enough to know how many points each edge has."""
    firsts = [0, *accumulate(counts)]
    near, far = (range(firsts[at], firsts[at + 1])[:: -1 if face.backward[at] else 1] for at in layout.guides)
    return _between_rows(near, far[::-1])


@lru_cache(maxsize=256)
def _between_rows(near: range, far: range) -> Patch:
    return Patch(np.array([*near, *far])[even_band(len(near), len(far))])


def _flat(face: Face, runs: Sequence[Sequence[int]], points: Floats) -> Ints:
    # Dropping a coordinate flattens parallel faces alike, whatever their own frames are.
    frame = BRepAdaptor_Surface(face.shape, False).Plane().Position()
    normal = frame.Direction().Coord()
    axis = max(range(3), key=lambda at: abs(normal[at]))
    clockwise = (normal[axis] < 0) ^ (not frame.Direct())
    return filled(points[:, ((axis + 1) % 3, (axis + 2) % 3)], closed_loops(runs), clockwise)


def _rings(face: Face, seams: Sequence[int], settings: Settings, runs: list[list[int]], outline: Outline) -> Patch:
    """A ring through each point of the profile. The two share the chord, and the rims may use all of it."""
    line, points = BRepAdaptor_Surface(face.shape, False).AxeOfRevolution(), outline.points
    origin, axis = np.array(line.Location().Coord()), np.array(line.Direction().Coord())
    trace = face.course(seams[0])
    falls = trace.Value(trace.FirstParameter()).Y() > trace.Value(trace.LastParameter()).Y()
    profile = runs[seams[0]][:: -1 if falls != face.backward[seams[0]] else 1]
    rims = {}
    for run in (run for at, run in enumerate(runs) if at not in seams):
        first, second = points[run[:2]] - origin
        rims[run[0]] = run if np.cross(first, second) @ axis >= 0 else run[::-1]
    around = rings(points[profile[1:-1]], origin, axis, 0.4 * settings.chord, settings.angle)
    inner = ([at, *outline.add(ring), at] for at, ring in zip(profile[1:-1], around, strict=True))
    rows = pairwise([rims[profile[0]], *inner, rims[profile[-1]]])
    triangles = np.concatenate([np.array(near + far)[even_band(len(near), len(far))] for near, far in rows])
    return Patch(triangles, around.reshape(-1, 3))


def _region(curved: CurvedFace, face: Face, parameters: Sequence[Parameters]) -> tuple[Region, list[int], int]:
    """The region, the number of the point at each of its places, and how many points the polylines have."""
    outline, runs = _numbered(face, list(map(polyline_of, face.edges, parameters)))
    courses = [places_along(face, at, along)[:: -1 if face.backward[at] else 1] for at, along in enumerate(parameters)]
    rim = [at for run in runs for at in run[:-1]]
    places = np.concatenate([course[:-1] for course in courses])
    # Only a seam, a pole or a vertex that the border comes back to can give twins.
    twins = first_alike(outline.points[rim]) if len(set(rim)) < len(rim) else np.arange(len(rim))
    return Region(curved, places, twins, _loops(runs, courses)), rim, outline.count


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
