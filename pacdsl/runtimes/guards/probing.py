"""A second opinion on a boolean, which shares no code with the kernel's.

Points are scattered on both sides of every face of the operands and of the result. Rays against their meshes tell
which shapes each point is in, and the result must hold just the points that the operation says.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import dist

import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene
from numpy.typing import NDArray

from pacdsl.compiler.instructions import Vec
from pacdsl.runtimes.body import Body
from pacdsl.runtimes.mesh import Floats, Ints, Mesh
from pacdsl.runtimes.samples import as_vec, norms, unit

Bools = NDArray[np.bool_]
Holds = Callable[[Body, Floats], Bools]

_CHORD_SHARE = 1 / 500
_POINTS = 4000
_CONFIRMATIONS = 8
# Further than this from every surface, no rescue can have changed which side a point is on.
_DRIFT = 2e-3
_SKEW = unit(np.array([0.5377, 0.3188, 0.7806]))
_AROUND = np.vstack([np.eye(3), -np.eye(3)]) @ np.linalg.qr(np.array([[3, 1, 2], [1, 4, 1], [2, 1, 5]]))[0]
_AROUND_FLAT = np.array([[0.8, 0.6, 0], [-0.6, 0.8, 0], [-0.8, -0.6, 0], [0.6, -0.8, 0]])


class Target:
    """A body's mesh, ready for rays."""

    def __init__(self, body: Body) -> None:
        low, high = body.bounds
        self.chord = dist(low, high) * _CHORD_SHARE
        self.mesh: Mesh = body.mesh(self.chord)
        self._flat = body.kind == "sketch"
        self._low, self._high = np.array(low) - self.chord, np.array(high) + self.chord
        self._scene = EmbreeScene(robust=True)
        # Rays are traced in single precision, so they are measured from the body's own corner.
        vertices = (self.mesh.vertices - self._low).astype(np.float32)
        TriangleMesh(self._scene, vertices, self.mesh.triangles.astype(np.int32))
        a, b, c = self.mesh.vertices[self.mesh.triangles.T]
        self._normals = np.cross(b - a, c - a)

    def holds(self, points: Floats) -> Bools:
        inside = np.asarray(((points >= self._low) & (points <= self._high)).all(axis=1))
        starts = points[inside] - self._low
        direction = np.array([0.0, 0.0, 1.0]) if self._flat else _SKEW
        if self._flat:
            starts[:, 2] = 0.0
        if len(starts) and len(self._normals):
            hits = self._scene.run(starts.astype(np.float32), np.tile(direction, (len(starts), 1)).astype(np.float32))
            inside[inside] = (hits >= 0) & (self._flat | (self._normals[hits] @ direction > 0))
        return inside

    def on_faces(self, count: int, random: np.random.Generator) -> tuple[Floats, Floats, Floats]:
        """Points, normals and the area that each stands for. Half go by area, half evenly to each face."""
        areas = norms(self._normals) / 2 + 1e-300
        shares = areas / np.bincount(self.mesh.faces, areas)[self.mesh.faces]
        chances = (areas / areas.sum() + shares / shares.sum()) / 2
        chosen = random.choice(len(areas), count, p=chances)
        weights = random.dirichlet([1, 1, 1], count)
        points = np.einsum("ij,ijk->ik", weights, self.mesh.vertices[self.mesh.triangles[chosen]])
        return points, unit(self._normals[chosen]), areas[chosen] / chances[chosen] / count

    def probes(self, count: int, random: np.random.Generator) -> Floats:
        if self._flat:
            segments = self.mesh.segments
            start, end = segments[random.integers(len(segments), size=count)].transpose(1, 0, 2)
            points, normals = start + (end - start) * random.random((count, 1)), unit(np.cross(end - start, (0, 0, 1)))
        else:
            points, normals, _ = self.on_faces(count, random)
        depths = self.chord * 2 ** random.uniform(-1, 4, count) * random.choice([-1, 1], count)
        return np.asarray(points + normals * depths[:, None])


def disagreement(op: str, operands: Sequence[Body], result: Body) -> Vec | None:
    """A point at which the result is wrong, if one is found."""
    pieces = list(result.members) if result.kind == "solid" else [result] * bool(result.counts.pieces)
    operand_pieces = [list(body.members) if body.kind == "solid" else [body] for body in operands]
    bodies = {id(body): body for group in (*operand_pieces, pieces) for body in group}
    targets = {key: Target(body) for key, body in bodies.items()}
    chord = max(target.chord for target in targets.values())
    random = np.random.default_rng(0)

    def meshed(body: Body, points: Floats) -> Bools:
        return targets[id(body)].holds(points)

    def within(group: Sequence[Body], points: Floats, holds: Holds) -> Ints:
        return sum((holds(body, points).astype(np.int64) for body in group), np.zeros(len(points), np.int64))

    if result.kind == "surface":
        tools = [body for group in operand_pieces[1:] for body in group]

        def kept(points: Floats) -> Bools:
            return np.asarray((within(tools, points, meshed) > 0) == (op == "intersect"))

        return _surface_disagreement(targets[id(operands[0])], result, kept, chord)

    def wrong(points: Floats, holds: Holds = meshed) -> Bools:
        first = within(operand_pieces[0], points, holds) > 0
        if op == "section":
            # A face in the plane belongs to the section, whichever side its material is on.
            for side in (-1, 1) if holds is meshed else ():
                first |= within(operand_pieces[0], points + np.array([0, 0, side * chord / 20]), holds) > 0
        others = within([body for group in operand_pieces[1:] for body in group], points, holds) > 0
        expected = first | others if op == "union" else first & others if op == "intersect" else first & ~others
        # A point in two pieces of the result is wrong too.
        return np.asarray(within(pieces, points, holds) != expected)

    count = max(24, _POINTS // len(targets))
    points = np.concatenate([target.probes(count, random) for target in targets.values() if len(target.mesh.triangles)])
    if result.kind == "sketch":
        points[:, 2] = 0.0
    suspects = points[wrong(points)]
    if not len(suspects):
        return None
    # A mesh strays from its surface, so the likeliest are those around which everything is wrong for furthest.
    around = _AROUND_FLAT if result.kind == "sketch" else _AROUND
    depth, radius = np.zeros(len(suspects), int), min(target.chord for target in targets.values()) / 8
    deepest = np.arange(len(suspects))
    for _ in range(12):
        nearby = (suspects[deepest, None] + around * radius).reshape(-1, 3)
        deepest = deepest[wrong(nearby).reshape(-1, len(around)).all(axis=1)]
        depth[deepest] += 1
        radius *= 2
        if not len(deepest):
            break
    likeliest = suspects[np.argsort(-depth, kind="stable")[: min(_CONFIRMATIONS, np.count_nonzero(depth))]]
    for point in likeliest[wrong(likeliest, _exactly)]:
        if wrong(point + around * _DRIFT, _exactly).all():
            return as_vec(point)
    return None


def _exactly(body: Body, points: Floats) -> Bools:
    low, high = body.bounds
    inside = np.asarray(((points >= np.array(low) - 1e-6) & (points <= np.array(high) + 1e-6)).all(axis=1))
    if inside.any():
        asked = [as_vec(point) for point in points[inside]]
        inside[inside] = (
            body.contains(asked) if body.kind == "solid" else [body.gap(at).distance < 1e-6 for at in asked]
        )
    return inside


def _surface_disagreement(surface: Target, result: Body, kept: Callable[[Floats], Bools], chord: float) -> Vec | None:
    """Points of the surface that clearly should stay must lie on the result, and those that should go must not."""
    points, _, areas = surface.on_faces(_POINTS, np.random.default_rng(0))
    votes = kept((points[:, None] + _AROUND * 3 * chord).reshape(-1, 3)).reshape(-1, len(_AROUND))
    stays, goes = votes.all(axis=1) & kept(points), ~votes.any(axis=1) & ~kept(points)
    if not result.counts.pieces:
        return as_vec(points[stays][0]) if stays.any() else None
    for point in points[stays][:_CONFIRMATIONS]:
        if result.gap(as_vec(point)).distance > 3 * surface.chord:
            return as_vec(point)
    for point in points[goes][:_CONFIRMATIONS]:
        if result.gap(as_vec(point)).distance < chord / 2:
            return as_vec(point)
    noise = 0.05 * areas.sum()
    if result.mass.area < areas[stays].sum() - noise or result.mass.area > areas[~goes].sum() + noise:
        return result.mass.centroid
    return None
