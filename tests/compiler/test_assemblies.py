"""Assemblies, frames and clashes. Written trees are read back by OpenCASCADE, trimesh and openNURBS."""

from math import pi

import numpy as np
import pytest
import rhino3dm
import trimesh

from pacdsl.runtimes import cache
from pacdsl.runtimes.cadquery.body import OcctBody
from tests.plans import check_plan, codes, errors, run_plan
from tests.step_files import leaves_in

CART = """
wheel = cylinder(d=30, y=-4..4) |> drill(d=6, toward=Y) |> style(color="red")
shaft = cylinder(d=6, y=-44..44)
axle = assembly("axle", [shaft, move(wheel, y=-40), move(wheel, y=40)])
deck = box(x=-20..120, y=-30..30, z=3..8) |> style(name="Deck")
cart = assembly("cart", concat([deck], repeat(axle, 2, by=(100, 0))))
"""
CENTRES = [(50, 0, 5.5), *((x, y, 0) for x in (0, 100) for y in (0, -40, 40))]
PATHS = ["cart/Deck", *["cart/axle/shaft", "cart/axle/wheel", "cart/axle/wheel"] * 2]
# A quarter turn about Z, and then 7 up.
TURNED = CART + "output x = cart |> rotate(90deg) |> move(z=7)"
TURNED_CENTRES = [(-y, x, z + 7) for x, y, z in CENTRES]
BRACKET = 'bracket = style(box(x=5..25, y=0..10, z=2) + box(x=5..7, y=0..4, z=9), name="bracket")\n'


@pytest.fixture
def written(tmp_path):
    def written(plan, extension=".step", **request):
        report = run_plan(plan, files=[str(path := tmp_path / f"model{extension}")], **request)
        assert report["diagnostics"] == []
        return path

    return written


def holds(plan):
    assert run_plan(plan + "\noutput one = 1")["diagnostics"] == []


def same_points(found, expected):
    return np.allclose(*(sorted(map(tuple, np.round(points, 2) + 0.0)) for points in (found, expected)), atol=0.011)


def test_step_holds_the_tree_with_each_product_once(written):
    leaves = leaves_in(path := written(TURNED))
    assert [leaf.path for leaf in leaves] == PATHS
    assert np.allclose([leaf.shape.Center().toTuple() for leaf in leaves], TURNED_CENTRES)
    assert [leaf.color for leaf in leaves[:3]] == [None, None, (1, 0, 0)]
    assert [path.read_text().count(record) for record in ("=PRODUCT(", "MANIFOLD_SOLID_BREP")] == [5, 3]


@pytest.mark.parametrize(
    ("extension", "to_mm"), [(".3mf", np.eye(3)), (".glb", [[1e3, 0, 0], [0, 0, 1e3], [0, -1e3, 0]])]
)
def test_mesh_formats_hold_the_tree(written, extension, to_mm):
    scene = trimesh.load(written(TURNED, extension))
    assert same_points([mesh.bounds.mean(axis=0) @ to_mm for mesh in scene.dump()], TURNED_CENTRES)
    assert len(scene.geometry) == 3
    if extension == ".glb":
        assert sorted(len(children) for children in scene.graph.transforms.children.values()) == [1, 3, 3, 3]


def test_3dm_holds_blocks(written):
    model = rhino3dm.File3dm.Read(str(written("units cm\n" + TURNED, ".3dm")))
    assert sorted(block.Name for block in model.InstanceDefinitions) == ["Deck", "axle", "cart", "shaft", "wheel"]

    def breps(geometry):
        if isinstance(geometry, rhino3dm.Brep):
            return [geometry.Duplicate()]
        members = model.InstanceDefinitions.FindId(geometry.ParentIdefId).GetObjectIds()
        found = [brep for member in members for brep in breps(model.Objects.FindId(member).Geometry)]
        assert all(brep.Transform(geometry.Xform) for brep in found)
        return found

    (top,) = (entry for entry in model.Objects if not entry.Attributes.IsInstanceDefinitionObject)
    centres = [brep.GetTightBoundingBox().Center for brep in breps(top.Geometry)]
    assert same_points([(centre.X, centre.Y, centre.Z) for centre in centres], TURNED_CENTRES)
    assert sum(isinstance(entry.Geometry, rhino3dm.Brep) for entry in model.Objects) == 3


def test_a_part_that_moves_alone_stays_in_its_group(written):
    plan = CART + "output x = [move(part, z=10 * i) for i, part in enumerate(cart)]"
    leaves = leaves_in(path := written(plan))
    assert [leaf.path for leaf in leaves] == PATHS
    assert [leaf.shape.Center().z for leaf in leaves[1:]] == pytest.approx([10, 20, 30, 40, 50, 60])
    assert path.read_text().count("=PRODUCT(") == 5


def test_groups_of_one_name_that_differ_are_different_products(written):
    plan = """
    pin = cylinder(d=2, z=5)
    fn pair(x: Length, apart: Length) -> [Solid] {
      return assembly("pair", [move(pin, x=x), move(pin, x=x + apart)])
    }
    output x = assembly("all", concat(pair(0, 5), pair(20, 5), pair(40, 8)))
    """
    leaves = leaves_in(written(plan))
    assert [leaf.path for leaf in leaves] == ["all/pair/pin"] * 4 + ["all/pair (2)/pin"] * 2
    assert [leaf.shape.Center().x for leaf in leaves] == pytest.approx([0, 5, 20, 25, 40, 48])


def test_left_and_right_are_two_products_each_stored_once(written):
    plan = (
        BRACKET + 'side = assembly("side", repeat(bracket, 2, by=(0, 20)))\noutput x = concat(side, mirror(side, x=-1))'
    )
    leaves = leaves_in(path := written(plan))
    assert [leaf.path.partition("/")[2] for leaf in leaves] == ["side/bracket"] * 2 + ["side (2)/bracket (2)"] * 2
    left, right = (np.array(leaves[at].shape.Center().toTuple()) for at in (1, 3))
    assert np.allclose(right, left * (-1, 1, 1) - (2, 0, 0))
    assert all(leaf.shape.isValid() and leaf.shape.Volume() > 0 for leaf in leaves)
    assert path.read_text().count("MANIFOLD_SOLID_BREP") == 2


def test_copies_from_the_disk_cache_are_still_stored_once(written, tmp_path):
    for _ in range(2):
        assert written(TURNED, cache=str(tmp_path / "cache")).read_text().count("MANIFOLD_SOLID_BREP") == 3
        cache.flush()
        cache._open.clear()


def test_plus_on_an_assembly_is_an_error_that_check_finds():
    assert [found.code for found in check_plan(CART + "output x = deck + move(cart, z=1)")] == ["bad-assembly"]
    assert not errors(run_plan(CART + "output x = cart[0] + box(x=5, y=5, z=4..20)\noutput y = union(axle)"))


PLATE = """
plate = box(x=0..40, y=0..20, z=10) |> drill(d=6, at=(10, 5)) |> drill(d=4, toward=-X, from=(40, 15, 5), depth=8)
"""


@pytest.mark.parametrize(
    ("query", "at", "normal", "u"),
    [
        ("faces(side=-Z)", f"(20 + {90 * pi / (800 - 9 * pi)}, 10 + {45 * pi / (800 - 9 * pi)}, 0)", "-Z", "-X"),
        ("faces(side=-X)", "(0, 10, 5)", "-X", "-Y"),
        ('edges(side=-Z, kind="circle")', "(10, 5, 0)", "-Z", "-X"),
        ('edges(x=32, kind="circle")', "(32, 15, 5)", "X", "Y"),
        ("holes(d=6)", "(10, 5, 5)", "Z", "X"),
        ("holes(d=4)", "(36, 15, 5)", "X", "Y"),
    ],
)
def test_frames(query, at, normal, u):
    holds(PLATE + f"f = frame(plate, {query})\nexpect f.at ~= {at} and f.normal ~= {normal} and f.u ~= {u}")


def test_frames_of_moved_and_flat_shapes():
    holds("""
    rod = frame(cylinder(d=4, z=10) |> rotate(90deg, axis=X), faces(kind="cylinder"))
    expect rod.at ~= (0, -5, 0) and rod.normal ~= Y
    bore = frame(rect(u=20, v=20) - circle(d=4, at=(3, 2)), holes())
    expect bore.at ~= (3, 2, 0) and bore.normal ~= Z
    """)


@pytest.mark.parametrize(
    ("query", "code"), [("holes()", "wrong-count"), ("holes(d=9)", "no-match"), ("edges(x=0, y=0)", "no-frame")]
)
def test_a_frame_needs_one_match_that_has_one(query, code):
    assert codes(run_plan(PLATE + f"output f = frame(plate, {query})")) == [code]


def test_orient_and_mate():
    holds("""
    wall = plane(at=(10, 0, 0), normal=X)
    expect orient((1, 2, 3), to=wall) ~= (13, 1, 2) and orient((1, 2), to=wall) ~= (10, 1, 2)
    expect orient((13, 1, 2), from=wall, to=plane(z=0)) ~= (1, 2, 3)
    expect mate((1, 2, 3), from=plane(z=0), to=wall, gap=5) ~= (12, -1, 2)
    expect mate((1, 2, 3), from=plane(z=0), to=wall, turn=90deg) ~= (7, -2, -1)
    dot = circle(d=2, at=(3, 0))
    expect centroid(orient(dot, to=plane(at=(1, 1, 5), normal=Z, u=Y))) ~= (1, 4)
    expect centroid(mate(dot, from=plane(z=0), to=plane(z=2))) ~= (-3, 0)
    """)
    assert codes(run_plan("output x = orient(circle(d=2), to=plane(x=0))")) == ["not-flat"]


def test_a_clash_names_both_paths_and_the_position():
    plan = (
        CART
        + """
    stone = box(x=95..105, y=38..42, z=-20..-16) |> style(name="stone")
    output all = assembly("all", concat(cart, [stone]))
    expect all([overlap(assembly("scene", concat(cart, [move(stone, z=h)]))) ~= 0 for h in [0mm, 2mm]])
    """.replace("output all", "output whole")
    )
    (error,) = errors(run_plan(plan))
    assert "`scene/cart/axle[1]/wheel[1]` and `scene/stone` overlap most" in error["hint"]
    assert "`h` = 2mm" in error["message"]


def test_ignore():
    pins = (
        "block = box(x=30, y=10, z=10)\npins = repeat(cylinder(d=2, z=5), 2, by=(5, 0))\nkit = concat([block], pins)\n"
    )
    holds(pins + "expect overlap(kit, ignore=pins) == 0 and overlap(kit, ignore=block) == 0")
    holds(pins + "expect overlap(kit, ignore=pins[0]) ~= 5 * pi and overlap(move(kit, z=3), ignore=[block]) == 0")
    assert codes(run_plan(pins + "output v = overlap(kit, ignore=sphere(d=1))")) == ["not-ignored"]


@pytest.fixture
def booleans(monkeypatch):
    """The calls that `overlap` makes of the kernel."""
    calls, common = [], OcctBody.common
    monkeypatch.setattr(OcctBody, "common", lambda *given: calls.append(given) or common(*given))
    return calls


def test_pairs_that_are_placed_alike_are_worked_out_once(booleans):
    ring = "ring = around(move(axle, x=200), 12)\noutput cart\n"
    holds(CART + ring + "expect all([overlap(rotate(ring, a, axis=X)) == 0 for a in [0deg, 33deg]])")
    assert len(booleans) == 2


def test_parts_that_meet_only_in_flat_faces_need_no_boolean(booleans):
    holds("""
    a = extrude(circle(d=40) - rect(u=-2..2, v=0..30), x=-2..2)
    b = extrude(circle(d=40) - rect(u=-2..2, v=-30..-1), y=-2..2)
    expect overlap([a, b] |> rotate(20deg, axis=(1, 2, 3))) ~= 16
    """)
    assert not booleans


@pytest.mark.parametrize("angle", [0, 3.7, 7.5])
def test_a_bulge_between_facets_is_not_missed(angle):
    depth = 0.004
    cap = 10**2 * np.arccos(1 - depth / 10) - (10 - depth) * np.sqrt(20 * depth - depth**2)
    plan = f"output v = overlap(cylinder(d=20, z=5) |> rotate({angle + 90}deg), box(x={10 - depth}..30, y=40, z=-9..9))"
    assert run_plan(plan)["outputs"][0]["value"] == pytest.approx(5 * cap, rel=1e-3)
