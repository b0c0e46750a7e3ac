"""Carrying a spline surface on past its border."""

from __future__ import annotations

from typing import Any

import numpy as np
from OCP.BRep import BRep_Tool
from OCP.Geom import Geom_BSplineSurface
from OCP.gp import gp_Pnt
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Face

from pacdsl.runtimes.geometry.arrays import norms
from pacdsl.runtimes.geometry.bspline import Basis

# Further than this share of its last span, a polynomial soon runs wild.
_MOST = 0.5


def extend(face: TopoDS_Face, length: float) -> None:
    """Lengthens the face's own spline by up to `length` at each open side.

    Every point keeps its parameters, so the face is as it was.
    """
    surface = BRep_Tool.Surface_s(face, TopLoc_Location())
    surface = surface if isinstance(surface, Geom_BSplineSurface) else surface.BasisSurface()
    places = np.moveaxis(np.indices((surface.NbUPoles(), surface.NbVPoles())) + 1, 0, -1)
    _extend_along("U", surface, places.tolist(), length)
    _extend_along("V", surface, places.swapaxes(0, 1).tolist(), length)


def _extend_along(way: str, surface: Geom_BSplineSurface, places: list[list[list[int]]], length: float) -> None:
    def ask(name: str, *arguments: float) -> Any:
        return getattr(surface, name.format(way))(*arguments)

    degree, numbers = ask("{}Degree"), range(1, ask("Nb{}Knots") + 1)
    repeats = [ask("{}Multiplicity", number) for number in numbers]
    if ask("Is{}Closed") or min(repeats[0], repeats[-1]) <= degree:
        return
    points = np.array([[surface.Pole(*place).Coord() for place in row] for row in places])
    weights = np.array([[[surface.Weight(*place)] for place in row] for row in places])
    knots = np.array([ask("{}Knot", number) for number in numbers])
    basis = Basis(degree, np.repeat(knots, repeats))
    for end, inner, span in (0, 1, knots[0] - knots[1]), (-1, -2, knots[-1] - knots[-2]):
        knots[end] += span * min(length / (degree * norms(points[end] - points[inner]).max() + 1e-9), _MOST)
    longer = Basis(degree, np.repeat(knots, repeats))
    poles = longer.poles(basis.values(np.dstack([points * weights, weights]), longer.sites))
    if poles[..., 3].min() < weights.min() / 10:
        return
    for end in 0, -1:
        ask("Set{}Knot", numbers[end], knots[end])
    for row, values in zip(places, poles.tolist(), strict=True):
        for place, (x, y, z, weight) in zip(row, values, strict=True):
            surface.SetPole(*place, gp_Pnt(x / weight, y / weight, z / weight), round(weight, 13))
