"""How well a view shows what a dimension measures."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE, SMOOTH
from pacdsl.runtimes.analysis.dimensions.model import CentreLine, Dimension
from pacdsl.runtimes.drafting.subject import Subject
from pacdsl.runtimes.drafting.views import View
from pacdsl.runtimes.geometry.arrays import Floats, as_vec, norms, unit
from pacdsl.runtimes.kernel.body import default_chord

# The quality of a dimension to a hidden line, where one to a visible line has about 1.
HIDDEN = 0.2
# Enough to decide between two views that show a dimension equally well.
_IN_BEST_VIEW = 0.08
_RIM = np.exp(2j * np.pi * (np.arange(8) + 0.3) / 8)


class Shown(NamedTuple):
    """A dimension as one view can draw it. A diameter that is seen from the side has `ends`, as a distance has.

    `ends` are where each extension line can start, and `places` the `points` of the alike features that are in sight.
    """

    dimension: Dimension
    quality: float
    ends: tuple[Floats, ...] = ()
    direction: Vec = (0.0, 0.0, 0.0)
    places: tuple[Floats, ...] = ()


class Sight:
    def __init__(self, subject: Subject, centre_lines: Sequence[CentreLine] = ()) -> None:
        self._bodies, self._scene = subject.bodies, subject.scene
        self._step = 1.5 * max(map(default_chord, subject.bodies))
        self._starts = np.reshape([axis.start for axis in centre_lines], (-1, 3))
        self._axes = unit(np.reshape([axis.end for axis in centre_lines], (-1, 3)) - self._starts)
        self._axis_at: dict[Vec, Floats] = {}

    def visible(self, view: View, points: Any, aside: Any = None) -> Any:
        """Whether each point is seen, or a place just beside it: along `aside` either way, or else any way."""
        points, toward = np.reshape(points, (-1, 3)), view.toward
        ways = np.array([(1, 1), (1, -1)]) @ np.array(view.axes[:2]) if aside is None else np.array([aside])
        starts = (points + toward * 2 * self._step + self._step * np.concatenate([ways, -ways])[:, None]).reshape(-1, 3)
        headings = np.broadcast_to(toward, starts.shape)
        if view.cut is None:
            return self._scene.clear(starts, headings).reshape(-1, len(points)).any(axis=0)
        hits, behind = self._scene.cast(starts, headings), view.cut - points @ toward
        clear = ~hits.leaving & (hits.distances > view.cut - starts @ toward)
        return (clear.reshape(-1, len(points)).any(axis=0) | (behind < CLEARANCE)) & (behind > -CLEARANCE)

    def shows_profile(self, view: View) -> bool:
        """Whether the outline is far from a plain rectangle, so that the view explains the shape."""
        axes, shares = np.array(view.axes), (np.arange(24) + 0.47) / 24
        local = self._scene.mesh.vertices @ axes.T
        grid = np.stack([*np.meshgrid(shares, shares), np.full((24, 24), -0.1)], axis=-1).reshape(-1, 3)
        starts = (local.min(axis=0) + grid * np.ptp(local, axis=0)) @ axes
        return bool(self._scene.clear(starts, np.broadcast_to(axes[2], starts.shape)).mean() > 0.5)

    def show(self, dimension: Dimension, view: View) -> Shown | None:
        """None if the view doesn't see it true."""
        if view.pictorial:
            return None
        direction = dimension.direction
        places = np.array([dimension.points, *dimension.others[:200]]) if dimension.kind != "linear" else np.empty(0)
        if dimension.kind == "linear":
            found = self._distance(dimension, view) if view.across(direction) else None
        elif dimension.kind in ("chamfer", "note"):
            found = self._spot(dimension, view, places)
        elif view.along(direction):
            found = self._end_on(dimension, view, places)
        elif view.across(direction) and dimension.kind in ("diameter", "hole"):
            found = self._from_the_side(dimension, view, places)
        else:
            found = None
        if found and dimension.best_view and view.along(dimension.best_view):
            return found._replace(quality=found.quality + _IN_BEST_VIEW)
        return found

    def _distance(self, dimension: Dimension, view: View) -> Shown | None:
        ends = [np.array(end) for end in dimension.ends or [(point,) for point in dimension.points]]
        judged = [self._end(end, view, dimension.direction) for end in ends]
        if not all(len(points) for points, _ in judged):
            return None
        worse, better = sorted(quality for _, quality in judged)
        return Shown(dimension, 0.8 * worse + 0.2 * better, tuple(points for points, _ in judged), dimension.direction)

    def _end(self, points: Floats, view: View, direction: Vec) -> tuple[Floats, float]:
        """The points that are in sight, or all if none is; and the quality."""
        sideways = np.cross(view.toward, direction)
        levels = points @ sideways
        # Each moves a little way along its line, so that the rim of a pocket doesn't pass for its wall.
        inward = np.clip((levels.min() + levels.max()) / 2 - levels, -3 * self._step, 3 * self._step)
        probes = points + inward[:, None] * sideways
        seen = self.visible(view, probes, direction)
        axes = self._axes_through(as_vec(points[0]), direction)
        if len(axes) and (np.abs(axes @ view.toward) < 1 - SMOOTH).all():
            through = view.cut is None or any(view.cuts_through(point) for point in points)
            return points, (0.55 if view.cut is None else 0.85) if through else 0.1
        if not seen.any():
            return (points, HIDDEN) if view.cut is None else (points[:0], 0.0)
        starts = (probes[seen] + self._step * np.array([direction, np.negative(direction)])[:, None]).reshape(-1, 3)
        on_outline = self._scene.clear(starts, np.broadcast_to(-view.toward, starts.shape)).any()
        return points[seen], 1.0 + (0.15 if on_outline or len(axes) else 0.05 * (view.cut is not None))

    def _axes_through(self, point: Vec, direction: Vec) -> Floats:
        """The centre lines through a point that are square to a direction."""
        if point not in self._axis_at:
            self._axis_at[point] = self._axes[norms(np.cross(point - self._starts, self._axes)) < CLEARANCE]
        axes = self._axis_at[point]
        return axes[np.abs(axes @ direction) < SMOOTH]

    def _end_on(self, dimension: Dimension, view: View, places: Floats) -> Shown | None:
        quality = 1.0
        if dimension.kind in ("diameter", "hole"):
            spokes = (np.column_stack([_RIM.real, _RIM.imag]) @ np.array(view.axes[:2])) * norms(
                places[0, 1] - places[0, 0]
            )
            centres = places[:, 0]
            if dimension.kind == "diameter":
                quality = 0.75 if self._wall(dimension, places[0]) else 1.2
                centres = centres + view.toward * self._to_nearer_end(dimension, places[0], view)
            seen = self.visible(view, centres[:, None] + spokes).reshape(len(places), -1).mean(axis=1) > 0.3
            if dimension.kind == "hole" and view.toward @ dimension.direction < 0:
                # From behind, only a plain hole that goes right through looks as its callout says.
                plain = not dimension.wording.has_depth and view.cut is None
                seen, quality = seen & plain & self.visible(view, centres), 0.9
        else:
            seen = self.visible(view, places[:, 1:]).reshape(len(places), -1).all(axis=1)
            if dimension.kind == "radius" and not seen.any():
                nearer = view.toward * self._to_nearer_end(dimension, places[0], view)
                seen = self.visible(view, places[:, 1] + nearer)
            elif dimension.kind == "angle" and not seen.any():
                seen = np.array([self._faces_in_sight(dimension, view)] + [False] * (len(places) - 1))
        if seen.any():
            return Shown(
                dimension,
                quality - 0.1 * (view.cut is not None and dimension.kind == "hole"),
                places=tuple(places[seen]),
            )
        return Shown(dimension, HIDDEN, places=tuple(places)) if view.cut is None else None

    def _faces_in_sight(self, dimension: Dimension, view: View) -> bool:
        """Whether a flat face that it fixes is seen edge on, wherever along the view its own points are."""
        faces = [self._bodies[0].topology.faces[index] for index in dimension.faces[:1]]
        edges = [edge for face in faces if face.analytic.kind == "plane" for edge in face.brep_edges]
        middles = [edge.point for edge in edges if not view.along(edge.analytic.axis)]
        return bool(middles) and bool(self.visible(view, middles, faces[0].analytic.axis).any())

    def _wall(self, dimension: Dimension, place: Floats) -> list[Any]:
        """The faces that it fixes which are on this circle."""
        faces = (self._bodies[0].topology.faces[index] for index in dimension.faces[:400])
        return [
            face
            for face in faces
            if face.analytic.kind in ("cylinder", "cone", "torus", "sphere")
            and norms(np.cross(place[0] - face.analytic.origin, dimension.direction)) < CLEARANCE
        ]

    def _to_nearer_end(self, dimension: Dimension, place: Floats, view: View) -> float:
        ends = [
            face.reach(view.axes[2])[1] for face in self._wall(dimension, place) if face.analytic.kind == "cylinder"
        ]
        level = float(place[0] @ view.toward)
        return max(min(max(ends, default=level), np.inf if view.cut is None else view.cut) - level, 0.0)

    def _from_the_side(self, dimension: Dimension, view: View, places: Floats) -> Shown | None:
        cut = [place for place in places if view.cuts_through(place[0])]
        if dimension.kind == "hole":
            quality = 0.85 if cut else HIDDEN
            return Shown(dimension, quality, places=tuple(cut or places)) if cut or view.cut is None else None
        place = cut[0] if cut else places[(places[:, 0] @ view.toward).argmax()]
        wall, axis = self._wall(dimension, place), np.array(dimension.direction)
        if dimension.faces and not wall:
            return None
        levels = [end for face in wall if face.analytic.kind == "cylinder" for end in face.reach(dimension.direction)]
        centres = place[0] + np.outer(np.array(levels or [place[0] @ axis]) - place[0] @ axis, axis)
        across = as_vec(np.cross(view.toward, axis))
        ends = tuple(centres + np.multiply(across, side * dimension.value / 2) for side in (-1, 1))
        judged = [self._end(end, view, across) for end in ends]
        if not all(len(points) for points, _ in judged):
            return None
        # Where a flat or a keyway has taken the side of a cylinder away, there is no line to measure to.
        middles = [as_vec(end[:2].mean(axis=0)) for end in ends] if levels else []
        there = all(
            any(brep_face.touches(middle, 10 * CLEARANCE) for face in wall for brep_face in face.brep_faces)
            for middle in middles
        )
        # Among the other lines of a plain view, a diameter is clearer on its circle.
        least = min(quality for _, quality in judged)
        quality = (1.05 if least > 1 else 0.7 * least) * (1.0 if there and (wall or dimension.others) else 0.6)
        return Shown(dimension, quality, ends, across)

    def _spot(self, dimension: Dimension, view: View, places: Floats) -> Shown | None:
        facing = float(view.toward @ dimension.direction)
        edge_on = abs(facing) < SMOOTH
        seen = self.visible(view, places[:, 0])
        if dimension.kind == "chamfer" and edge_on and not seen.any():
            seen[0] = self._faces_in_sight(dimension, view)
        if not seen.any():
            return (
                Shown(dimension, HIDDEN * (1.0 if edge_on else 0.5), places=tuple(places)) if view.cut is None else None
            )
        return Shown(dimension, 1.0 if edge_on else 0.6, places=tuple(places[seen]))
