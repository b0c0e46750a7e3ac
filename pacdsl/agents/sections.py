"""Where to cut a model, so that a few sections show all that is hidden in it."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence

import numpy as np

from pacdsl.compiler.vectors import cross, direction, dot
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.analysis.features.inventory import HiddenPlace
from pacdsl.runtimes.formats.model import Model, bounds_of
from pacdsl.runtimes.formats.picture.choices import VIEWS, Section
from pacdsl.runtimes.formats.picture.panel import CloseUp, Shot, triple
from pacdsl.runtimes.formats.picture.sheet import facing, plane_name, usual_views
from pacdsl.runtimes.geometry import rays
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.mesh import Mesh
from pacdsl.runtimes.geometry.mesh_topology import piece_numbers
from pacdsl.runtimes.kernel.body import Body

_MOST_PLANES = _MOST_DETAILS = 4
# Planes are tried through only so many features, since each is compared with them all.
_MOST_TRIED = 60
# A feature under this share of the model's size gets a close-up too.
_SMALL = 0.06
_RAYS = 4000
# The share of a solid's surface that must face more of it for a section to be worth its tokens.
_HOLLOW = 0.06
# Normals toward the standard views, and how much a reader prefers each.
_SECTIONS = ((VIEWS["right"], 0.8), (VIEWS["front"], 1.0), (VIEWS["top"], 0.7))


def telling_shots(model: Model, places: Sequence[HiddenPlace]) -> tuple[list[Shot], list[Shot]]:
    """A section through the largest hollow, and others through one of each kind of these hidden features.

    The second list has close-ups of the small ones.
    """
    closed = [item.body for item in model.items if item.closed]
    hollow = _through_the_hollow(max(closed, key=lambda body: body.mass.volume), places) if closed else None
    cuts: list[Section] = []
    shown: dict[Hashable, tuple[HiddenPlace, Section]] = {}
    cut = hollow or _through_most(places)
    while cut and len(cuts) < _MOST_PLANES:
        cuts.append(cut)
        shown |= {place.likeness: (place, cut) for place in places if _lays_open(cut, place)}
        places = [place for place in places if place.likeness not in shown]
        cut = _through_most(places)
    shots = [Shot(facing(cut), cut, name=f"SECTION {plane_name(cut, model.unit)}") for cut in cuts]
    if len(cuts) == 1:
        shots.append(Shot(usual_views(model, cuts[0])[0], cuts[0]))
    small = _SMALL * math.dist(*bounds_of(model.items))
    details = [
        Shot(facing(cut), cut, CloseUp(place.at, _span(place)), f"DETAIL at {triple(place.at, model.unit)}")
        for place, cut in sorted(shown.values(), key=lambda pair: _span(pair[0]))
        if _span(place) < small
    ]
    return shots, details[:_MOST_DETAILS]


def _span(place: HiddenPlace) -> float:
    return max(place.size, place.length)


def _lays_open(cut: Section, place: HiddenPlace) -> bool:
    off_centre = abs(dot(cut.normal, place.at) - dot(cut.normal, cut.point))
    return abs(dot(cut.normal, place.axis)) < 1e-3 and off_centre < 0.05 * place.size


def _through_most(places: Sequence[HiddenPlace]) -> Section | None:
    """The plane that holds the axes of most kinds of feature. It is square to X, Y or Z if any such plane will do."""
    options = []
    for place in places[:_MOST_TRIED]:
        square = [(normal, preference) for normal, preference in _SECTIONS if abs(dot(normal, place.axis)) < 1e-3]
        for normal, preference in square or [(direction(cross(place.axis, VIEWS["top"])), 0.5)]:
            cut = Section(place.at, normal)
            options.append((len({other.likeness for other in places if _lays_open(cut, other)}) + preference / 2, cut))
    return max(options, key=lambda option: option[0])[1] if options else None


def _through_the_hollow(body: Body, places: Sequence[HiddenPlace]) -> Section | None:
    """The plane, square to an axis, that lays open most space that a view along that axis wouldn't show."""
    try:
        mesh = body.mesh()
    except Fault:
        return None
    # Rays from all over the surface, along its normal. Those that hit it again have crossed a hollow.
    scene, fractions = rays.Scene(mesh), rays.evenly(_RAYS, 3)
    triangles = rays.by_area(np.linalg.norm(mesh.area_vectors, axis=1), fractions[:, 0])
    points, normals = rays.points_in(mesh, triangles, fractions[:, 1:]), scene.normals[triangles]
    widths = scene.cast(points + 10 * scene.grain * normals, normals).distances
    inner = np.isfinite(widths)
    cavities = _cavities(mesh)
    if inner.mean() < _HOLLOW and not cavities:
        return None
    points, normals, widths = points[inner], normals[inner], widths[inner]
    middles = points + normals * widths[:, None] / 2
    low, high = np.array(body.bounds)
    centre, width = (low + high) / 2, math.dist(low, high) / 50
    natural = [centre, *(np.array(place.at) for place in places[:8])]
    sampled = middles[:: len(middles) // 8 + 1].round(-math.floor(math.log10(width / 2)))
    # No other view shows a sealed cavity, however small it is.
    candidates = cavities or [*natural, *sampled]
    options = []
    for axis, (normal, preference) in enumerate(_SECTIONS):
        ways = np.tile(normal, (len(middles), 1))
        hidden = ~(scene.clear(middles, ways) | scene.clear(middles, -ways)) if len(middles) else np.zeros(0, bool)
        for at, point in enumerate(candidates):
            near = hidden & (abs(points[:, axis] - point[axis]) < width) & (abs(middles[:, axis] - point[axis]) < width)
            # A natural place gives way only to a much better one.
            worth = (scene.grain + widths[near].sum()) * preference * (1.0 if at < len(natural) else 0.6)
            options.append((worth, Section(tuple(np.where(np.abs(normal), point, centre).tolist()), normal)))
    return max(options)[1]


def _cavities(mesh: Mesh) -> list[Floats]:
    """The middles of the largest few: they are the skins that enclose a negative volume."""
    skins = piece_numbers(mesh)
    corners = (mesh.vertices - mesh.vertices[0])[mesh.triangles[:, 0]]
    volumes = np.bincount(skins, np.einsum("ij,ij->i", corners, mesh.area_vectors))
    largest = [skin for skin in np.argsort(volumes)[:_MOST_PLANES] if volumes[skin] < 0]
    points = (mesh.vertices[mesh.triangles[skins == skin].ravel()] for skin in largest)
    return [(skin.min(axis=0) + skin.max(axis=0)) / 2 for skin in points]
