"""The lattices and triangles of curved faces. Most faces are small, so many are worked out together.

Faces on cylinders, cones, spheres and tori that differ only in place are worked out once, however they were made.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.GeomAbs import GeomAbs_BSplineSurface
from OCP.gp import gp_Ax3

from pacdsl.runtimes.geometry.arrays import Floats, Ints
from pacdsl.runtimes.kernel.parallel import forked_map, in_batches
from pacdsl.runtimes.occt.borders import Face
from pacdsl.runtimes.occt.knots import surface_knots
from pacdsl.runtimes.occt.memo import remembered_together
from pacdsl.runtimes.occt.mesh.bends import Extent
from pacdsl.runtimes.occt.mesh.lattice import Lattice, Loops, lattices
from pacdsl.runtimes.occt.mesh.outline import Settings
from pacdsl.runtimes.occt.mesh.settle import Draft, Settled, settled
from pacdsl.runtimes.occt.splines import SplineSurface
from pacdsl.runtimes.occt.surface_points import Evaluator, Turned, evaluator, turned_evaluator, turned_form

_DIGITS = 10
_SPLINE = GeomAbs_BSplineSurface.value
_LATTICE_BYTES = 3000
# Enough batches to share out among cores, each large enough to fill the arrays.
_MOST_BATCHES, _LEAST_IN_A_BATCH = 12, 16

# A turned surface's radius, tube and slope, how far round it a face goes, and the face's first and last v.
_Form = tuple[float, ...]


class CurvedFace(NamedTuple):
    """A turned face shares a lattice whose u is 0 where its own is `start`. `placed` evaluates its own surface."""

    lattice: Lattice
    start: float = 0.0
    placed: Evaluator | None = None

    def in_cells(self, places: Floats) -> Floats:
        return self.lattice.in_cells(places - (self.start, 0.0) if self.placed else places)


class Region(NamedTuple):
    """The part of a face that is left of each of the `loops` of `places`. `twins` are as in a `Draft`."""

    face: CurvedFace
    places: Floats
    twins: Ints
    loops: Loops


def _size(face: CurvedFace | None) -> int:
    surface = face and face.lattice.surface
    return _LATTICE_BYTES + (surface.poles.nbytes if isinstance(surface, SplineSurface) else 0)


@remembered_together(_size)
def curved_faces(faces: list[Face], settings: Settings) -> list[CurvedFace | None]:
    """There is none for a face that this way of meshing doesn't suit."""
    extents: dict[Face, Extent] = {}
    turned: dict[Face, tuple[_Form, float, Evaluator]] = {}
    for face in faces:
        us, vs = surface_knots(surface := BRepAdaptor_Surface(face.shape))
        if face.kind == _SPLINE:
            extents[face] = Extent(SplineSurface.of(surface.BSpline()), (us, vs))
        elif found := turned_form(surface):
            form = tuple(round(size, _DIGITS) for size in (*found[1:], us[-1] - us[0], vs[0], vs[-1]))
            turned[face] = form, us[0], turned_evaluator(found)
        else:
            extents[face] = Extent(evaluator(surface), (us, vs))
    own = zip(extents, lattices(list(extents.values()), settings.chord, settings.angle), strict=True)
    curved = {face: CurvedFace(lattice) for face, lattice in own if lattice}
    shared = zip(turned, _turned_lattices([form for form, _, _ in turned.values()], settings), strict=True)
    curved |= {face: CurvedFace(lattice, *turned[face][1:]) for face, lattice in shared if lattice}
    return list(map(curved.get, faces))


@remembered_together(lambda lattice: _LATTICE_BYTES)
def _turned_lattices(forms: list[_Form], settings: Settings) -> list[Lattice | None]:
    extents = [
        Extent(turned_evaluator(Turned(gp_Ax3(), radius, tube, slope)), ([0.0, turn], heights))
        for radius, tube, slope, turn, *heights in forms
    ]
    return lattices(extents, settings.chord, settings.angle)


class _Border(NamedTuple):
    """A region in a form that can be compared."""

    lattice: Lattice
    places: bytes
    twins: bytes
    loops: tuple[tuple[int, ...], ...]


def fill(regions: Sequence[Region]) -> list[tuple[Floats, Ints] | None]:
    """Each region's inner points, and triangles that number them after the border's; or none, if it doesn't suit."""
    borders = [
        _Border(
            face.lattice,
            (np.round(places - (face.start, 0.0), _DIGITS) + 0.0 if face.placed else places).tobytes(),
            twins.tobytes(),
            tuple(map(tuple, loops)),
        )
        for face, places, twins, loops in regions
    ]
    return [
        found
        and (
            face.placed(found.places + np.array([face.start, 0.0]))[0] if face.placed else found.points,
            found.triangles,
        )
        for (face, *_), found in zip(regions, _filled(borders), strict=True)
    ]


@remembered_together(lambda found: 2 * found.triangles.nbytes if found else 0)
def _filled(borders: list[_Border]) -> list[Settled | None]:
    size = max(_LEAST_IN_A_BATCH, 1 + len(borders) // _MOST_BATCHES)
    return [found for batch in forked_map(_filled_together, in_batches(borders, size)) for found in batch]


def _filled_together(borders: list[_Border]) -> list[Settled | None]:
    drafts: dict[int, Draft] = {}
    for number, (lattice, places, twins, loops) in enumerate(borders):
        with suppress(ArithmeticError):
            laid = lattice.triangles(np.frombuffer(places).reshape(-1, 2), loops)
            drafts[number] = Draft(lattice, *laid, np.frombuffer(twins, np.int64))
    found = dict(zip(drafts, settled(list(drafts.values())), strict=True))
    return list(map(found.get, range(len(borders))))
