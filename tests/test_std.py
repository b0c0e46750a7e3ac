"""The shipped libraries, against closed forms."""

from math import acos, cos, degrees, pi, radians, sin, sqrt, tan

import pytest

from tests.plans import check_plan, run_plan

LIBRARIES = 'use "std/gears"\nuse "std/threads"\n'


def values(steps, *expressions):
    outputs = "".join(f"\noutput value{number} = {expression}" for number, expression in enumerate(expressions))
    report = run_plan(LIBRARIES + steps + outputs)
    assert report["diagnostics"] == []
    return [output["value"] for output in report["outputs"]]


def involute(angle):
    return tan(angle) - angle


def point(radius, angle):
    return f"polar({radius:.9f}, {degrees(angle):.9f}deg)"


def thread_section(d, pitch):
    """The mean over one pitch of a disc whose radius follows the basic profile."""
    crest = d / 2
    root = crest - 5 * sqrt(3) / 16 * pitch
    return pi * (crest**2 / 8 + root**2 / 4 + 5 / 8 * (crest**2 + crest * root + root**2) / 3)


@pytest.mark.parametrize(
    ("module", "teeth", "pressure", "backlash"),
    [(2, 20, 20, 0), (1, 8, 20, 0.1), (5, 41, 14.5, 0.3), (0.5, 17, 25, 0), (3, 24, 30, 0)],
)
def test_a_tooths_flanks_are_involutes(module, teeth, pressure, backlash):
    pitch_r, alpha = module * teeth / 2, radians(pressure)

    def half_tooth(r):
        at_pitch = (pi * module - backlash) / 4 / pitch_r
        return at_pitch + involute(alpha) - involute(acos(pitch_r * cos(alpha) / r))

    radii = [pitch_r + share * module for share in (-0.1, 0, 0.33, 0.71, 1)]
    on_outline = [point(r, side * half_tooth(r) + 6 * pi / teeth) for r in radii for side in (-1, 1)]
    on_outline += [point(pitch_r + module, 0), point(pitch_r - 1.25 * module, pi / teeth)]
    steps = f"rim = outline(gear_outline({module}, {teeth}, {pressure}deg, {backlash}))"
    assert max(values(steps, *(f"distance(rim, {point})" for point in on_outline))) < module / 2000


def test_few_teeth_are_undercut_by_just_what_the_rack_sweeps():
    teeth, alpha = 8, radians(20)
    pitch_r, round_r = teeth / 2, 0.25 / (1 - sin(alpha))
    u, v = pitch_r - 1.25 + round_r, pi / 4 - (1.25 - round_r) * tan(alpha) - round_r / cos(alpha)
    centres = [
        f"rotate(({u}, {v + pitch_r * roll}), {degrees(pi / teeth - roll)}deg)" for roll in (0, 0.1, 0.2, 0.3, 0.4)
    ]
    gaps = values(f"gear = gear_outline(1, {teeth})", *(f"distance(gear, {centre})" for centre in centres))
    assert gaps == pytest.approx([round_r] * 5, abs=0.002)


@pytest.mark.parametrize(("teeth", "mate", "turn", "toward"), [(6, 25, 17, 0), (12, 12, 0, 0), (19, 14, -50, 115)])
def test_gears_mesh_with_half_the_backlash_on_each_side(teeth, mate, turn, toward):
    steps = f"""
one = rotate(gear_outline(2, {teeth}, backlash=0.2), {turn}deg)
other = gear_outline(2, {mate}, backlash=0.2)
  |> rotate(mesh_turn({teeth}, {mate}, {turn}deg, {toward}deg))
  |> move(by=polar(center_distance(2, {teeth}, {mate}), {toward}deg))"""
    assert values(steps, "distance(one, other)") == pytest.approx([0.1 * cos(radians(20))], abs=0.002)


def test_a_spur_gear_is_its_outline_less_the_bore():
    solid, outline = values("", "volume(spur_gear(2, 12, 7, bore=6))", "area(gear_outline(2, 12))")
    assert solid == pytest.approx(7 * (outline - 9 * pi))


@pytest.mark.parametrize(
    ("call", "d", "pitch", "length"),
    [
        ("threaded_rod(3, z=0..2)", 3, 0.5, 2),
        ("threaded_rod(24, z=-4.1..3.3, clearance=0.4)", 23.6, 3, 7.4),
        ("threaded_rod(7, z=1..31, pitch=0.75)", 7, 0.75, 30),
    ],
)
def test_a_rod_has_the_basic_profile(call, d, pitch, length):
    assert values("", f"volume({call})") == pytest.approx([thread_section(d, pitch) * length], rel=1e-4)


def test_a_thread_is_right_handed_with_a_crest_on_x():
    points = ["(2.95, 0, 1)", "(0, 2.95, 1.25)", "(2.95, 0, 1.5)", "(0, 2.95, 0.75)"]
    found = values("rod = threaded_rod(6, z=0.3..2)", *(f"contains(rod, {point})" for point in points))
    assert found == [True, True, False, False]


@pytest.mark.parametrize(("span", "depth"), [("-1..5", 4), ("1..4", 3)], ids=["through", "blind"])
def test_a_tap_cuts_a_hole_that_a_rod_fits(span, depth):
    steps = f"block = box(x=12, y=12, z=4) - tap(6, z={span}, clearance=0.2)"
    volume, clash = values(steps, "volume(block)", "overlap(block, threaded_rod(6, z=1.5..4.5))")
    assert 576 - volume == pytest.approx(thread_section(6.2, 1) * depth, rel=1e-3)
    assert clash == 0


@pytest.mark.parametrize(("d", "pitch", "flats", "height"), [(3, 0.5, 5.5, 2.4), (20, 2.5, 30, 18)])
def test_a_nut_has_the_standard_size_and_thread(d, pitch, flats, height):
    steps = f"nut = hex_nut({d}, z=0.7, clearance=0.1)"
    found = values(steps, "size(nut).y", "size(nut).z", f"area(section(nut, z={0.7 + height / 2}))")
    assert found == pytest.approx([flats, height, sqrt(3) / 2 * flats**2 - thread_section(d + 0.1, pitch)], rel=1e-4)


def test_a_bolt_has_the_standard_size_and_thread():
    steps = "bolt = hex_bolt(10, 6, pitch=1, clearance=0.1)"
    found = values(steps, "size(bolt).y", "bounds(bolt).min.z", "bounds(bolt).max.z", "area(section(bolt, z=-3.2))")
    assert found == pytest.approx([16, -6, 6.4, thread_section(9.9, 1)], rel=1e-4)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("spur_gear(2, 5, 4)", "at least 6 teeth"),
        ("spur_gear(2, 6, 4, pressure_angle=30deg, backlash=0.5)", "come to a point"),
        ("spur_gear(2, 20, 4, pressure_angle=40deg)", "pressure angle"),
        ("spur_gear(2, 20, 4, bore=35)", "root diameter"),
        ("spur_gear(2, 20, 4, backlash=-0.1)", "backlash"),
        ("spur_gear(0, 20, 4)", "module"),
        ("threaded_rod(9, z=0..10)", "needs `pitch=`"),
        ("hex_nut(9, pitch=1)", "standard sizes"),
        ("tap(3, z=0..10, pitch=2)", "a third"),
        ("hex_nut(8, clearance=-0.1)", "clearance"),
        ("hex_bolt(8, 2)", "three pitches"),
    ],
)
def test_what_cant_be_made_is_refused_before_building(call, words):
    (found,) = check_plan(f"{LIBRARIES}output part = {call}")
    assert found.severity == "error"
    assert words in found.message
