"""Charts: where each point of one face goes when the face lies flat, seen from the side that it faces."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from OCP.BRepTools import BRepTools
from OCP.BRepTopAdaptor import BRepTopAdaptor_FClass2d
from OCP.gp import gp_Pnt2d
from OCP.TopAbs import TopAbs_IN

from pacdsl.compiler.instructions import Vec
from pacdsl.runtimes.geometry.arrays import Floats, norms
from pacdsl.runtimes.geometry.bspline import Basis
from pacdsl.runtimes.geometry.development import Flat, basis_over, developed
from pacdsl.runtimes.geometry.vectors import perpendiculars
from pacdsl.runtimes.occt.curves.segments import divided
from pacdsl.runtimes.occt.surfaces.patch import Patch, mesh_of, surface_of
from pacdsl.runtimes.occt.topology import OcctFace

_MOST_CELLS = 2500


class Chart(NamedTuple):
    """`at` takes points and their parameters on the face. A plane's chart needs no parameters.

    `stretch` is the most that it changes a length, as a fraction, and `worst` is where.
    """

    at: Callable[[Floats, Floats], Flat]
    stretch: float = 0.0
    worst: Vec = (0.0, 0.0, 0.0)


def plane_chart(u: Vec, v: Vec) -> Chart:
    axes = np.array(u) + 1j * np.array(v)
    return Chart(lambda points, _: points @ axes)


def chart_of(face: OcctFace, round_by: float = 1.0) -> Chart:
    """`round_by` multiplies the lengths round a cylinder."""
    if face.analytic.kind == "plane":
        return plane_chart(*perpendiculars(face.analytic.axis))
    u0, u1, v0, v1 = BRepTools.UVBounds_s(face.shape)
    patch = Patch(surface_of(face.shape), ((u0, v0), (u1, v0), (u1, v1), (u0, v1)))
    is_round = face.analytic.kind in ("cylinder", "cone")
    chart = _round_chart(face, patch, round_by) if is_round else _freeform_chart(face, patch)
    probes = [(0.5, 0.5), (0.501, 0.5), (0.5, 0.501)]
    here, along_u, along_v = chart.at(
        *(np.array([at(*probe) for probe in probes]) for at in (patch.point, patch.native))
    )
    if (((along_v - here) / (along_u - here)).imag < 0) == face.flipped:
        return chart
    return chart._replace(at=lambda points, parameters: chart.at(points, parameters).conj())


def _shares(patch: Patch, parameters: Floats) -> Floats:
    low, _, high, _ = np.array(patch.corners)
    return np.asarray((parameters - low) / (high - low))


def _round_chart(face: OcctFace, patch: Patch, round_by: float) -> Chart:
    """A cylinder or a cone, however it is stored. The parameters only say which turn a point is on."""
    surface = face.analytic
    across = plane_chart(*perpendiculars(surface.axis)).at
    span = patch.corners[1][0] - patch.corners[0][0] if patch.surface.IsUPeriodic() else 0.0
    counts = np.array([12 + min(int(2 * span), 2000), 12])
    shares = mesh_of(*((np.arange(count) + 0.5) / count for count in counts))
    spokes = patch.table(shares)[..., 0, :] - surface.origin
    turns = np.unwrap(np.unwrap(np.angle(across(spokes, shares)), axis=0), axis=1)

    def at(points: Floats, parameters: Floats) -> Flat:
        cells = np.clip((_shares(patch, parameters) * counts).astype(int), 0, counts - 1)
        offsets = points - surface.origin
        angles = np.angle(across(offsets, parameters))
        angles += math.tau * np.round((turns[cells[:, 0], cells[:, 1]] - angles) / math.tau)
        if surface.kind == "cone":
            return np.asarray(norms(offsets) * np.exp(1j * math.sin(surface.minor) * angles))
        return np.asarray(round_by * surface.radius * angles + 1j * (offsets @ surface.axis))

    return Chart(at)


def _bases(patch: Patch) -> Iterator[Basis]:
    """For u and then v: cells between the knots, and more of them where the derivatives change much."""
    knots = [np.array(sorted([0.0, *patch.knots(axis), 1.0])) for axis in (0, 1)]
    step = math.ceil(max(math.sqrt(len(knots[0]) * len(knots[1]) / _MOST_CELLS), max(map(len, knots)) / 250))
    for axis in (0, 1):
        breaks = np.append(knots[axis][:-1:step], 1.0)
        lines = [divided(breaks, math.ceil(24 / len(breaks))), np.array([0.1, 0.5, 0.9])]
        slopes = patch.table(mesh_of(*lines[:: -1 if axis else 1]))[..., 1:, :].swapaxes(0, axis)
        change = (norms(np.diff(slopes, axis=0)).sum(axis=0) / norms(slopes).mean(axis=0)).max()
        yield basis_over(divided(breaks, math.ceil(min(2 + 5 * change, 120) / (len(breaks) - 1))))


def _freeform_chart(face: OcctFace, patch: Patch) -> Chart:
    """Of the developments that start along u and along v, the one that stretches less."""
    first, second = _bases(patch)
    # At an apex one derivative vanishes, and its direction is that just beside it.
    shares = np.clip(mesh_of(first.sites, second.sites), 1e-8, 1 - 1e-8)
    table = patch.table(shares)
    along_u, along_v = table[..., 1, :], table[..., 2, :]
    crosswise = developed(along_v.swapaxes(0, 1), along_u.swapaxes(0, 1), (second, first))
    candidates = [developed(along_u, along_v, (first, second)), (crosswise.places.T, crosswise.stretches.T)]
    inside = BRepTopAdaptor_FClass2d(face.shape, 1e-7)

    def worst(stretches: Floats) -> tuple[float, Vec]:
        """The patch may reach beyond the face, and only the face counts."""
        inner, places = stretches[1:-1, 1:-1].ravel(), shares[1:-1, 1:-1].reshape(-1, 2)
        order = np.argsort(-inner)
        on_face = (at for at in order if inside.Perform(gp_Pnt2d(*patch.native(*places[at]))) == TopAbs_IN)
        found = next(on_face, order[0])
        return float(inner[found]), patch.point(*places[found])

    (stretch, place), places = min(((worst(found), flat) for flat, found in candidates), key=lambda pair: pair[0][0])
    poles = second.poles(first.poles(np.stack([places.real, places.imag], axis=-1)).swapaxes(0, 1)) @ (1, 1j)

    def at(_: Floats, parameters: Floats) -> Flat:
        s, t = _shares(patch, parameters).T
        (rows, along_t), (columns, along_s) = second.weights(t), first.weights(s)
        return np.asarray(np.einsum("pj,pi,pji->p", along_t, along_s, poles[rows[:, :, None], columns[:, None]]))

    return Chart(at, stretch, place)
