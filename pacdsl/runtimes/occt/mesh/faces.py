"""One pass of meshing. Vertices are shared by topology, not by position, so a closed shell gives a closed mesh.

Flat faces, and plain bands of cylinders, cones and swept curves, are nearly all the faces of a large model, and need no
inner points. The others are filled from a lattice. If that fails OpenCASCADE's mesher takes them, and its points along
their edges are those that the neighbours use.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from functools import lru_cache
from io import BytesIO
from itertools import pairwise
from struct import unpack_from
from typing import NamedTuple

import numpy as np
from OCP.BinTools import BinTools, BinTools_FormatVersion
from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Curve2d, BRepAdaptor_Surface
from OCP.BRepMesh import BRepMesh_IncrementalMesh
from OCP.BRepTools import BRepTools
from OCP.GCPnts import GCPnts_TangentialDeflection
from OCP.GeomAbs import (
    GeomAbs_Circle,
    GeomAbs_Cone,
    GeomAbs_Cylinder,
    GeomAbs_Line,
    GeomAbs_Plane,
    GeomAbs_SurfaceOfExtrusion,
    GeomAbs_SurfaceOfRevolution,
)
from OCP.gp import gp_Ax3
from OCP.IMeshTools import IMeshTools_MeshAlgoType, IMeshTools_Parameters
from OCP.Poly import Poly_Triangulation
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_REVERSED
from OCP.TopExp import TopExp
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Face, TopoDS_Shape
from OCP.TopTools import TopTools_IndexedMapOfShape

from pacdsl.runtimes.geometry.arrays import Floats, Ints
from pacdsl.runtimes.geometry.mesh import Mesh, side_codes
from pacdsl.runtimes.geometry.triangulation import Triangulator, closed_loops
from pacdsl.runtimes.occt.explore import compound, distinct, indexed, matrix_of, uses
from pacdsl.runtimes.occt.mesh.curved import CurvedFace
from pacdsl.runtimes.occt.mesh.refine import halved, projection, refined
from pacdsl.runtimes.occt.mesh.strips import even_band, rings, steps_per_quarter, wall_band

_LINE, _CIRCLE = GeomAbs_Line.value, GeomAbs_Circle.value
_PLANE, _BANDS = GeomAbs_Plane.value, (GeomAbs_Cylinder.value, GeomAbs_Cone.value)
_WALL, _TURNED = GeomAbs_SurfaceOfExtrusion.value, GeomAbs_SurfaceOfRevolution.value
_CYLINDER = GeomAbs_Cylinder.value
_REVERSED = TopAbs_REVERSED.value
_PARALLEL_FROM_FACES = 8


class Settings(NamedTuple):
    chord: float
    angle: float
    by_kernel: bool = False
    delabella: bool = False
    shortcuts: bool = True


class _Use(NamedTuple):
    """An edge as a face runs along it."""

    number: int
    backward: bool
    edge: TopoDS_Edge


def _is_pole(use: _Use) -> bool:
    return bool(BRep_Tool.Degenerated_s(TopoDS.Edge(use.edge)))


def _division(curve: BRepAdaptor_Curve, chord: float, angle: float) -> list[float]:
    """The parameters of an edge's points."""
    first, last, kind = curve.FirstParameter(), curve.LastParameter(), curve.GetType().value
    if kind == _LINE or BRep_Tool.Degenerated_s(curve.Edge()):
        return [first, last]
    if kind == _CIRCLE:
        per_quarter = steps_per_quarter(curve.Circle().Radius(), chord, angle)
        steps = max(2, math.ceil((last - first) / (math.pi / 2) * per_quarter - 1e-6))
        return [first + (last - first) / steps * step for step in range(steps + 1)]
    # The tool checks only the middle of each step, so it is asked for less than is promised.
    division = GCPnts_TangentialDeflection(curve, angle, chord * 0.7, 3)
    return [division.Parameter(index + 1) for index in range(division.NbPoints())]


def _places(course: BRepAdaptor_Curve2d, parameters: Sequence[float]) -> Floats:
    return np.array([course.Value(at).Coord() for at in parameters])


def _in_step(parameters: list[float], course: BRepAdaptor_Curve2d, face: CurvedFace) -> list[float]:
    """More parameters where a step passes several cells, as along a pole or a straight edge of a twisted face."""
    cells = np.abs(np.diff(face.in_cells(_places(course, parameters)), axis=0)).max(axis=1)
    steps = zip(pairwise(parameters), np.where(cells > 2, np.rint(cells), 1).astype(int).tolist(), strict=True)
    return [a + (b - a) * step / count for (a, b), count in steps for step in range(count)] + parameters[-1:]


def _loops(runs: Sequence[Sequence[int]], courses: Sequence[Floats], backward: bool) -> list[list[int]]:
    """Loops that number the points of the runs in order, leaving out each one's last. A seam's points come twice."""
    firsts = np.cumsum([0, *(len(run) - 1 for run in runs)]).tolist()
    starting: dict[int, list[int]] = {}
    for row, run in enumerate(runs):
        starting.setdefault(run[0], []).append(row)
    chains = []
    for row, run in enumerate(runs):
        gaps = {other: math.dist(courses[row][-1], courses[other][0]) for other in starting.get(run[-1], ())}
        if not gaps:
            raise ArithmeticError("the face's border is open")
        starting[run[-1]].remove(following := min(gaps, key=gaps.__getitem__))
        chains.append([*range(firsts[row], firsts[row + 1]), firsts[following]])
    return [loop[::-1] if backward else loop for loop in closed_loops(chains)]


class Faceter:
    """Meshes the faces of one shape. After `mesh()`, `unmeshed` holds those that got no triangle.

    `pointed` is whether a face with a pole was meshed in its (u, v), which may lay triangles on top of each other.
    """

    def __init__(self, shape: TopoDS_Shape, settings: Settings) -> None:
        self.unmeshed: list[TopoDS_Face] = []
        self.pointed = False
        self._settings = settings
        self._faces = [TopoDS.Face(face) for face in distinct(shape, TopAbs_FACE)]
        self._edges = indexed(shape, TopAbs_EDGE)
        self._corners = TopTools_IndexedMapOfShape()
        self._corner_points: list[int] = []
        self._coordinates: list[float] = []
        self._runs: dict[int, list[int]] = {}
        # By edge: where its points lie along it. Moved copies of a curve share theirs.
        self._parameters: dict[int, list[float]] = {}
        self._divisions: dict[tuple[Hashable, float], list[float]] = {}
        self._curves: dict[int, BRepAdaptor_Curve] = {}
        self._triangulator = Triangulator()
        self._hidden: set[int] = set()
        self._triangles: dict[int, Ints] = {}

    def mesh(self) -> Mesh:
        flat, turned, others = [], [], []
        bands: list[tuple[int, list[_Use], Floats | None]] = []
        for number, face in enumerate(self._faces):
            border = self._border(face)
            surface = BRepAdaptor_Surface(face, False)
            kind = surface.GetType().value if self._settings.shortcuts else None
            if kind == _PLANE:
                flat.append((number, border, surface.Plane().Position()))
            elif kind in _BANDS and (rims := self._rims(border)):
                bands.append((number, rims, None))
            elif kind == _WALL and (rims := self._level_rims(face, border)):
                bands.append((number, rims, np.array(surface.Direction().Coord())))
            elif kind == _CYLINDER and (rims := self._onward_rims(face, border)):
                bands.append((number, rims, np.array(surface.Cylinder().Axis().Direction().Coord())))
            elif kind == _TURNED and (seam := self._turned_seam(border)):
                turned.append((number, seam, border))
            else:
                others.append((number, border))
        self.pointed = any(_is_pole(use) for _, border in others for use in border)
        if others and self._settings.by_kernel:
            self._mesh_by_kernel(others)
        for number, seam, border in turned:
            self._triangles[number] = self._turn(self._faces[number], seam, border)
        if others and not self._settings.by_kernel:
            evenly_divided = {use.number for number, _, _ in bands for use in self._border(self._faces[number])}
            self._mesh_by_lattice(others, evenly_divided | self._runs.keys())
        numbers = range(1, self._edges.Extent() + 1)
        for number in numbers:
            if number not in self._runs:
                self._runs[number] = self._divide(number, self._settings.chord)
        points = np.array(self._coordinates).reshape(-1, 3)
        for number, (one, other), upright in bands:
            near, far = self._run(one), self._run(other)[::-1]
            rows = even_band(len(near), len(far)) if upright is None else wall_band(points[near], points[far], upright)
            self._triangles[number] = np.array(near + far)[rows]
        for number, border, frame in flat:
            self._triangles[number] = self._fill(self._faces[number], border, frame, points)
        if others:
            points = self._part_diagonals(points)
        return self._gathered(points, [self._runs[number] for number in numbers if number not in self._hidden])

    def _part_diagonals(self, points: Floats) -> Floats:
        """Two faces that meet in a thin wedge may both join the same two points of their edge, which pinches the mesh.
        So the diagonal of one, a curved one if there is one, gets a point in its middle."""
        sides = {number: side_codes(triangles).ravel() for number, triangles in self._triangles.items()}
        every = np.sort(np.concatenate([np.empty(0, np.int64), *sides.values()]))
        if not (pinched := set(every[2:][every[2:] == every[:-2]].tolist())):
            return points
        pinched -= {min(pair) << 32 | max(pair) for run in self._runs.values() for pair in pairwise(run)}
        taken: set[int] = set()
        projections = {
            number: projection(BRepAdaptor_Surface(self._faces[number], False))
            for number, codes in sides.items()
            if not pinched.isdisjoint(codes.tolist())
        }
        for number in sorted(projections, key=lambda number: projections[number] is not None):
            codes = pinched.intersection(sides[number].tolist())
            if len(shared := np.array(sorted(codes & taken))):
                middles = (points[shared >> 32] + points[shared & 0xFFFFFFFF]) / 2
                self._triangles[number] = halved(self._triangles[number], shared, len(points))
                points = np.concatenate([points, project(middles) if (project := projections[number]) else middles])
            taken |= codes
        return points

    def _border(self, face: TopoDS_Face) -> list[_Use]:
        border, seen = [], set()
        for edge in uses(face, TopAbs_EDGE):
            # The orientations past REVERSED are of edges that bound nothing.
            if (orientation := edge.Orientation().value) <= _REVERSED:
                number = self._edges.FindIndex(edge)
                if number in seen:
                    self._hidden.add(number)
                seen.add(number)
                border.append(_Use(number, orientation == _REVERSED, edge))
        return border

    def _curve(self, number: int) -> BRepAdaptor_Curve:
        if number not in self._curves:
            self._curves[number] = BRepAdaptor_Curve(TopoDS.Edge(self._edges.FindKey(number)))
        return self._curves[number]

    def _rims(self, border: list[_Use]) -> list[_Use] | None:
        """The two arcs of a face that is bounded by them and by two straight lines. A cone's apex is an arc too."""
        if len(border) != 4:
            return None
        kinds = [_CIRCLE if _is_pole(use) else self._curve(use.number).GetType().value for use in border]
        rims = [use for use, kind in zip(border, kinds, strict=True) if kind == _CIRCLE]
        return rims if len(rims) == 2 == kinds.count(_LINE) else None

    def _level_rims(self, face: TopoDS_Face, border: list[_Use]) -> list[_Use] | None:
        """The two curves of an extruded wall that runs straight between them. The kernel would fill it with a grid."""
        if len(border) != 4:
            return None
        rims = [use for use in border if self._curve(use.number).GetType().value != _LINE]
        level = (BRepAdaptor_Curve2d(TopoDS.Edge(use.edge), face).GetType().value == _LINE for use in rims)
        return rims if len(rims) == 2 and all(level) else None

    def _onward_rims(self, face: TopoDS_Face, border: list[_Use]) -> list[_Use] | None:
        """The two rims of a cylinder that lies between them, as the wall of a hole does, if neither turns back."""
        rims = [use for use in border if self._curve(use.number).GetType().value != _LINE] if len(border) == 4 else []
        if len(rims) != 2 or (rims[0] in border[::2]) != (rims[1] in border[::2]):
            return None
        for use in rims:
            course = BRepAdaptor_Curve2d(TopoDS.Edge(use.edge), face)
            steps = np.diff(_places(course, self._division(use.number, self._settings.chord))[:, 0])
            if steps.min() * steps.max() <= 0:
                return None
        return rims

    def _turned_seam(self, border: list[_Use]) -> _Use | None:
        """The profile of a face that goes all the way round between two circles or poles."""
        edges = (use for use in border if not _is_pole(use))
        seams = [use for use in edges if self._curve(use.number).GetType().value != _CIRCLE]
        return seams[0] if len(border) == 4 and len(seams) == 2 and seams[0].number == seams[1].number else None

    def _turn(self, face: TopoDS_Face, seam: _Use, border: list[_Use]) -> Ints:
        """A ring through each point of the profile. The two share the chord, and the rims may use all of it."""
        chord, line = self._settings.chord, BRepAdaptor_Surface(face, False).AxeOfRevolution()
        origin, axis = np.array(line.Location().Coord()), np.array(line.Direction().Coord())
        profile = self._runs[seam.number] = self._divide(seam.number, 0.2 * chord)
        trace = BRepAdaptor_Curve2d(TopoDS.Edge(seam.edge), face)
        if trace.Value(trace.FirstParameter()).Y() > trace.Value(trace.LastParameter()).Y():
            profile = profile[::-1]
        rims = {}
        for number in (use.number for use in border if use.number != seam.number):
            if number not in self._runs:
                self._runs[number] = self._divide(number, chord)
            run = self._runs[number]
            first, second = self._points(run[:2]) - origin
            rims[run[0]] = run if np.cross(first, second) @ axis >= 0 else run[::-1]
        around = rings(self._points(profile[1:-1]), origin, axis, 0.4 * chord, self._settings.angle)
        inner = ([at, *self._add(ring.ravel().tolist()), at] for at, ring in zip(profile[1:-1], around, strict=True))
        rows = pairwise([rims[profile[0]], *inner, rims[profile[-1]]])
        triangles: Ints = np.concatenate([np.array(near + far)[even_band(len(near), len(far))] for near, far in rows])
        return triangles[:, ::-1] if face.Orientation().value else triangles

    def _points(self, run: Sequence[int]) -> Floats:
        return np.array([self._coordinates[3 * at : 3 * at + 3] for at in run]).reshape(-1, 3)

    def _run(self, use: _Use) -> list[int]:
        return self._runs[use.number][::-1] if use.backward else self._runs[use.number]

    def _add(self, coordinates: Sequence[float]) -> range:
        first = len(self._coordinates) // 3
        self._coordinates += coordinates
        return range(first, first + len(coordinates) // 3)

    def _between_ends(self, edge: TopoDS_Edge, inner: Sequence[int]) -> list[int]:
        ends = []
        for vertex in (TopExp.FirstVertex_s(edge), TopExp.LastVertex_s(edge)):
            number = self._corners.Add(vertex)
            if number > len(self._corner_points):
                self._corner_points += self._add(BRep_Tool.Pnt_s(vertex).Coord())
            ends.append(self._corner_points[number - 1])
        return [ends[0], *inner, ends[1]]

    def _divide(self, number: int, chord: float) -> list[int]:
        edge = TopoDS.Edge(self._edges.FindKey(number))
        inner: list[float] = []
        if BRep_Tool.Degenerated_s(edge):
            self._hidden.add(number)
            return self._between_ends(edge, ())[:1] * len(self._division(number, chord))
        if (parameters := self._division(number, chord))[2:]:
            curve = self._curve(number)
            if curve.GetType().value == _CIRCLE:
                frame = (circle := curve.Circle()).Position()
                basis = np.array((frame.XDirection().Coord(), frame.YDirection().Coord(), frame.Location().Coord()))
                inner = (_arc(tuple(parameters), circle.Radius()) @ basis).ravel().tolist()
            else:
                inner = [value for at in parameters[1:-1] for value in curve.Value(at).Coord()]
        self._curves.pop(number, None)
        return self._between_ends(edge, self._add(inner))

    def _division(self, number: int, chord: float) -> list[float]:
        if number not in self._parameters:
            edge = TopoDS.Edge(self._edges.FindKey(number))
            if (key := (edge.TShape(), chord)) not in self._divisions:
                self._divisions[key] = _division(self._curve(number), chord, self._settings.angle)
            self._parameters[number] = self._divisions[key]
        return self._parameters[number]

    def _mesh_by_lattice(self, borders: list[tuple[int, list[_Use]]], settled: set[int]) -> None:
        """Moved copies of a face are meshed once. The `settled` edges can take no more points."""
        chord = self._settings.chord
        lattices: dict[Hashable, tuple[CurvedFace, TopoDS_Face]] = {}
        for number, border in borders:
            face = self._faces[number]
            if (form := face.TShape()) not in lattices:
                lattices[form] = CurvedFace(face, chord, self._settings.angle), face
            for use in border:
                course = BRepAdaptor_Curve2d(TopoDS.Edge(use.edge), face)
                straight = _LINE in (course.GetType().value, self._curve(use.number).GetType().value)
                if straight and use.number not in settled:
                    self._parameters[use.number] = _in_step(
                        self._division(use.number, chord), course, lattices[form][0]
                    )
        filled: dict[Hashable, tuple[Floats, Ints]] = {}
        for number, border in borders:
            for use in border:
                if use.number not in self._runs:
                    self._runs[use.number] = self._divide(use.number, chord)
            face = self._faces[number]
            curved, first = lattices[face.TShape()]
            # The lattice gives points on the first of the copies.
            motion = matrix_of(face.Location().Divided(first.Location()))[:3]
            runs = [self._run(use) for use in border]
            rim = [at for run in runs for at in run[:-1]]
            key = face.TShape(), face.Orientation().value, *(tuple(self._parameters[use.number]) for use in border)
            if key not in filled:
                courses = [self._course(use, face) for use in border]
                loops = _loops(runs, courses, face.Orientation().value == _REVERSED)
                places = np.concatenate([course[:-1] for course in courses])
                filled[key] = curved.fill(places, (self._points(rim) - motion[:, 3]) @ motion[:, :3], loops)
            inner, triangles = filled[key]
            points = np.array([*rim, *self._add((inner @ motion[:, :3].T + motion[:, 3]).ravel().tolist())])
            self._triangles[number] = points[triangles[:, ::-1] if face.Orientation().value else triangles]

    def _course(self, use: _Use, face: TopoDS_Face) -> Floats:
        places = _places(BRepAdaptor_Curve2d(TopoDS.Edge(use.edge), face), self._parameters[use.number])
        return places[::-1] if use.backward else places

    def _fill(self, face: TopoDS_Face, border: list[_Use], frame: gp_Ax3, points: Floats) -> Ints:
        # Dropping a coordinate flattens parallel faces alike, whatever their own frames are.
        normal = frame.Direction().Coord()
        axis = max(range(3), key=lambda at: abs(normal[at]))
        clockwise = (normal[axis] < 0) ^ (not frame.Direct()) ^ (face.Orientation().value == _REVERSED)
        local: dict[int, int] = {}
        loops = [[local.setdefault(at, len(local)) for at in loop] for loop in closed_loops(map(self._run, border))]
        used = np.fromiter(local, np.int64)
        return used[self._triangulator.fill(points[used[:, None], ((axis + 1) % 3, (axis + 2) % 3)], loops, clockwise)]

    def _mesh_by_kernel(self, borders: list[tuple[int, list[_Use]]]) -> None:
        faces = compound([self._faces[number] for number, _ in borders])
        parameters = IMeshTools_Parameters()
        # The mesher checks a few points of each triangle, and others may stray a little further.
        parameters.Deflection = parameters.DeflectionInterior = self._settings.chord * 0.8
        parameters.Angle = self._settings.angle
        parameters.InParallel = len(borders) >= _PARALLEL_FROM_FACES
        if self._settings.delabella:
            parameters.MeshAlgo = IMeshTools_MeshAlgoType.IMeshTools_MeshAlgoType_Delabella
        # Triangles left on a shape would be reused here, and would loosen its bounds for whoever measures it next.
        BRepTools.Clean_s(faces)
        try:
            BRepMesh_IncrementalMesh(faces, parameters)
            for number, border in borders:
                self._take(number, border)
        finally:
            BRepTools.Clean_s(faces)

    def _take(self, number: int, border: list[_Use]) -> None:
        face, location = self._faces[number], TopLoc_Location()
        triangulation = BRep_Tool.Triangulation_s(face, location)
        if triangulation is None or not triangulation.NbTriangles():
            self.unmeshed.append(face)
            return
        nodes, triangles = _arrays(triangulation)
        if not location.IsIdentity():
            matrix = matrix_of(location)
            nodes = nodes @ matrix[:3, :3].T + matrix[:3, 3]
        points = list(self._add(nodes.ravel().tolist()))
        for use in border:
            edge = TopoDS.Edge(use.edge)
            polygon = BRep_Tool.PolygonOnTriangulation_s(edge, triangulation, location)
            along = [polygon.Node(at + 1) - 1 for at in range(polygon.NbNodes())] if polygon else []
            if BRep_Tool.Degenerated_s(edge):
                run = self._between_ends(edge, ())[:1] * len(along)
            elif (run := self._runs.get(use.number, [])) == [] and along:
                run = self._runs[use.number] = self._between_ends(edge, [points[node] for node in along[1:-1]])
            # Where the mesher has failed to agree with itself, this leaves a gap, which the caller looks for.
            if len(run) == len(along):
                for node, point in zip(along, run, strict=True):
                    points[node] = point
        if project := projection(BRepAdaptor_Surface(face, False)):
            finer, triangles = refined(nodes, triangles, project, self._settings.chord)
            points += self._add(finer[len(nodes) :].ravel().tolist())
        self._triangles[number] = np.array(points)[triangles[:, ::-1] if face.Orientation().value else triangles]

    def _gathered(self, points: Floats, lines: list[list[int]]) -> Mesh:
        triangles = np.concatenate([np.empty((0, 3), np.int64), *self._triangles.values()])
        faces = np.repeat(np.fromiter(self._triangles, np.int64), [len(found) for found in self._triangles.values()])
        # A triangle at a pole or an apex has two corners at one point.
        whole = (triangles != triangles[:, [1, 2, 0]]).all(axis=1)
        triangles, faces = triangles[whole], faces[whole]
        used = np.zeros(len(points), bool)
        used[triangles] = True
        return Mesh(
            points[used],
            (np.cumsum(used) - 1)[triangles],
            faces,
            points[[at for line in lines for at in line]],
            np.cumsum([0, *map(len, lines)]),
        )


def _arrays(triangulation: Poly_Triangulation) -> tuple[Floats, Ints]:
    """A triangulation's nodes and triangles. The binary BRep format is the one way to get them out in bulk."""
    carrier, stream = TopoDS_Face(), BytesIO()
    BRep_Builder().MakeFace(carrier, triangulation)
    BinTools.Write_s(carrier, stream, True, False, BinTools_FormatVersion.BinTools_FormatVersion_VERSION_3)
    data, heading = stream.getvalue(), b"Triangulations 1\n"
    start = data.index(heading) + len(heading)
    nodes, triangles, has_uv, _ = unpack_from("<ii?d", data, start)
    start += 17
    return (
        np.frombuffer(data, "<f8", nodes * 3, start).reshape(-1, 3),
        np.frombuffer(data, "<i4", triangles * 3, start + nodes * (40 if has_uv else 24)).reshape(-1, 3) - np.int64(1),
    )


@lru_cache(maxsize=256)
def _arc(parameters: tuple[float, ...], radius: float) -> Floats:
    """The inner points of an arc, as multiples of its two axes and its centre."""
    angles = np.array(parameters[1:-1])
    return np.stack([radius * np.cos(angles), radius * np.sin(angles), np.ones(len(angles))], axis=1)
