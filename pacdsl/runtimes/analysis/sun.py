"""Hours of direct sun."""

from __future__ import annotations

from collections.abc import Sequence
from math import tan

import numpy as np

from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.arrays import unit as units
from pacdsl.runtimes.geometry.mesh import Mesh, joined
from pacdsl.runtimes.geometry.mesh_topology import mesh_of
from pacdsl.runtimes.geometry.rays import Scene, by_area, evenly, points_in
from pacdsl.runtimes.kernel.body import BrepBody, default_chord
from pacdsl.runtimes.kernel.mesh_body import as_mesh

# Each ray has its own place on the surface and its own moment, so a few thousand come within about 0.02 hours.
_RAYS_IN_ALL = 2_000_000
_RAYS_EACH = (2048, 65_536)


def sun_hours(bodies: Sequence[BrepBody], first: int, latitude: float, day: int | None) -> list[float]:
    if not first:
        return []
    chords = [default_chord(body) for body in bodies]
    meshes = [as_mesh(body).facets if body.counts.faces else None for body in bodies]
    if not any(meshes[:first]):
        return [0.0] * first
    # The sun is above the horizon, so what is lower than every surface casts no shadow on any.
    lowest = min(mesh.vertices[:, 2].min() for mesh in meshes[:first] if mesh) - 40 * max(chords[:first])
    shades = [_above(mesh, lowest) for mesh in meshes[first:] if mesh]
    scene = Scene(joined([*filter(None, meshes[:first]), *shades]))
    count = int(np.clip(_RAYS_IN_ALL // first, *_RAYS_EACH))
    spread = evenly(count, 4)
    suns, hours = _sun_path(latitude, day, spread[:, 3])
    # A curved surface that lies on a shade, or on its neighbour, must clear the facets of that one's mesh.
    curved_lift = 2 * max((chord for chord, mesh in zip(chords, meshes, strict=True) if mesh), default=0.0)

    def lit(mesh: Mesh, chord: float) -> float:
        facets = mesh.area_vectors
        normals = units(facets)
        chosen = by_area(np.linalg.norm(facets, axis=1), spread[:, 0])
        rays = np.flatnonzero(np.einsum("ij,ij->i", normals[chosen], suns) > 1e-9)
        if not len(rays):
            return 0.0
        flat = np.ptp(normals[chosen], axis=0).max() < 1e-6
        lift = 2 * scene.grain + (0.0 if flat else min(curved_lift, 20 * chord))
        starts = points_in(mesh, chosen[rays], spread[rays, 1:3]) + lift * normals[chosen[rays]]
        return float(hours[rays] @ scene.clear(starts, suns[rays]))

    return [lit(mesh, chord) if mesh else 0.0 for mesh, chord in zip(meshes[:first], chords, strict=False)]


def _above(mesh: Mesh, level: float) -> Mesh:
    """The triangles that reach that level."""
    a, b, c = (mesh.vertices[:, 2] >= level)[mesh.triangles.T]
    return mesh_of(mesh.vertices, mesh.triangles[a | b | c])


def _sun_path(latitude: float, day: int | None, seasons: Floats) -> tuple[Floats, Floats]:
    """Directions to the sun's centre between its rising and setting, and the hours a day that each stands for."""
    from pvlib import solarposition

    count = len(seasons)
    days = np.full(count, day) if day else 1 + np.floor(seasons * 365)
    declination = solarposition.declination_spencer71(days)
    half_day = np.arccos(np.clip(-tan(latitude) * np.tan(declination), -1, 1))
    hour_angle = half_day * ((2 * np.arange(count) + 1) / count - 1)
    zenith = solarposition.solar_zenith_analytical(latitude, hour_angle, declination)
    # Not by pvlib's azimuth, which is undefined at the poles.
    east = -np.cos(declination) * np.sin(hour_angle)
    north = np.sin(declination) * np.cos(latitude) - np.cos(declination) * np.sin(latitude) * np.cos(hour_angle)
    return np.column_stack([east, north, np.cos(zenith)]), half_day / np.pi * 24 / count
