"""Tapped and clearance holes, what they remember, and the fasteners that go in them."""

from math import pi, radians, sqrt, tan

import pytest
from pytest import approx

from tests.plans import build, check_plan, errors, run_plan

BLOCK = 'use "std/fasteners"\nblock = box(x=60, y=40, z=20)\n'
TAPPED = BLOCK + 'part = drill(block, thread="M6", at=(10, 0), depth=12)\n'


def value(text, **request):
    return build(text, **request)["value"]


def frustum(big, small):
    return pi / 3 * (big - small) * (big**2 + big * small + small**2)


@pytest.mark.parametrize(
    ("arguments", "volume"),
    [
        ('thread="M6"', pi * 2.5**2 * 20),
        ('thread="m8 x 1", depth=10', pi * 3.5**2 * 10),
        ('thread="1/4-20 UNC"', pi * 2.54**2 * 20),
        ('thread="#10-32"', pi * ((0.19 - 1 / 32) * 12.7) ** 2 * 20),
        ('thread="1 1/8-7"', pi * ((9 / 8 - 1 / 7) * 12.7) ** 2 * 20),
        ('screw="M12"', pi * 6.75**2 * 20),
        ('screw="M6", head="cap"', pi * (5.5**2 * 6 + 3.3**2 * 14)),
        ('screw="M6", head="countersunk"', frustum(6.72, 3.3) + pi * 3.3**2 * (20 - 3.42)),
        ("d=6, depth=10, tip=118deg", pi * 9 * (10 + 1 / tan(radians(59)))),
        ("d=6, depth=19, tip=90deg", pi * 9 * 19 + frustum(3, 2)),
        ("d=6, depth=40, tip=90deg", pi * 9 * 20),
        ("d=6, depth=10, tip=90deg, cbore_d=8, cbore_depth=2", pi * (32 + 72 + 9)),
    ],
)
def test_what_a_drill_takes(arguments, volume):
    assert 48000 - build(f"{BLOCK}output part = drill(block, {arguments})")["volume"] == approx(volume)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('drill(block, thread="M6x20")', "at most a third"),
        ('drill(block, thread="M6.3")', "no standard coarse pitch"),
        ('drill(block, thread="10-32")', "not a thread"),
        ('drill(block, thread="1/4-0")', "not a thread"),
        ('drill(block, thread="")', "not a thread"),
        ('drill(block, d=5, thread="M6")', "only one of"),
        ('drill(block, screw="1/4-20")', "metric"),
        ('drill(block, screw="M36", head="cap")', "no standard counterbore"),
        ('drill(block, d=5, head="cap")', "needs `screw=`"),
        ('drill(block, screw="M6", head="cap", depth=5)', "leaves nothing"),
        ("drill(block, d=5, thread_depth=4)", "needs `thread=`"),
        ('drill(block, thread="M6", thread_depth=9, depth=8)', "deeper than its hole"),
        ("drill(block, d=5, tip=118deg)", "needs `depth=`"),
        ('drill(block, d=5, fit="h7")', "not a fit"),
        ('count(block, holes(thread="six"))', "not a thread"),
        ('cap_screw("M7", 10)', 'no size "M7"'),
        ('countersunk_screw("M6", 3)', "overall"),
    ],
)
def test_a_mistake_is_found_with_no_kernel(text, words):
    (found,) = [found for found in check_plan(f"{BLOCK}output x = {text}") if found.severity == "error"]
    assert words in found.message


@pytest.mark.parametrize(
    ("changed", "count"),
    [
        ("part |> fillet(edges(along=Z), r=3) |> rotate(40deg, axis=(1, 1, 0)) |> mirror(x=50)", 1),
        ('part |> chamfer(holes(thread="M6") & edges(side=Z), size=0.5)', 1),
        ("box(x=400, y=5, z=-2..1, at=(0, 15)) + repeat(part, 3, by=(70, 0))", 3),
        ("union(around(move(part, x=28), 3))", 3),
        ("part - box(x=70, y=50, z=15..30)", 1),
        ("split(part, by=plane(x=20))[0]", 1),
        ("split(part, by=plane(x=20))[1]", 0),
        ("part |> drill(d=5, at=(-10, 0)) |> drill(d=5, at=(10, 0), toward=Z, depth=4)", 1),
        ("part |> drill(d=5, at=(10, 0))", 1),
        ("part |> drill(d=5.5, at=(10, 0))", 0),
        ("(part + block) |> drill(d=5, at=(10, 0))", 0),
        ("(part |> drill(d=5, at=(10, 0), toward=Z, depth=4)) - box(x=70, y=50, z=6..30)", 0),
        ("scale(part, 2)", 0),
        ('drill(block, thread="M6x1", at=[(0, 0), (9, 0)]) |> drill(thread="M6x0.75", at=(20, 0))', 2),
    ],
)
def test_a_hole_keeps_its_thread_for_as_long_as_it_is_there(changed, count):
    plan = (
        f'{TAPPED}changed = {changed}\noutput n = [count(changed, holes(thread="M6")),'
        'len([h for h in hole_table(changed) if h.thread == "M6" or h.thread == "M6x1"])]'
    )
    assert value(plan) == [count, count]


def test_a_thread_and_a_fit_come_through_build(tmp_path):
    (tmp_path / "lug.pac").write_text(
        'output lug = box(x=30, y=20, z=8) |> drill(thread="M4", at=(9, 0)) |> drill(d=10, fit="H7")'
    )
    rows = value('output t = hole_table(build("lug.pac").lug |> rotate(90deg, axis=X))', directory=str(tmp_path))
    assert [tuple(row.values()) for row in rows] == [
        ([0, 0, 0], [0, 1, 0], 10, 8, True, "", "H7"),
        ([9, 0, 0], [0, 1, 0], 3.3, 8, True, "M4", ""),
    ]


@pytest.mark.parametrize(
    ("arguments", "rows"),
    [
        ("d=5, depth=8, toward=Z, tip=118deg", [([0, 0, 0], [0, 0, -1], 5, 8, False)]),
        ("d=5, depth=8, toward=X, at=(0, 9)", [([-30, 0, 9], [-1, 0, 0], 5, 8, False)]),
        ("d=5, toward=Y, at=(0, 9)", [([0, 20, 9], [0, 1, 0], 5, 40, True)]),
        ('screw="M6", head="countersunk"', [([0, 0, 20], [0, 0, 1], 6.6, 20, True)]),
        ('screw="M6", head="cap"', [([0, 0, 14], [0, 0, 1], 6.6, 14, True), ([0, 0, 20], [0, 0, 1], 11, 6, True)]),
        (
            'screw="M6", head="cap", toward=Z',
            [([0, 0, 0], [0, 0, -1], 11, 6, True), ([0, 0, 20], [0, 0, 1], 6.6, 14, True)],
        ),
    ],
)
def test_a_hole_table_gives_each_mouth(arguments, rows):
    found = value(f"{BLOCK}output t = hole_table(drill(block, {arguments}))")
    assert [tuple(row.values())[:5] for row in found] == rows


@pytest.mark.parametrize(
    ("part", "screw", "volume"),
    [
        ("part", 'cap_screw("M6", 12)', 0),
        ("part", "cylinder(d=6, z=-10..10)", 0),
        ("part", 'cap_screw("M6", 14)', pi * 9 * 2),
        ("part", 'cap_screw("M8", 10)', pi * (16 - 6.25) * 10),
        ("part", 'cap_screw("M6", 10) |> move(x=0.2)', pi * (9 - 6.25) * 10),
        ("part", 'cap_screw("M6", 10) |> move(z=-1)', pi * (25 - 9)),
        ("part + cylinder(d=5, z=8..14, at=(10, 0))", 'cap_screw("M6", 10)', pi * 6.25 * 4),
        ("drill(part, d=5.5, at=(10, 0))", 'cap_screw("M6", 10)', pi * (9 - 2.75**2) * 10),
        ("drill(block, d=5, at=(10, 0))", 'cap_screw("M6", 10)', pi * (9 - 6.25) * 10),
        ('drill(block, thread="M6", at=(10, 0))', 'cap_screw("M6", 30)', 0),
        (
            'drill(block, thread="M6", at=(10, 0), csink_d=7) |> drill(d=9, toward=Y, at=(10, 9))',
            'cap_screw("M6", 30)',
            0,
        ),
        ('drill(block, thread="M6", at=(10, 0), thread_depth=7)', 'cap_screw("M6", 10)', pi * (9 - 6.25) * 3),
        ('drill(block, thread="M6x0.75", at=(10, 0))', 'cap_screw("M6", 10)', pi * (9 - 2.625**2) * 10),
        ('drill(block, screw="M6", head="countersunk", at=(10, 0))', 'countersunk_screw("M6", 30)', 0),
    ],
)
def test_only_a_screw_in_its_own_thread_is_no_overlap(part, screw, volume):
    plan = f"""{TAPPED}
    pair = [{part}, {screw} |> move(x=10, z=20)]
    turned = rotate(reverse(pair), 30deg, axis=(1, 2, 3))
    output v = [overlap(pair[0], pair[1]), overlap(turned)]"""
    assert value(plan) == approx([volume] * 2, rel=0.02)


def test_a_plain_hole_is_told_from_a_tapped_one_of_the_same_shape():
    plan = f"""{BLOCK}
    screw = cap_screw("M6", 10) |> move(z=20)
    tapped = assembly("tapped", [drill(block, thread="M6"), screw])
    output all = concat(tapped, move(assembly("plain", [drill(block, d=5), screw]), x=100))
    expect overlap(all) ~= 0"""
    assert "`plain/Cap screw M6x10`" in errors(run_plan(plan))[0]["hint"]


def hexagon(flats):
    return sqrt(3) / 2 * flats**2


@pytest.mark.parametrize(
    ("part", "name", "low", "high", "volume"),
    [
        ('cap_screw("M8", 25mm)', "Cap screw M8x25", -25, 8, pi * (16 * 25 + 6.5**2 * 8) - hexagon(6) * 4),
        (
            'countersunk_screw("M5", 12mm)',
            "Countersunk screw M5x12",
            -12,
            0,
            frustum(5.6, 2.5) + pi * 6.25 * 8.9 - hexagon(3) * 1.9,
        ),
        ('nut("M10")', "Nut M10", 0, 8.4, (hexagon(16) - pi * 25) * 8.4),
        ('washer("M6")', "Washer M6", 0, 1.6, pi * (36 - 3.2**2) * 1.6),
        ('bearing("608")', "Bearing 608", 0, 7, pi * (121 - 16) * 7),
        ('bearing("6204-2RS")', "Bearing 6204-2RS", 0, 14, pi * (23.5**2 - 100) * 14),
    ],
)
def test_a_standard_part_in_a_plan_of_inches_that_may_read_only_its_folder(part, name, low, high, volume, tmp_path):
    plan = f'units in\nuse "std/fasteners"\nuse "std/bearings"\noutput p = {part}\noutput name = attribute(p, "name")'
    found, named = run_plan(plan, directory=str(tmp_path), root=str(tmp_path))["outputs"]
    density = 5.3e-3 if part.startswith("bearing") else 7.85e-3
    assert (found["min"][2], found["max"][2], found["mass"]) == approx((low, high, volume * density))
    assert named["value"] == name


def test_every_size_of_screw_sinks_flush_in_its_seat():
    plan = """
    use "std/fasteners"
    fn seated(screw: Solid, thread: Text, head: Text) -> Bool {
      plate = cylinder(d=60, z=-40) |> drill(screw=thread, head=head)
      placed = orient(screw, to=plane(at=hole_table(plate)[0].at, normal=Z))
      return bounds(placed).max.z ~= 0 and size(placed).x <= size(find(plate, edges(z=0, d=0..50))).x + 0.001
    }
    sizes = ["M2", "M2.5", "M3", "M4", "M5"] + ["M" + str(d) for d in range(6, 26, 2)]
    expect all([seated(cap_screw(size, 30), size, "cap") for size in sizes])
    expect all([seated(countersunk_screw(size, 30), size, "countersunk") for size in sizes])
    output masses = [mass([nut(size), washer(size)]) for size in sizes]
    """
    masses = value(plan)
    assert masses == sorted(masses)


@pytest.mark.parametrize("pair", ["[part, screw]", "[screw, part]"])
def test_a_screw_that_is_too_long_is_told_where_its_thread_ends(pair):
    plan = f"""{BLOCK}part = drill(block, thread="M6", at=(10, 0), depth=15, thread_depth=9)
    screw = cap_screw("M6", 12) |> move(x=10, z=20)
    output part
    expect overlap({pair}) ~= 0"""
    (found,) = errors(run_plan(plan))
    assert "`screw` goes 12mm into `part`, whose thread ends 9mm in, at (10, 0, 11): use a shorter" in found["hint"]
