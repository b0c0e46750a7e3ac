"""The dimensions fix every face, once. These tests know nothing of how they are chosen."""

import gzip
import random
import re

import numpy as np
import pytest

from pacdsl.runtimes.analysis.dimensions.scheme import dimension_scheme
from tests.runtimes.analysis.features.solids import PARTS, built, scheme_of, texts

STEP = 2e-5

# Each <figure> is one way in which the part could be otherwise. A repeated one is the same figure.
FAMILIES = {
    "milled block": """box(x=0..<80>, y=0..<50>, z=<12>) - box(x=<10>..<47>, y=<9>..<35>, z=<7>..20)
        |> drill(d=<5>, at=(<66>, <21>), depth=<8>, cbore_d=<11>, cbore_depth=<3>)""",
    "symmetric plate": """box(x=<80>, y=<50>, z=<6>) |> fillet(edges(along=Z), r=<5>)
        |> drill(d=<4>, at=grid(2, 2, dx=<60>, dy=<30>)) |> drill(d=<12>)""",
    "rows": """box(x=0..<90>, y=0..<50>, z=<6>) |> drill(d=<4>, at=[(<9>mm + i * <13>mm, <20>mm) for i in range(5)])""",
    "polygon": "extrude(polygon([(0, 0), (<70>, 0), (<81>, <22>), (<52>, <47>), (<14>, <36>)]), z=<5>)",
    "rounded triangle": "extrude(polygon([(0, 0), (<70>, 0), (<20>, <45>)]), z=<5>) |> fillet(edges(along=Z), r=<6>)",
    "turned": """revolve(polygon([(0, 0), (<20>, 0), (<20>, <9>), (<14>, <26>), (<17>, <37>), (<8>, <37>), (<8>, <50>),
        (0, <50>)]))""",
    "flange": """cylinder(d=<90>, z=<10>) + cylinder(d=<40>, z=<25>)
        |> drill(d=<22>) |> drill(d=<7>, at=ring(6, d=<68>))""",
    "link": """extrude(hull([circle(d=<30>), circle(d=<16>, at=(<70>, 0))]), z=<6>)
        |> drill(d=<12>) |> drill(d=<5>, at=(<70>, 0))""",
    "slotted": "box(x=0..<80>, y=0..<50>, z=<4>) - extrude(slot(from=(<20>, <15>), to=(<45>, <15>), d=<6>), z=9)",
    "keyed shaft": "cylinder(d=<20>, z=<60>) - box(x=<7>..20, y=<6>, z=<35>..70)",
    "star": 'use "star"\noutput part = extrude(star(7, <30>, <22>), z=<5>)',
    "tilted hole": """box(x=0..<60>, y=0..<40>, z=<28>)
        |> drill(d=<6>, from=(<30>, <17>, 40), toward=(tan(<25>deg), 0, -1))""",
    "radial hole": """cylinder(d=<40>, z=<30>)
        |> drill(d=<5>, from=(30 * cos(<33>deg), 30 * sin(<33>deg), <12>), toward=(-cos(<33>deg), -sin(<33>deg), 0))""",
    "cut corner": """split(box(x=0..<40>, y=0..<30>, z=<20>),
        by=plane(at=(35, 25, <15>), normal=(<1>, <1.5>, 2)))[0]""",
    "barrel": """revolve(polygon([(0, 0), (<20>, 0), arc_to((<18>, <30>), through=(<22>, 14)), (0, <30>)]))""",
    "ball end": "sphere(d=<30>, at=(0, 0, <40>)) + cylinder(d=<12>, z=30)",
    "bend": "pipe(path([(0, 0, 0), (0, 0, <40>), (<55>, 0, <40>)], round=<18>), d=<12>, wall=<2>)",
}


def numbers(scheme):
    """Every figure that fixes something. The total of a row of pitches is in brackets, as an auxiliary size is."""
    found = []
    for dimension in (dimension for dimension in scheme.dimensions if dimension.value and not dimension.auxiliary):
        lengths = dimension.wording.lengths
        found += (
            [dimension.value]
            if dimension.kind == "angle"
            else lengths[: 1 if "(=" in dimension.wording.template else None]
        )
    return np.array(found)


@pytest.mark.parametrize("family", FAMILIES)
def test_there_is_one_number_for_each_freedom_and_they_fix_them_all(family):
    plan, chance = FAMILIES[family], random.Random(family)
    figures = {name: float(name) + chance.uniform(0.01, 0.04) for name in re.findall(r"<([\d.]+)>", plan)}

    def measured(changed=None):
        scheme = scheme_of(re.sub(r"<([\d.]+)>", lambda m: f"{figures[m[1]] + STEP * (m[1] == changed):.9f}", plan))
        assert not scheme.unfixed
        return numbers(scheme)

    given = measured()
    assert len(given) == len(figures)
    rates = np.array([(measured(name) - given) / STEP for name in figures])
    assert np.abs(rates).max() < 100
    assert np.linalg.svd(rates, compute_uv=False).min() > 1e-3


def silent_moves(text, directory=PARTS, most=None):
    """The faces that `push` moved with no change to what the sheet says, and how many it could move."""
    body, remembered = built(text, directory)
    scheme = dimension_scheme(body, remembered)
    left = {number for unfixed in scheme.unfixed for number in unfixed.faces}
    faces = [face for number, face in enumerate(body.topology.faces) if number not in left]
    silent, moved = [], 0
    for face in random.Random(1).sample(faces, min(most or len(faces), len(faces))):
        near = ", ".join(f"{part:.6f}mm" for part in face.points[0])
        plan = re.sub(r"output (\w+) =", r"\1 =", text)
        name = re.findall(r"output (\w+) =", text)[0]
        try:
            after = scheme_of(f"{plan}\noutput moved = push({name}, faces(near=({near})), by=0.013mm)", directory)
        except AssertionError:
            continue
        moved += 1
        silent += [(face.analytic.kind, face.points[0])] * (texts(after) == texts(scheme))
    return silent, moved


@pytest.mark.parametrize("part", ["T2_012", "T2_015", "T2_020", "T3_006"])
def test_moving_any_face_changes_a_number(part):
    silent, moved = silent_moves((PARTS / f"{part}.pac").read_text(encoding="utf-8"), most=6)
    assert silent == []
    assert moved >= 4


def closed_chains(scheme):
    """The dimensions along a world axis whose ends others already join."""
    found = []
    for axis in range(3):
        groups = {}
        for dimension in scheme.dimensions:
            if dimension.kind == "linear" and not dimension.auxiliary and abs(dimension.direction[axis]) > 1 - 1e-9:
                ends = [round(point[axis] + 1.234e-5, 3) for point in dimension.points]
                one, other = (groups.setdefault(end, {end}) for end in ends)
                found += [dimension] * (one is other)
                groups.update(dict.fromkeys(joined := one | other, joined))
    return found


def assert_sound(body, scheme):
    assert closed_chains(scheme) == []
    for dimension in scheme.dimensions:
        if dimension.kind == "linear":
            start, end = np.array(dimension.points)
            assert abs((end - start) @ dimension.direction) == pytest.approx(dimension.value, abs=1e-6)
            assert dimension.value > 5e-4
            for point, anchors in zip((start, end), dimension.ends, strict=True):
                assert np.abs((np.array(anchors) - point) @ dimension.direction).max() < 2e-3 + 2 * body.tolerance
    for axis, (low, high) in enumerate(zip(*body.bounds, strict=True)):
        across_spindle = scheme.turned and scheme.turned.start[axis] == scheme.turned.end[axis]
        assert across_spindle or any(abs(dimension.value - (high - low)) < 2e-3 for dimension in scheme.dimensions)


@pytest.mark.parametrize("plan", sorted(PARTS.glob("T[23]*.pac")), ids=lambda plan: plan.stem)
def test_a_reference_part_is_wholly_fixed_with_no_closed_chain(plan):
    body, remembered = built(plan.read_text(encoding="utf-8"))
    scheme = dimension_scheme(body, remembered)
    assert scheme.unfixed == ()
    assert len(scheme.dimensions) <= 20
    assert_sound(body, scheme)


@pytest.mark.parametrize("name", ["hand_Link.step", "trimesh_base_interface_AP214.STEP", "crkbd_WS2812B.step"])
def test_another_programs_part_is_wholly_fixed(name, shared, tmp_path):
    (tmp_path / "part.step").write_bytes(gzip.decompress((shared / "outside" / f"{name}.gz").read_bytes()))
    body, _ = built('load("part.step")', tmp_path)
    scheme = dimension_scheme(body)
    assert scheme.unfixed == ()
    assert_sound(body, scheme)
