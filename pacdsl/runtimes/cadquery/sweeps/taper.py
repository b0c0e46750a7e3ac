"""Extrusions whose walls lean. `inset` is how far in the far end lies: each section is a true offset."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from cadquery import Face, Shape, Vector, Wire
from OCP.BRepPrimAPI import BRepPrimAPI_MakePrism, BRepPrimAPI_MakeRevol
from OCP.Geom import Geom_Circle, Geom_Line
from OCP.gp import gp_Ax1, gp_Dir, gp_Pnt, gp_Vec
from OCP.TopoDS import TopoDS_Shape

from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.bspline import FIT, Basis, fitted, round_basis, screwed
from pacdsl.runtimes.occt.curves.corners import TANGENT, heading, left_of, meeting, offset_points, turn_between
from pacdsl.runtimes.occt.curves.segments import end_of, sampled, start_of
from pacdsl.runtimes.occt.curves.wires import CurveSegment
from pacdsl.runtimes.occt.surfaces.bspline import BSplineSurface, basis_for
from pacdsl.runtimes.occt.surfaces.skinning import Rows


class _Leaning:
    """A loop that keeps all its legs as it is offset. A corner that opens grows an arc, as a leg of its own."""

    def __init__(self, loop: Sequence[CurveSegment], inset: float) -> None:
        self._loop, self._inset = loop, inset
        self._turns = [turn_between(loop[index - 1], segment) for index, segment in enumerate(loop)]
        self._fans = [turn * inset < 0 and abs(turn) > TANGENT for turn in self._turns]
        self._spans: dict[float, list[CurveSegment]] = {}
        self.columns = [
            (index, fan) for index in range(len(loop)) for fan in (True, False) if not fan or self._fans[index]
        ]

    def basis(self, index: int, fan: bool) -> Basis:
        return round_basis(self._turns[index]) if fan else basis_for([self._loop[index]], lost=1)

    def points(self, index: int, fan: bool, shares: Floats, level: float) -> Floats:
        by = self._inset * level
        if fan:
            spoke = by * left_of(heading(self._loop[index - 1], 1))
            return np.asarray(screwed(spoke, shares * self._turns[index], 0 * shares) + start_of(self._loop[index]))
        segment = self.trimmed(level)[index]
        return offset_points(segment, segment[1] + shares * (segment[2] - segment[1]), by)

    def trimmed(self, level: float) -> list[CurveSegment]:
        if level not in self._spans:
            by, spans = self._inset * level, [list(segment) for segment in self._loop]
            for index, (turn, fan) in enumerate(zip(self._turns, self._fans, strict=True)):
                if abs(turn) > TANGENT and not fan:
                    if not (met := meeting(self._loop[index - 1], self._loop[index], by)):
                        raise ArithmeticError("a corner comes apart")
                    spans[index - 1][2], spans[index][1] = met
            if any(last - first < 1e-6 for _, first, last in spans):
                raise ArithmeticError("a side shrinks to nothing")
            self._spans[level] = [(curve, first, last) for curve, first, last in spans]
        return self._spans[level]


def leaning_rows(loop: Sequence[CurveSegment], height: float, inset: float, twist: float) -> Rows:
    """The rows of surfaces that form a loop's tapered wall.

    Raises ArithmeticError if the outline gains or loses a side on the way.
    """
    leaning = _Leaning(loop, inset)
    for segment in leaning.trimmed(1.0):
        samples = sampled(segment)[1]
        if (inset * (samples.bends * left_of(samples.tangents)).sum(axis=1)).max() > 1 - 1e-6:
            raise ArithmeticError("a curve shrinks to nothing")
    # A spline's knots slide along a wall whose corners move, so its fit converges slowly.
    tolerance = FIT if all(isinstance(segment[0], Geom_Line | Geom_Circle) for segment in loop) else 100 * FIT

    def fit(index: int, fan: bool) -> Basis:
        def levels(shares: Floats) -> Floats:
            return np.stack([leaning.points(index, fan, shares, level) for level in (0.0, 0.5, 1.0)], axis=1)

        return fitted(levels, leaning.basis(index, fan), tolerance)[0]

    bases = [fit(*column) for column in leaning.columns]
    sites = [basis.sites for basis in bases]

    def rings(levels: Floats) -> Floats:
        flat = [
            np.vstack([leaning.points(*column, at, level) for column, at in zip(leaning.columns, sites, strict=True)])
            for level in levels.tolist()
        ]
        return screwed(np.array(flat), twist * levels[:, None], height * levels[:, None])

    bottom, middle, top = rings(np.array([0.0, 0.5, 1.0]))
    ruled = not twist and np.abs(bottom + top - 2 * middle).max() < FIT / 10
    marks = np.linspace(0.0, 1.0, 2 + int(abs(twist) / 3.2))
    rows = []
    for low, high in pairwise(marks):
        basis = Basis.over([0.0, 1.0], 1) if ruled else round_basis(twist * (high - low))
        across, poles = fitted(lambda at, low=low, high=high: rings(low + at * (high - low)), basis, tolerance)  # type: ignore[misc]
        parts = np.split(poles.swapaxes(0, 1), np.cumsum([len(at) for at in sites])[:-1])
        rows.append(
            [BSplineSurface(along, across, along.poles(part)) for along, part in zip(bases, parts, strict=True)]
        )
    return rows


def wedges(loop: Sequence[CurveSegment], height: float, inset: float) -> Iterator[Shape]:
    """What lies between the upright walls of a loop of lines and arcs and its leaning ones."""
    rise = np.array([0.0, 0.0, height])
    for index, segment in enumerate(loop):
        curve, first, last = segment
        foot, lean = np.array(start_of(segment)), inset * left_of(heading(segment, 0))
        corners = [foot, foot + rise + lean, foot + rise]
        if isinstance(curve, Geom_Line):
            yield Shape.cast(BRepPrimAPI_MakePrism(_flat(corners), gp_Vec(*(end_of(segment) - foot))).Shape())
        elif isinstance(curve, Geom_Circle):
            if (share := inset * curve.Axis().Direction().Z() / curve.Radius()) > 1 + 1e-9:
                corners[1:2] = foot + (rise + lean) / share, foot + rise + lean / share
            yield Shape.cast(BRepPrimAPI_MakeRevol(_flat(corners), curve.Axis(), last - first).Shape())
        else:
            raise ArithmeticError("a curve shrinks to nothing")
        turn = turn_between(loop[index - 1], segment)
        if abs(turn) > TANGENT and turn * inset < 0:
            back = gp_Ax1(gp_Pnt(*foot), gp_Dir(0.0, 0.0, math.copysign(1.0, inset)))
            fan = _flat([foot, foot + rise + lean, foot + rise])
            yield Shape.cast(BRepPrimAPI_MakeRevol(fan, back, abs(turn)).Shape())


def _flat(corners: Sequence[Floats]) -> TopoDS_Shape:
    return Face.makeFromWires(Wire.makePolygon([Vector(*corner) for corner in corners], close=True)).wrapped
