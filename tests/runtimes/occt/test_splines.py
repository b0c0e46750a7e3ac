"""Splines as arrays, against the kernel's own evaluation."""

import math

import numpy as np
import pytest
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeFace
from OCP.Geom import Geom_Ellipse, Geom_ToroidalSurface
from OCP.Geom2d import Geom2d_Circle
from OCP.Geom2dConvert import Geom2dConvert
from OCP.GeomConvert import GeomConvert
from OCP.gp import gp_Ax2, gp_Ax2d, gp_Ax3, gp_Pnt
from OCP.TopAbs import TopAbs_EDGE

from pacdsl.runtimes.geometry.bspline import Basis
from pacdsl.runtimes.occt.curves.segments import evenly_along
from pacdsl.runtimes.occt.curves.wires import closed_spline
from pacdsl.runtimes.occt.evaluate import _bends_by_kernel, _bends_on_grid
from pacdsl.runtimes.occt.explore import filled, uses
from pacdsl.runtimes.occt.making import wire_from
from pacdsl.runtimes.occt.quadrature import fills_its_range
from pacdsl.runtimes.occt.spline_search import SplineSearch
from pacdsl.runtimes.occt.splines import SplineCurve, SplineSurface
from pacdsl.runtimes.occt.surface_points import lattice
from pacdsl.runtimes.occt.surfaces.bspline import BSplineSurface, spline_of, spline_patch

RANDOM = np.random.default_rng(15)
UNEVEN = Basis.over([0.0, 0.1, 0.45, 1.0], 5, 2)
ELLIPSE = Geom_Ellipse(gp_Ax2(), 9.0, 2.0)
CURVES = {
    "straight": spline_of(Basis.over([0.0, 0.3, 1.0], 1), RANDOM.random((3, 3)))[0],
    "uneven": spline_of(UNEVEN, RANDOM.random((10, 3)))[0],
    "periodic": closed_spline([(0, 0, 0), (4, 1, 0), (5, 5, 2), (-1, 3, 0)]),
    "rational": GeomConvert.CurveToBSplineCurve_s(ELLIPSE),
    "flat": Geom2dConvert.CurveToBSplineCurve_s(Geom2d_Circle(gp_Ax2d(), 3.0)),
}
HILLS = spline_patch(
    BSplineSurface(
        UNEVEN,
        Basis.over([0.0, 1.0], 2),
        np.column_stack([10 * lattice(UNEVEN.sites, np.array([0, 0.5, 1])), RANDOM.random(30)]).reshape(10, 3, 3),
    )
)
TORUS = GeomConvert.SurfaceToBSplineSurface_s(Geom_ToroidalSurface(gp_Ax3(), 10.0, 3.0))


@pytest.mark.parametrize("curve", CURVES.values(), ids=CURVES)
def test_a_curve_has_the_kernel_s_points_and_derivatives(curve):
    laps = 3 if curve.IsPeriodic() else 1
    at = curve.FirstParameter() + (laps * RANDOM.random(40) - laps // 2) * curve.LastParameter()
    expected = [[(curve.DN(t, order) if order else curve.Value(t)).Coord() for t in at] for order in range(3)]
    assert SplineCurve.of(curve).derivatives(at, 2) == pytest.approx(np.array(expected), abs=1e-9)


@pytest.mark.parametrize(("surface", "reach"), [(HILLS.surface, 1), (TORUS, 9)], ids=["open", "rational and periodic"])
def test_a_surface_has_the_kernel_s_points_and_derivatives(surface, reach):
    us, vs, spline = reach * RANDOM.random(7), reach * RANDOM.random(5), SplineSurface.of(surface)
    places = lattice(us, vs)
    for i, j in ((0, 0), (1, 0), (0, 1)):
        expected = np.array([(surface.DN(*at, i, j) if i + j else surface.Value(*at)).Coord() for at in places])
        assert spline.at(places)[i, j] == pytest.approx(expected, abs=1e-9)
        assert spline.on_grid(us, vs)[i, j].reshape(-1, 3) == pytest.approx(expected, abs=1e-9)


def test_curvatures_are_the_kernel_s():
    us, vs = RANDOM.random(7), RANDOM.random(5)
    found = _bends_on_grid(SplineSurface.of(HILLS.surface).on_grid(us, vs, 2).reshape(3, 3, -1, 3))
    assert found == pytest.approx(_bends_by_kernel(HILLS, lattice(us, vs)), abs=1e-8)


@pytest.mark.parametrize(("surface", "reach"), [(HILLS.surface, 1), (TORUS, math.tau)], ids=["open", "closed"])
def test_a_search_finds_the_points_on_a_surface_and_none_beside_it(surface, reach):
    search = SplineSearch(BRepAdaptor_Surface(BRepBuilderAPI_MakeFace(surface, 1e-7).Face()))
    for u, v in reach * np.vstack([RANDOM.random((20, 2)), [(0, 0), (1, 0.3), (1e-4, 0.5), (0.5, 1 - 1e-4)]]):
        point, normal = surface.Value(u, v), surface.DN(u, v, 1, 0).Crossed(surface.DN(u, v, 0, 1)).Normalized()
        near, far = (point.Translated(normal * away).Coord() for away in (0.0009, -0.0011))
        assert surface.Value(*next(search.places_of(near, 0.001))).Distance(point) < 1e-4
        assert not list(search.places_of(far, 0.001))


def test_a_face_that_is_bounded_the_wrong_way_doesn_t_fill_its_range():
    face = BRepBuilderAPI_MakeFace(HILLS.surface, 0.2, 0.9, 0.0, 0.5, 1e-7).Face()
    edges = list(uses(face, TopAbs_EDGE))
    assert fills_its_range(face)
    assert not fills_its_range(filled(face, [wire_from(edges).Reversed()]))
    assert not fills_its_range(filled(face, [wire_from(edges[:3])]))


def test_even_steps_round_an_ellipse_have_equal_lengths():
    points = evenly_along((ELLIPSE, 0.0, math.tau), 360)
    angles = np.unwrap(np.arctan2(points[:, 1] / 2, points[:, 0] / 9))
    fine = np.linspace(angles[:-1], angles[1:], 200)
    lengths = np.trapezoid(np.hypot(9 * np.sin(fine), 2 * np.cos(fine)), fine, axis=0)
    assert np.ptp(lengths) < 1e-3 * lengths.mean()
    assert ELLIPSE.Value(0).Distance(gp_Pnt(*points[0])) < 1e-12
