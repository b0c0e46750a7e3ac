"""A second opinion on a boolean, which shares no code with the kernel's.

Points are scattered on both sides of every face of the operands and of the result. Rays against their meshes tell
which shapes each point is in, and the result must hold just the points that the operation says.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from pacdsl.compiler.instructions import Matrix, Vec
from pacdsl.compiler.tolerances import CLEAR_DEPTH
from pacdsl.runtimes.geometry import boxes
from pacdsl.runtimes.geometry.arrays import Floats, Ints, as_vec, norms, unit
from pacdsl.runtimes.geometry.hulls import box_corners
from pacdsl.runtimes.geometry.rays import Scene, by_area, evenly, points_in
from pacdsl.runtimes.kernel.body import BrepBody, rough_chord

Bools = NDArray[np.bool_]
Holds = Callable[[BrepBody, Floats], Bools]

_POINTS = 4000
_CONFIRMATIONS = 8
_UP = np.array([0.0, 0.0, 1.0])
_SKEW = unit(np.array([0.5377, 0.3188, 0.7806]))
_AROUND = np.vstack([np.eye(3), -np.eye(3)]) @ np.linalg.qr(np.array([[3, 1, 2], [1, 4, 1], [2, 1, 5]]))[0]
_AROUND_FLAT = np.array([[0.8, 0.6, 0], [-0.6, 0.8, 0], [-0.8, -0.6, 0], [0.6, -0.8, 0]])


class Target:
    """A body's mesh, ready for rays."""

    def __init__(self, body: BrepBody) -> None:
        low, high = body.bounds
        self.chord = rough_chord(body)
        self.mesh = body.mesh(self.chord)
        self._flat = body.kind == "sketch"
        self.box = np.array(low) - self.chord, np.array(high) + self.chord
        self._scene = Scene(self.mesh)

    @property
    def curved_area(self) -> float:
        areas = self.mesh.area_vectors
        totals = np.bincount(self.mesh.faces, norms(areas))
        if_flat = norms(np.column_stack([np.bincount(self.mesh.faces, column) for column in areas.T]))
        return float(totals[if_flat < totals * (1 - 1e-9)].sum())

    def holds(self, points: Floats) -> Bools:
        inside = _in_box(points, *self.box)
        starts = points[inside]
        if len(starts) and self._flat:
            inside[inside] = ~self._scene.clear(starts - _UP * self.chord, np.tile(_UP, (len(starts), 1)))
        elif len(starts):
            inside[inside] = self._scene.cast(starts, np.tile(_SKEW, (len(starts), 1))).leaving
        return inside

    def on_faces(self, count: int) -> tuple[Floats, Floats, Floats]:
        """Points on the faces, with their normals and the area that each stands for.

        Half go by area, half evenly to each face.
        """
        areas = norms(self.mesh.area_vectors) + 1e-300
        shares = areas / np.bincount(self.mesh.faces, areas)[self.mesh.faces]
        chances = (areas / areas.sum() + shares / shares.sum()) / 2
        fractions = evenly(count, 3)
        chosen = by_area(chances, fractions[:, 2])
        points = points_in(self.mesh, chosen, fractions)
        return points, self._scene.normals[chosen], areas[chosen] / chances[chosen] / count

    def probes(self, count: int) -> Floats:
        fractions = evenly(count, 5)
        if self._flat:
            segments = self.mesh.segments
            start, end = segments[(fractions[:, 0] * len(segments)).astype(int)].transpose(1, 0, 2)
            points, normals = start + (end - start) * fractions[:, 1:2], unit(np.cross(end - start, _UP))
        else:
            points, normals, _ = self.on_faces(count)
        depths = self.chord * 2 ** (5 * fractions[:, 3] - 1) * np.sign(fractions[:, 4] - 0.5001)
        return np.asarray(points + normals * depths[:, None])


class _Copy:
    """A moved copy of a solid, which borrows its original's mesh and rays."""

    def __init__(self, original: Target, matrix: Matrix) -> None:
        self.chord, self._original = original.chord, original
        self._turn, self._shift = np.array(matrix)[:, :3], np.array(matrix)[:, 3]
        corners = box_corners(*original.box) @ self._turn.T + self._shift
        self._box = corners.min(axis=0), corners.max(axis=0)

    def holds(self, points: Floats) -> Bools:
        if (inside := _in_box(points, *self._box)).any():
            inside[inside] = self._original.holds((points[inside] - self._shift) @ self._turn)
        return inside

    def probes(self, count: int) -> Floats:
        return np.asarray(self._original.probes(count) @ self._turn.T + self._shift)


def _in_box(points: Floats, low: Floats, high: Floats) -> Bools:
    x, y, z = points.T
    return np.asarray((x >= low[0]) & (x <= high[0]) & (y >= low[1]) & (y <= high[1]) & (z >= low[2]) & (z <= high[2]))


def _unmoved(body: BrepBody) -> BrepBody:
    return body.original[0] if body.original and body.kind == "solid" else body


def _pieces(body: BrepBody) -> list[BrepBody]:
    """Solids are taken one by one, since a ray can't tell two that touch apart. A speck has no triangles."""
    pieces = body.members if body.kind == "solid" else [body] * bool(body.counts.pieces)
    return [piece for piece in pieces if len((own := _unmoved(piece)).mesh(rough_chord(own)).triangles)]


def disagreement(op: str, operands: Sequence[BrepBody], result: BrepBody) -> Vec | None:
    """A point at which the result is wrong, if one is found."""
    pieces, operand_pieces = _pieces(result), [_pieces(body) for body in operands]
    if not operand_pieces[0]:
        return None
    bodies = {id(body): body for group in (*operand_pieces, pieces) for body in group}
    meshes = {own: Target(own) for own in dict.fromkeys(map(_unmoved, bodies.values()))}
    targets = {
        key: _Copy(meshes[body.original[0]], body.original[1]) if body not in meshes and body.original else meshes[body]
        for key, body in bodies.items()
    }
    chord = max(target.chord for target in targets.values())
    for piece in pieces if result.kind == "solid" else ():
        # Faces can be in the right places and still be bounded the wrong way, which shows in the volume.
        target = meshes[_unmoved(piece)]
        if (
            abs(target.mesh.volume - piece.mass.volume)
            > target.chord * target.curved_area + (CLEAR_DEPTH + target.chord / 50) * piece.mass.area
        ):
            return piece.mass.centroid

    def meshed(body: BrepBody, points: Floats) -> Bools:
        return targets[id(body)].holds(points)

    def within(group: Sequence[BrepBody], points: Floats, holds: Holds) -> Ints:
        return sum((holds(body, points).astype(np.int64) for body in group), np.zeros(len(points), np.int64))

    if result.kind == "surface":
        tools = [body for group in operand_pieces[1:] for body in group]

        def kept(points: Floats) -> Bools:
            return np.asarray((within(tools, points, meshed) > 0) == (op == "intersect"))

        return _surface_disagreement(meshes[operands[0]], result, kept, chord)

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
    points = np.concatenate([target.probes(count) for target in targets.values()])
    if result.kind == "sketch":
        points[:, 2] = 0.0
    suspects = points[wrong(points)]
    if not len(suspects):
        return None
    # A mesh strays from its surface, so the likeliest are those around which everything is wrong for furthest.
    around = _AROUND_FLAT if result.kind == "sketch" else _AROUND
    depth, radius = np.zeros(len(suspects), int), min(target.chord for target in targets.values()) * 0.6
    deepest = np.arange(len(suspects))
    while len(deepest):
        nearby = (suspects[deepest, None] + around * radius).reshape(-1, 3)
        deepest = deepest[wrong(nearby).reshape(-1, len(around)).all(axis=1)]
        depth[deepest] += 1
        if len(deepest) > _CONFIRMATIONS and radius > 2 * chord:
            return as_vec(suspects[deepest[0]])
        radius *= 2
    likeliest = suspects[np.argsort(-depth, kind="stable")[: min(_CONFIRMATIONS, np.count_nonzero(depth))]]
    for point in likeliest[wrong(likeliest, _exactly)]:
        if wrong(point + around * CLEAR_DEPTH, _exactly).all():
            return as_vec(point)
    return None


def shared_point(target: BrepBody, tools: Sequence[BrepBody]) -> Vec | None:
    """A point well inside both the target and one of the tools, if one is found.

    It is sought where their bounds overlap, and the larger shape's mesh only ranks the candidates, so it doesn't matter
    how much larger that is.
    """
    solid = target.kind == "solid"
    these, those = target.members, [piece for tool in tools for piece in tool.members]
    pairs = boxes.meeting([piece.bounds for piece in these], [piece.bounds for piece in those], -CLEAR_DEPTH * solid)
    around = CLEAR_DEPTH * (_AROUND if solid else _AROUND_FLAT)
    near = dict.fromkeys(body for one, other in pairs for body in (these[one], those[other]))
    meshed = {body: Target(body) for body in near if _pieces(body)}
    count = max(100, _POINTS // max(len(pairs), 4))
    for one, other in pairs:
        small, large = sorted((these[one], those[other]), key=rough_chord)
        if not ((fine := meshed.get(small)) and (coarse := meshed.get(large))):
            continue
        low, high = np.array(boxes.shared(small.bounds, large.bounds))
        points = np.concatenate([low + evenly(count, 3) * (high - low), fine.probes(count)])
        points = points[fine.holds(points)]
        likely = coarse.holds(points)
        unlikely = points[~likely] if coarse.chord > 4 * fine.chord else points[:0]
        for group in (points[likely], unlikely):
            for point in _exactly_in((large, small), group[:: 1 + len(group) // _CONFIRMATIONS]):
                if len(_exactly_in((large, small), point + around)) == len(around):
                    return as_vec(point)
    return None


def _exactly_in(bodies: Sequence[BrepBody], points: Floats) -> Floats:
    for body in bodies:
        points = points[_exactly(body, points)]
    return points


def _exactly(body: BrepBody, points: Floats) -> Bools:
    low, high = body.bounds
    inside = _in_box(points, np.array(low) - 1e-6, np.array(high) + 1e-6)
    if inside.any():
        asked = [as_vec(point) for point in points[inside]]
        inside[inside] = body.contains(asked) if body.kind == "solid" else [_lies_on(body, at) for at in asked]
    return inside


def _lies_on(body: BrepBody, point: Vec) -> bool:
    if body.kind == "sketch":
        return any(face.touches(point, 1e-6) for face in body.topology.brep_faces)
    return body.gap(point).distance < 1e-6


def _surface_disagreement(
    surface: Target, result: BrepBody, kept: Callable[[Floats], Bools], chord: float
) -> Vec | None:
    """Points of the surface that clearly should stay must lie on the result, and those that should go must not."""
    points, _, areas = surface.on_faces(_POINTS)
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
