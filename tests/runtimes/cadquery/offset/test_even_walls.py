"""Shells and offsets that the kernel's own algorithm fails at, against closed forms and distances to a mesh."""

from math import pi

import numpy as np
import pytest
import trimesh
from cadquery import Shape

from pacdsl.compiler import instructions as ops
from pacdsl.runtimes.cadquery.offset.shell import offset_solid
from pacdsl.runtimes.cadquery.registry import STRATEGIES, Strategy
from tests.plans import build, errors, run_plan
from tests.runtimes.closed_forms import rounded_box

BOTTOM = "open=faces(side=-Z)"
BLOCK = "box(x=40, y=30, z=20)"
# Each is a solid, and a distance that makes some of its faces pass each other.
CROWDED = {
    "groove": ("box(x=50, y=36, z=12) - box(x=8, y=90, z=11..50)", 3),
    "rib": (f"{BLOCK} + box(x=30, y=1.5, z=20..26)", -1),
    "shallow pocket": (f"{BLOCK} - extrude(ngon(6, d=10), z=18.4..30)", -2),
    "oval pocket": (f"{BLOCK} - extrude(ellipse(u=16, v=11), z=19..30)", -2),
    "drafted cup": (f"shell(extrude(rect(u=50, v=40), z=18, taper=-2deg), wall=2.5, {BOTTOM})", 2),
    "post through a cone": ("cone(d1=50, d2=36, z=20) + box(x=5, y=14, z=0..29.3, at=(-9, -7.3))", -2),
}


@pytest.mark.parametrize("name", CROWDED)
def test_every_point_of_an_offset_is_that_far_from_the_solid(name, tmp_path):
    text, by = CROWDED[name]
    meshes = []
    for index, solid in enumerate((text, f"offset({text}, by={by})")):
        build(f"output part = {solid}", files=[str(path := tmp_path / f"{index}.stl")])
        meshes.append(trimesh.load(path))
    source, result = meshes
    corners = np.random.default_rng(0).permutation(result.vertices)[:100]
    distances = trimesh.proximity.closest_point_naive(source, corners)[1]
    assert distances == pytest.approx(abs(by), abs=0.03)


@pytest.mark.parametrize(
    ("text", "volume"),
    [
        ("shell(sphere(r=10) & box(x=30, y=30, z=0..20), wall=2, open=faces(side=-Z))", 2 / 3 * pi * (1000 - 512)),
        ("offset(rotate(cylinder(r=5, x=3..13), 25deg), by=1)", pi * (360 + 50 + 5 * pi + 4 / 3)),
        ('offset(cylinder(r=5, z=10), by=1, corners="sharp")', pi * 36 * 12),
        ("shell(torus(ring_r=10, tube_r=4), wall=1)", 140 * pi**2),
        ("shell(cylinder(r=10, z=10) - cylinder(r=4, z=10), wall=1, open=faces(side=Z))", pi * (840 - 56 * 9)),
    ],
)
def test_a_solid_of_revolution_is_offset_by_its_profile(text, volume, monkeypatch):
    for op in (ops.SHELL, ops.OFFSET):
        monkeypatch.setitem(STRATEGIES, op, {None: STRATEGIES[op]["by_profile"]})
    assert build(f"output part = {text}")["volume"] == pytest.approx(volume, rel=1e-6)


def test_the_wall_follows_engraved_letters():
    report = run_plan(f"""
        output part = shell({BLOCK} - extrude(text("ON", height=7), z=19.5..21), wall=2, {BOTTOM})
        expect contains(part, (-6.5, 0, 17.51)) and not contains(part, (-6.5, 0, 17.49))
        expect not contains(part, (15, 10, 17.9))""")
    assert report["ok"], errors(report)


def test_the_cavity_passes_flat_beneath_raised_letters():
    letters = 'extrude(text("OK", height=7), z=20..21)'
    solid = build(f"output part = {BLOCK} + {letters}")["volume"]
    part = build(f"output part = shell({BLOCK} + {letters}, wall=2, {BOTTOM})")
    assert solid - part["volume"] == pytest.approx(36 * 26 * 18)


def sharp(solid, by, corners, kind):
    return offset_solid(solid, by, "sharp")


def with_a_void(solid, by, corners, kind):
    return offset_solid(solid, by, corners).cut(solid.scale(0.1).translate((0, 0, 5)))


def with_a_stray_piece(solid, by, corners, kind):
    return Shape.fuse(offset_solid(solid, by, corners), solid.translate((100, 0, 0)))


def one_piece_only(solid, by, corners, kind):
    return offset_solid(solid.Solids()[0], by, corners)


@pytest.mark.parametrize("wrong", [sharp, with_a_void, with_a_stray_piece, one_piece_only])
def test_a_valid_but_wrong_offset_is_refused_with_its_place(wrong, monkeypatch):
    plan = f"output part = volume(offset({BLOCK} + box(x=10, y=10, z=40..50), by=2))"
    assert build(plan)["value"] == pytest.approx(rounded_box(44, 34, 24, 2) + rounded_box(14, 14, 14, 2))
    monkeypatch.setitem(STRATEGIES, ops.OFFSET, {None: Strategy(wrong)})
    (error,) = errors(run_plan(plan))
    assert error["code"] == "shell-failed"
    assert "near (" in error["message"]
