"""Direct edits of parts from other programs. A small move of a face changes the volume by its area times the move."""

import gzip

import pytest

from tests.plans import build


@pytest.fixture
def part(shared, tmp_path):
    def run(name, lines):
        (tmp_path / "part.step").write_bytes(gzip.decompress((shared / "outside" / f"{name}.gz").read_bytes()))
        build(f'part = load("part.step")\n{lines}\noutput edited', directory=str(tmp_path))

    return run


@pytest.mark.parametrize(
    ("name", "near"),
    [
        ("ogeom-rs_nist_ftc_11_asme1_rb.stp", "(4.28, -24.38, -1.5)"),
        ("trimesh_base_interface_AP214.STEP", "(259.02, -95.25, -0.32)"),
    ],
)
def test_a_push_and_its_opposite_give_the_part_again(part, name, near):
    part(
        name,
        f"face = faces(near={near})\nedited = push(part, face, by=0.05)\n"
        "expect volume(edited) - volume(part) > 0.045mm * area(find(part, face))\n"
        "expect volume(push(edited, face, by=-0.05)) ~= volume(part) within 0.001pct",
    )


def test_a_fillet_follows_past_the_chamfer_that_runs_over_it(part):
    part(
        "hand_Distal.step",
        "face = faces(near=(-0.54, 71.74, -3.81))\nedited = push(part, face, by=0.05)\n"
        "expect distance(find(edited, face), find(part, face)) ~= 0.05 within 0.0001\n"
        "expect count(edited, faces(d=6)) == count(part, faces(d=6)) > 0",
    )


def test_a_nist_plate_is_drafted_all_round(part):
    part(
        "ogeom-rs_nist_ftc_09_asme1_rd.stp",
        "edited = draft(part, angle=1deg, pull=Y, at=bounds(part).min)\n"
        'expect min_draft(part, pull=Y) <= 0deg and count(edited, faces(along=Y, kind="cylinder")) == 0\n'
        "expect size(edited) ~= size(part) and volume(edited) < volume(part)",
    )
