"""A body held as triangles, whichever kernel builds the plan's exact shapes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from io import BytesIO
from typing import Any, NoReturn, cast
from weakref import WeakKeyDictionary

import numpy as np

from pacdsl.compiler.graph import Kind
from pacdsl.compiler.instructions import Matrix, Vec
from pacdsl.compiler.tolerances import TOUCHING
from pacdsl.compiler.vectors import apply, compose
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.geometry.arrays import Floats, Ints, as_vec, norms, unit
from pacdsl.runtimes.geometry.mesh import Mesh
from pacdsl.runtimes.geometry.mesh_crossings import meeting_points, self_crossing
from pacdsl.runtimes.geometry.mesh_projection import MeshView
from pacdsl.runtimes.geometry.mesh_topology import facing_alike, mesh_of, piece_numbers, rim_of, turned, with_creases
from pacdsl.runtimes.geometry.triangle_tree import TriangleTree, nearest_in
from pacdsl.runtimes.kernel.body import Body, BrepBody, Counts, Mass, default_chord
from pacdsl.runtimes.kernel.protocol import Built
from pacdsl.runtimes.kernel.topology import Gap

MESH_KINDS = ("mesh", "meshes")
# No model's sides run this way, so a line along it meets triangles only inside them.
_SKEW = (0.2718281828, 0.3141592654, 0.9096235614)
_TESSELLATED: WeakKeyDictionary[Body, dict[float | None, MeshBody]] = WeakKeyDictionary()


class MeshBody:
    """`sound` is for a mesh that is closed and free of crossings by construction, and so isn't searched for them."""

    kernel = "mesh"
    valid = True

    def __init__(self, held: Mesh, kind: Kind = "mesh", *, sound: bool = False, matrix: Matrix | None = None) -> None:
        self.kind: Kind = kind
        self.sound = sound
        self.original: tuple[MeshBody, Matrix] | None = None
        self._held, self._matrix = held, matrix
        self._views: dict[Vec, MeshView] = {}

    @staticmethod
    def imported(mesh: Mesh) -> MeshBody:
        """Someone else's triangles, turned to face alike and, if they are closed, outward."""
        body = MeshBody(mesh)
        if not body.closed and (alike := facing_alike(mesh)) is not mesh:
            body = MeshBody(alike)
        if not body.closed:
            return body
        if body.mass.volume < 0:
            body = MeshBody(turned(body.facets))
        # A piece that faces inward is a cavity only if there is material around it.
        if body.counts.pieces > 1 and (inward := np.bincount(body._pieces, body._cones()[0]) < 0).any():
            body = MeshBody(turned(body.facets, (inward & (body._windings(body._inner_points) < 1))[body._pieces]))
        return body

    def built(self, missed: tuple[int, ...] = ()) -> Built:
        """The builder hands meshes only to what is written for them (see `builder.perform`)."""
        return Built(cast(BrepBody, self), missed)

    def dump(self) -> bytes:
        np.savez(data := BytesIO(), vertices=self.facets.vertices, triangles=self.facets.triangles, sound=self.sound)
        return data.getvalue()

    @staticmethod
    def restore(data: bytes, kind: Kind) -> MeshBody:
        saved = np.load(BytesIO(data))
        return MeshBody(mesh_of(saved["vertices"], saved["triangles"]), kind, sound=bool(saved["sound"]))

    def as_brep(self) -> NoReturn:
        raise Fault("not-exact", "this needs exact faces and edges, and a mesh has only triangles", "use a solid")

    @property
    def shape(self) -> NoReturn:
        self.as_brep()

    @property
    def topology(self) -> NoReturn:
        self.as_brep()

    @cached_property
    def facets(self) -> Mesh:
        """The triangles alone, without the faces and lines that `mesh` works out for drawing."""
        return self._held.moved(self._matrix) if self._matrix else self._held

    def mesh(self, chord: float | None = None) -> Mesh:
        return self.original[0].mesh().moved(self.original[1]) if self.original else self._drawn

    @cached_property
    def _drawn(self) -> Mesh:
        return with_creases(self.facets)

    def moved(self, matrix: Matrix) -> MeshBody:
        source, motion = (self.original[0], compose(matrix, self.original[1])) if self.original else (self, matrix)
        body = MeshBody(source.facets, self.kind, sound=source.sound, matrix=motion)
        body.original = source, motion
        return body

    @cached_property
    def rim(self) -> Ints:
        if self.original:
            return self.original[0].rim
        return np.empty((0, 2), np.int64) if self.sound else rim_of(self.facets)

    @property
    def closed(self) -> bool:
        return not len(self.rim)

    @cached_property
    def crossing(self) -> Vec | None:
        """A place where a closed mesh passes through itself, or where a piece lies in the material of another."""
        if self.sound:
            return None
        if self.original:
            place = self.original[0].crossing
            return place and apply(self.original[1], place)
        found = self_crossing(self.facets)
        if found is None and self.counts.pieces > 1:
            found = next(iter(self._inner_points[self._windings(self._inner_points) > 1]), None)
        self.sound = found is None and self.closed
        return None if found is None else as_vec(found)

    def require_solid(self, so: str, called: str = "this mesh") -> None:
        """Raises the Fault of a mesh that has no clear inside. `so` says what follows from that."""
        if not self.closed:
            start, end = self.facets.vertices[self.rim[0]]
            where = f"{len(self.rim):,} sides have no neighbour, such as {show_point(start)} to {show_point(end)}"
            hint = "close a sheet with `extrude(mesh, by=...)`, or fill the holes in the program that made it"
            raise Fault("mesh-open", f"{called} is open, so {so}: {where}", hint, place=as_vec((start + end) / 2))
        if place := self.crossing:
            hint = "repair it in the program that made it"
            if self.counts.pieces > 1:
                hint = f"if its pieces overlap, write `union(pieces(mesh))`; else {hint}"
            raise Fault("mesh-crosses", f"{called} crosses itself at {show_point(place)}, so {so}", hint, place=place)

    @cached_property
    def manifold(self) -> Any:
        from manifold3d import Manifold, Mesh64

        if self.original:
            return self.original[0].manifold.transform(np.array(self.original[1]))
        vertices, triangles = self.facets.vertices, self.facets.triangles
        return Manifold(Mesh64(np.ascontiguousarray(vertices), np.ascontiguousarray(triangles, np.uint64)))

    def _cones(self) -> tuple[Floats, Floats, Floats]:
        """For each triangle, measured from the first vertex: its cone's volume, its area, and its corners' sum."""
        # With a row for each coordinate, NumPy is several times as fast.
        rows = np.ascontiguousarray((self.facets.vertices - self.facets.vertices[0]).T)
        a, b, c = (rows.take(corner, axis=1) for corner in self.facets.triangles.T)
        (ux, uy, uz), (vx, vy, vz) = b - a, c - a
        x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
        return (a[0] * x + a[1] * y + a[2] * z) / 6, np.sqrt(x * x + y * y + z * z) / 2, a + b + c

    @cached_property
    def mass(self) -> Mass:
        """An open mesh has no volume, and the centroid of its area."""
        if self.original:
            mass = self.original[0].mass
            return mass._replace(centroid=apply(self.original[1], mass.centroid))
        if not len(self.facets.triangles):
            return Mass(0.0, 0.0, (0.0, 0.0, 0.0))
        volumes, areas, sums = self._cones()
        volume = float(volumes.sum()) if self.closed else 0.0
        weights = volumes / (4 * volume) if volume else areas / (3 * areas.sum())
        return Mass(volume, float(areas.sum()), as_vec(self.facets.vertices[0] + sums @ weights))

    @cached_property
    def second_moments(self) -> Floats:
        corners = (self.facets.vertices - self.mass.centroid)[self.facets.triangles]
        points = np.concatenate([corners, corners.sum(axis=1, keepdims=True)], axis=1)
        return np.asarray(np.einsum("t,tki,tkj->ij", np.linalg.det(corners) / 120, points, points))

    @property
    def length(self) -> float:
        start, end = self.facets.vertices[self.rim.T]
        return float(norms(end - start).sum())

    @cached_property
    def bounds(self) -> tuple[Vec, Vec]:
        columns = np.ascontiguousarray(self.facets.vertices.T)
        return as_vec(columns.min(axis=1)), as_vec(columns.max(axis=1))

    def reach(self, direction: Vec) -> tuple[float, float]:
        along = self.facets.vertices @ direction
        return float(along.min()), float(along.max())

    @cached_property
    def _pieces(self) -> Ints:
        return piece_numbers(self.facets)

    @cached_property
    def counts(self) -> Counts:
        if self.original:
            return self.original[0].counts
        faces = len(self.facets.triangles)
        return Counts(int(self._pieces.max()) + 1 if faces else 0, faces, (3 * faces + len(self.rim)) // 2)

    @cached_property
    def members(self) -> Sequence[MeshBody]:
        """The connected pieces in the order of `pieces`. A cavity stays with the piece that it is in."""
        order = np.argsort(self._pieces, kind="stable")
        groups = np.split(self.facets.triangles[order], 1 + np.flatnonzero(np.diff(self._pieces[order])))
        parts = [self._part(group) for group in groups if len(group)]
        hosts = {at: [groups[at]] for at, part in enumerate(parts) if part.mass.volume >= 0}
        for at in sorted(set(range(len(parts))) - set(hosts)):
            around = (host for host in hosts if parts[host]._windings(self._inner_points[at : at + 1])[0] > 0)
            hosts.setdefault(min(around, key=lambda host: parts[host].mass.volume, default=at), []).append(groups[at])
        found = [self._part(np.concatenate(held)) if len(held) > 1 else parts[at] for at, held in hosts.items()]
        return sorted(found, key=lambda part: (*np.round(part.mass.centroid[::-1], 2), -part.mass.area))

    def _part(self, triangles: Ints) -> MeshBody:
        used, numbers = np.unique(triangles, return_inverse=True)
        return MeshBody(mesh_of(self.facets.vertices[used], numbers.reshape(-1, 3)), sound=self.sound)

    @cached_property
    def _inner_points(self) -> Floats:
        """For each piece, a point just behind its largest triangle."""
        areas = self.facets.area_vectors
        order = np.lexsort((-norms(areas), self._pieces))
        largest = order[np.unique(self._pieces[order], return_index=True)[1]]
        middles = self.facets.vertices[self.facets.triangles[largest]].mean(axis=1)
        return np.asarray(middles - unit(areas[largest]) * 1e-4 * np.sqrt(norms(areas[largest]))[:, None])

    def view(self, toward: Vec) -> MeshView:
        if toward not in self._views:
            # A plan may look from many directions, and each view is as large as the mesh.
            self._views = dict(list(self._views.items())[-1:]) | {toward: MeshView(self.facets, toward)}
        return self._views[toward]

    def _windings(self, points: Floats) -> Ints:
        return self.view(_SKEW).windings(points)

    @cached_property
    def _tree(self) -> TriangleTree:
        return TriangleTree(self.facets.vertices[self.facets.triangles])

    def contains(self, points: Sequence[Vec]) -> list[bool]:
        places = np.array(points, float).reshape(-1, 3)
        inside = self._windings(places) > 0 if self.closed else np.zeros(len(places), bool)
        asked, near = self._tree.meeting(places - TOUCHING, places + TOUCHING)
        inside[asked[norms(nearest_in(self._tree.corners[near], places[asked]) - places[asked]) <= TOUCHING]] = True
        return list(map(bool, inside))

    def nearest(self, point: Vec) -> Vec:
        return as_vec(self._tree.nearest(TriangleTree(np.array([[point] * 3], float)))[0])

    def crossed_by(self, polyline: Floats) -> list[Vec]:
        return list(map(as_vec, meeting_points(self._tree, polyline)))

    def gap(self, other: Body | Vec) -> Gap:
        """An exact shape is measured by triangles that are within a tenth of its usual chord tolerance."""
        if isinstance(other, tuple):
            theirs, spots = TriangleTree(np.array([[other] * 3], float)), [other]
        elif isinstance(other, MeshBody):
            theirs, spots = other._tree, other._corners
        else:
            mesh = other.mesh(default_chord(other) / 10)
            theirs = TriangleTree(mesh.vertices[mesh.triangles] if len(mesh.triangles) else mesh.segments[:, [0, 1, 1]])
            spots = MeshBody(mesh)._corners if len(mesh.triangles) else [as_vec(mesh.line_points[0])]
        here, there = self._tree.nearest(theirs)
        if (distance := float(norms(here - there))) <= TOUCHING:
            return Gap(0.0, as_vec(here), as_vec(there))
        buried = [spot for spot, inside in zip(spots, self.contains(spots), strict=True) if inside]
        if not isinstance(other, tuple) and other.kind in ("solid", "mesh"):
            buried += [
                spot for spot, inside in zip(self._corners, other.contains(self._corners), strict=True) if inside
            ]
        return Gap(0.0, buried[0], buried[0]) if buried else Gap(distance, as_vec(here), as_vec(there))

    @cached_property
    def _corners(self) -> list[Vec]:
        """A vertex of each piece."""
        firsts = np.unique(self._pieces, return_index=True)[1]
        return list(map(as_vec, self.facets.vertices[self.facets.triangles[firsts, 0]]))


def as_mesh(body: Body, chord: float | None = None) -> MeshBody:
    """The body itself if it is a mesh, and else its triangles."""
    if isinstance(body, MeshBody):
        return body
    if body.original:
        return as_mesh(body.original[0], chord).moved(body.original[1])
    known = _TESSELLATED.setdefault(body, {})
    if chord not in known:
        mesh = body.mesh(chord)
        known[chord] = MeshBody(mesh_of(mesh.vertices, mesh.triangles), sound=body.kind == "solid" and mesh.watertight)
    return known[chord]
