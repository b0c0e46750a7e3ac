"""The trace of a ball that dips into one curved surface, or stands out of it, found by following its meridians.

The cap that is left gets a sphere of its own, with a pole at its middle. Anything less plain raises ArithmeticError,
and is left to the kernel.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from OCP.BRep import BRep_Builder
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge
from OCP.Geom import Geom_Circle, Geom_SphericalSurface
from OCP.Geom2d import Geom2d_Line
from OCP.gp import gp_Ax2, gp_Ax3, gp_Dir, gp_Dir2d, gp_Pnt, gp_Pnt2d
from OCP.TopoDS import TopoDS_Edge, TopoDS_Shape, TopoDS_Vertex

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE, FUZZY_FINE
from pacdsl.runtimes.cadquery.boolean.hosts import Survey
from pacdsl.runtimes.cadquery.boolean.mouths import MOST_STEPS, NEAR_ENOUGH, Mouth, Sheet
from pacdsl.runtimes.cadquery.boolean.traces import Feature
from pacdsl.runtimes.geometry.arrays import Floats, as_vec, crossed, norms, unit
from pacdsl.runtimes.geometry.hulls import Hull
from pacdsl.runtimes.geometry.vectors import perpendiculars
from pacdsl.runtimes.occt.curves.wires import pcurve_of
from pacdsl.runtimes.occt.making import face_from, wire_from

# The least cosine between the cap's axis and the surface's normals near it.
_STEEPEST = 0.5
# How fast the surface must draw away from the ball's centre, as a share of how fast a plane would.
_LEAST_PARTING = 0.2
# A ball whose centre is further from the surface than this share of its radius only grazes it.
_FURTHEST = 0.995
_CLOSER_LOOKS = 2
# This keeps the cap's seam out of the planes in which a target's seams usually lie.
_SKEW = np.array([[0.8, 0.6, 0.0], [-0.6, 0.8, 0.0], [0.0, 0.0, 1.0]])
_HULL_MERIDIANS, _HULL_PARALLELS = 24, 7


class Dimple(NamedTuple):
    """The rows of `axes` are those of the cap's sphere. The rim's last column is its latitude, times the radius."""

    axes: Floats
    mouth: Mouth


class Ball(NamedTuple):
    """A whole ball in its own frame. If it is `added`, its cap stands out of the material."""

    centre: Vec
    radius: float
    added: bool

    def followed(self, blanks: Sequence[TopoDS_Shape], surveys: Sequence[Survey]) -> Dimple:
        found = (self._dimple(Sheet(number, blank), surveys[number]) for number, blank in enumerate(blanks))
        if len(dimples := [dimple for dimple in found if dimple]) != 1:
            raise ArithmeticError("it meets no surface, or several")
        return dimples[0]

    def _dimple(self, sheet: Sheet, survey: Survey) -> Dimple | None:
        for _ in range(1 + _CLOSER_LOOKS):
            arms = survey.points - self.centre
            distances = norms(arms)
            if not len(near := np.flatnonzero(distances < self.radius + survey.reaches + CLEARANCE)):
                return None
            place, foot, slopes = self._foot(sheet, survey.places[distances.argmin()])
            normal = unit(crossed(*slopes))
            if norms(foot) < _FURTHEST * self.radius and self._parts_from(
                foot, normal, arms[near], survey.normals[near]
            ):
                axis = as_vec(normal if self.added != sheet.flipped else -normal)
                axes = _SKEW @ np.array([*perpendiculars(axis), axis])
                return Dimple(axes, _Meridians(self, sheet, axes, place, foot, slopes).mouth())
            survey = survey.closer(sheet.surface, near)
        raise ArithmeticError("the surface only grazes the ball, or curls round it")

    def _foot(self, sheet: Sheet, place: Floats) -> tuple[Floats, Floats, Floats]:
        """About where the surface is nearest: its (u, v), the arm from the centre, and the two derivatives there."""
        for _ in range(3):
            found = np.array(sheet.slopes(*place.tolist()))
            place = place + np.linalg.lstsq(found[1:].T, self.centre - found[0], rcond=None)[0]
        found = np.array(sheet.slopes(*place.tolist()))
        return place, found[0] - self.centre, found[1:]

    def _parts_from(self, foot: Floats, normal: Floats, arms: Floats, normals: Floats) -> bool:
        """Whether these samples are of one gentle sheet that draws away from the centre all round the foot.

        Such a sheet meets the ball in one loop.
        """
        heights, cosines = arms @ normal, normals @ normal
        spokes = arms - heights[:, None] * normal
        reaches = norms(spokes)
        if cosines.min() < _STEEPEST:
            return False
        one_sheet = np.abs(heights - foot @ normal) * _STEEPEST <= reaches + self.radius / 100
        parting = reaches**2 - heights * (normals * spokes).sum(axis=1) / cosines
        return bool(one_sheet.all() and (parting > _LEAST_PARTING * reaches**2)[reaches > self.radius / 20].all())

    def features(self, dimple: Dimple) -> list[Feature]:
        (x, y, z), mouth = dimple
        (rim,), builder, centre = mouth.rims, BRep_Builder(), gp_Pnt(*self.centre)
        latitudes, start = rim.poles[:, 5] / self.radius, rim.vertex(0)
        builder.MakeVertex(pole := TopoDS_Vertex(), gp_Pnt(*(self.centre + self.radius * z)), FUZZY_FINE / 100)
        # The seam's parameter is 0 at the other pole.
        meridian = Geom_Circle(gp_Ax2(centre, gp_Dir(*-y), gp_Dir(*-z)), self.radius)
        seam = BRepBuilderAPI_MakeEdge(meridian, start, pole, latitudes[0] + math.pi / 2, math.pi).Edge()
        edge, apex = rim.edge(start, start), TopoDS_Edge()
        builder.MakeEdge(apex)
        builder.Add(apex, pole)
        builder.Add(apex, pole.Reversed())
        builder.Degenerated(apex, True)
        sphere = Geom_SphericalSurface(gp_Ax3(centre, gp_Dir(*z), gp_Dir(*x)), self.radius)
        face = face_from(sphere, [wire_from([edge, seam, apex.Reversed(), seam.Reversed()])])
        builder.UpdateEdge(edge, pcurve_of(rim.basis, np.c_[rim.basis.sites, latitudes]), face, 0.0)
        sides = (Geom2d_Line(gp_Pnt2d(u, -math.pi / 2), gp_Dir2d(0, 1)) for u in (math.tau, 0.0))
        builder.UpdateEdge(seam, *sides, face, 0.0)
        builder.UpdateEdge(apex, Geom2d_Line(gp_Pnt2d(0, math.pi / 2), gp_Dir2d(1, 0)), face, 0.0)
        builder.Range(apex, 0.0, math.tau)
        # The surface runs along the rim against the cap.
        cap, use = (face, edge.Reversed()) if self.added else (face.Reversed(), edge)
        return [Feature([cap], [mouth.loop([use])], self._hull(dimple))]

    def _hull(self, dimple: Dimple) -> Hull:
        """Round all of the ball that is above the lowest of the surface."""
        lowest = math.asin(max(dimple.mouth.low / self.radius, -1.0))
        latitudes = np.linspace(lowest, math.pi / 2, _HULL_PARALLELS)[:, None]
        rings = np.cos(latitudes) * np.exp(1j * math.tau * np.arange(_HULL_MERIDIANS) / _HULL_MERIDIANS)
        points = np.stack([rings.real, rings.imag, np.broadcast_to(np.sin(latitudes), rings.shape)], axis=-1)
        widest, step = math.cos(max(lowest, 0.0)), (math.pi / 2 - lowest) / (_HULL_PARALLELS - 1)
        sag = widest * (1 - math.cos(math.pi / _HULL_MERIDIANS)) + 1 - math.cos(step / 2)
        return Hull(self.centre + self.radius * points.reshape(-1, 3) @ dimple.axes, self.radius * sag)


class _Meridians:
    """Finds where the cap's meridians meet the surface, starting from where they would meet its tangent plane."""

    def __init__(self, ball: Ball, sheet: Sheet, axes: Floats, place: Floats, foot: Floats, slopes: Floats) -> None:
        self._ball, self._sheet, self._axes, self._place = ball, sheet, axes, place
        self._level = float(foot @ axes[2])
        # From a direction across the axis to the step in (u, v) that reaches the rim that way.
        self._steps = np.linalg.inv(slopes @ axes[:2].T) * math.sqrt(ball.radius**2 - self._level**2)

    def mouth(self) -> Mouth:
        rim = self._sheet.rim(self._rows, 0.0, math.tau, math.tau, self._place)
        halfway = ((rim.poles[:: 1 + len(rim.poles) // 12, 3:5] + self._place) / 2).tolist()
        points = np.vstack([rim.poles[:, :3], [self._sheet.slopes(u, v)[0] for u, v in halfway]])
        return self._sheet.mouth([rim], np.append((points - self._ball.centre) @ self._axes[2], self._level))

    def _rows(self, longitudes: Floats) -> Floats:
        """By Newton's method, which makes each point's distances from the ball and from its meridian's plane zero."""
        (cx, cy, cz), radius, _ = self._ball
        ways = np.column_stack([np.cos(longitudes), np.sin(longitudes)])
        starts, sideways, rows = self._place + ways @ self._steps, ways[:, ::-1] * (-1, 1) @ self._axes[:2], []
        for (u, v), (sx, sy, sz) in zip(starts.tolist(), sideways.tolist(), strict=True):
            for _ in range(MOST_STEPS):
                (x, y, z), (ux, uy, uz), (vx, vy, vz) = self._sheet.slopes(u, v)
                ax, ay, az = x - cx, y - cy, z - cz
                out, aside = (ax * ax + ay * ay + az * az - radius * radius) / 2, ax * sx + ay * sy + az * sz
                if abs(out) / radius + abs(aside) < NEAR_ENOUGH:
                    break
                out_u, out_v = ax * ux + ay * uy + az * uz, ax * vx + ay * vy + az * vz
                aside_u, aside_v = sx * ux + sy * uy + sz * uz, sx * vx + sy * vy + sz * vz
                determinant = out_u * aside_v - out_v * aside_u
                u -= (out * aside_v - aside * out_v) / determinant
                v -= (aside * out_u - out * aside_u) / determinant
            else:
                raise ArithmeticError("a meridian misses the surface")
            rows.append((x, y, z, u, v))
        table = np.array(rows)
        self._sheet.check_within(table[:, 3:])
        arms = (table[:, :3] - self._ball.centre) @ self._axes.T
        if (reaches := (arms[:, :2] * ways).sum(axis=1)).min() < CLEARANCE:
            raise ArithmeticError("a point is on the opposite meridian")
        return np.column_stack([table, radius * np.arctan2(arms[:, 2], reaches)])
