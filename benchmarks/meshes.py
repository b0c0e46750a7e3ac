"""Times meshes against the libraries that they are built on, in CPU seconds within one process.

    python benchmarks/meshes.py [SCALE]...

At a scale of 1 it has 10,000 survey points, meshes of 80,000 triangles to cut, and a million triangles of shade. The
default scales are 1 and 10. Plans run whole, from text to report, with no cache.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import trimesh
from manifold3d import CrossSection, Manifold, Mesh64
from scipy.spatial import Delaunay

from pacdsl.runtimes.run import execute

SURVEY = """units m
rows: [{x: Length, y: Length, z: Length}] = read("survey.csv")
output ground = terrain([(row.x, row.y, row.z) for row in rows])
"""
SITE = """output contours = [section(ground, z=1m * h) for h in range(-9, 10)]
output road = project(spline([(0, 100), (300, 500), (600, 400), (1000, 900)]), onto=ground)
"""
SUN = """units m
tiles = panels(place(rect(u=400..600, v=400..600), z=4), 10, 10)
output hours = sun_hours(tiles, latitude=47deg, day=355, shade=load("hills.ply", unit="m"))
"""


def seconds(job: Callable[[], object]) -> float:
    started = process_time()
    job()
    return process_time() - started


def run(plan: str, folder: Path) -> dict:
    report = execute({"source": plan, "directory": str(folder)})
    assert report["ok"], report["diagnostics"]
    return report


def hills(plan: np.ndarray) -> np.ndarray:
    return np.column_stack([plan, 10 * np.sin(plan[:, 0] / 70) * np.cos(plan[:, 1] / 90)])


def survey(folder: Path, count: int) -> None:
    points = hills(np.random.default_rng(0).uniform(0, 1000, (count, 2)))
    np.savetxt(folder / "survey.csv", points, "%.3f", ",", header="x,y,z", comments="")
    alone, ours = seconds(lambda: Delaunay(points[:, :2])), seconds(lambda: run(SURVEY, folder))
    print(f"terrain of {count:,} points: {ours:.2f} s, of which Qhull alone takes {alone:.2f} s")
    print(f"  with 19 levels of contours and a draped road: {seconds(lambda: run(SURVEY + SITE, folder)):.2f} s")


def manifold_of(mesh: trimesh.Trimesh) -> Manifold:
    return Manifold(Mesh64(np.array(mesh.vertices), np.array(mesh.faces, np.uint64)))


def ball(triangles: int) -> Manifold:
    return Manifold.sphere(10, 4 * round((triangles / 8) ** 0.5))


def ring(triangles: int) -> Manifold:
    sides = round((triangles / 4) ** 0.5)
    return CrossSection.circle(3, sides).translate((8, 0)).revolve(2 * sides)


def booleans(folder: Path, label: str, solid: Manifold) -> None:
    for name, centre in ("a", (0, 0, 0)), ("b", (7, 3, 1)):
        made = solid.translate(centre).to_mesh64()
        trimesh.Trimesh(made.vert_properties, made.tri_verts, process=False).export(folder / f"{name}.stl")
    meshes: list[trimesh.Trimesh] = []

    def theirs(cuts: int) -> object:
        first, second = map(manifold_of, meshes)
        results = [first - second.translate((0, 0, step / 10)) for step in range(cuts)]
        return [(result.to_mesh64(), result.volume(), result.surface_area()) for result in results]

    def ours(cuts: int) -> object:
        made = f"[a - move(b, z=step / 10) for step in range({cuts})]" if cuts else "size([a, b])"
        return run(f'a = load("a.stl")\nb = load("b.stl")\noutput cuts = {made}', folder)

    their_reading = seconds(lambda: meshes.extend(trimesh.load_mesh(folder / f"{name}.stl") for name in "ab"))
    their_first, their_more = (seconds(partial(theirs, cuts)) for cuts in (1, 4))
    reading, first, more = (seconds(partial(ours, cuts)) for cuts in (0, 1, 4))
    whole = first / (their_reading + their_first)
    print(f"two {label} of {solid.num_tri():,} triangles, read and cut: {first:.2f} s, {whole:.2f} × the libraries")
    print(
        f"  the cut alone, with its checks: {first - reading:.2f} s, {(first - reading) / their_first:.2f} × manifold3d"
    )
    print(f"  each further cut: {(more - first) / 3:.2f} s, {(more - first) / (their_more - their_first):.2f} ×")


def sun(folder: Path, triangles: int) -> None:
    side = round((triangles / 2) ** 0.5) + 1
    plan = np.stack(np.meshgrid(*[np.linspace(0, 1000, side)] * 2), axis=-1).reshape(-1, 2)
    corners = (np.arange(side - 1) + side * np.arange(side - 1)[:, None]).reshape(-1, 1)
    faces = (corners + np.array([0, 1, side + 1, 0, side + 1, side])).reshape(-1, 3)
    trimesh.Trimesh(hills(plan), faces, process=False).export(folder / "hills.ply")
    print(f"sun on 100 tiles under {len(faces):,} triangles, read from PLY: {seconds(lambda: run(SUN, folder)):.2f} s")


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        # The first run pays for imports.
        run("ball = mesh(sphere(r=1)) - box(x=1, y=1, z=1)\noutput h = sun_hours(ball, latitude=0deg)", folder)
        for scale in map(float, sys.argv[1:] or (1, 10)):
            survey(folder, round(10_000 * scale))
            booleans(folder, "balls", ball(round(80_000 * scale)))
            booleans(folder, "rings", ring(round(80_000 * scale)))
            sun(folder, round(1_000_000 * scale))


if __name__ == "__main__":
    main()
