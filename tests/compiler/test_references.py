import gzip
import subprocess
import sys

import pytest
import rhino3dm as r3

from tests.plans import run_plan
from tests.rhino_files import File, P, block, outline, triangle_mesh

GUID = "8f2c0c1e-5b7a-4d3e-9a61-2c4f7e0b9d15"
T = r3.Transform


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("references")
    site = File("Centimeters").add(block(0, 4, 0, 3, 0, 1), "Slab", "Site", GUID)
    site.add(outline((0, 0), (4, 0), (0, 3)), "Lot", "Site").add(r3.Point(P(1, 2, 3)), "Mark", "Site")
    site.add(r3.Extrusion.Create(outline((0, 0), (0, 2), (2, 2), (2, 0)), 1, True), "Pad", "Old::Trees")
    site.add(r3.Sphere(P(0, 0, 0), 1).ToNurbsSurface(), "Ball", "New::Trees").add(triangle_mesh(), "Scan", "Survey")
    site.add(r3.Extrusion.Create(r3.LineCurve(P(0, 0, 0), P(2, 0, 0)).ToNurbsCurve(), 1, False), "Fence", "Site")
    for x in (5, 2):
        site.add(r3.Cylinder(r3.Circle(P(x, 0, 0), 0.5), 3).ToBrep(True, True), "Post", "Frame::Columns")
    site.add(r3.TextDot("A1", P(0, 0, 0)), layer="Frame::Columns")
    peg = site.definition(r3.Cylinder(r3.Circle(1), 1).ToBrep(True, True), r3.LineCurve(P(0, 0, 0), P(0, 0, 9)))
    pair = site.definition(peg(T.Translation(5, 0, 0)), peg(T.Translation(5, 0, 0.5)))
    mirror = T.Mirror(P(0, 0, 0), r3.Vector3d(1, 0, 0))
    site.add(pair(T.Multiply(mirror, T.Scale(P(0, 0, 0), 2))), "Nested", "Blocks")
    site.add(peg(T.Scale(r3.Plane.WorldXY(), 2, 1, 3)), "Stretched", "Blocks")
    site.add(site.definition(block(0, 1, 0, 1, 0, 1), triangle_mesh())(T.Identity()), "Mixed", "Blocks")
    site.add(site.definition(r3.Point(P(1, 0, 0)))(T.Translation(0, 2, 0)), "Pin", "Blocks")
    site.save(folder / "site.3dm")
    cloud, survey = r3.PointCloud([P(0, 0, 0), P(4, 0, 3), P(4, 1, 3)]), File("Meters")
    survey.add(cloud, "Scan", "Survey").add(r3.Point(P(0, 1, 0)), "Peg", "Survey")
    survey.add(survey.definition(cloud)(T.Translation(0, 0, 10)), "Raised", "Blocks").save(folder / "survey.3dm")
    File("CustomUnits").add(block(0, 1, 0, 1, 0, 1), "Slab").save(folder / "custom.3dm")
    File().add(block(0, 1, 0, 1, 0, 1), "A").add(block(0, 2, 0, 1, 0, 1), "B").save(folder / "solids.3dm")
    (folder / "text.3dm").write_text("not a model")
    (folder / "cut.3dm").write_bytes((folder / "site.3dm").read_bytes()[:9000])
    return folder


def run(folder, text):
    return run_plan(text, directory=str(folder))


def holds(folder, text):
    report = run(folder, text)
    assert report["ok"], report["diagnostics"]
    assert len(report["expectations"]) == text.count("expect ") > 0


@pytest.mark.parametrize("which", [f'"{GUID}"', f'"{{{GUID.upper()}}}"', 'name="Slab"', 'name="slab", kind="solid"'])
def test_an_object_comes_in_with_its_units_converted(folder, which):
    holds(folder, f'output slab = ref("site.3dm", {which})\nexpect bounds(slab).max ~= (40, 30, 10)')


def test_each_kind_has_its_own_type(folder):
    holds(
        folder,
        """
        lot: Curve = ref("site.3dm", name="Lot")
        mark: Point = ref("site.3dm", name="Mark")
        fence: Surface = ref("site.3dm", name="Fence")
        output ball = ref("site.3dm", name="Ball")
        expect area(sketch(lot)) ~= 600
        expect mark ~= (10, 20, 30)
        expect area(fence) ~= 200
        expect volume(ball) ~= 4000 * pi / 3
        expect volume(ref("site.3dm", name="Pad")) ~= 4000
        """,
    )


def test_queries_drills_and_fillets_work_on_them(folder):
    holds(
        folder,
        """
        post = refs("site.3dm", layer="Columns")[1]
        output part = ref("site.3dm", name="Slab") |> fillet(edges(along=Z), r=5) |> drill(d=6, at=(20, 15))
        output turned = chamfer(post, edges(kind="circle", d=10, side=Z), size=1)
        expect volume(part) ~= 12000 - 250 * (4 - pi) - 90 * pi
        expect count(part, holes(d=6, through=true)) == 1
        expect volume(turned) ~= 750 * pi - pi * 14 / 3
        expect centroid(post) ~= (20, 0, 15)
        """,
    )


def test_block_instances_are_placed_and_their_solids_united(folder):
    holds(
        folder,
        """
        output nested = ref("site.3dm", name="Nested")
        output stretched = ref("site.3dm", name="Stretched")
        expect volume(nested) ~= 400 * pi * 30
        expect centroid(nested) ~= (-100, 0, 15)
        expect size(stretched) ~= (40, 20, 30)
        expect volume(stretched) ~= 200 * pi * 30
        expect count(stretched, faces(kind="plane")) == 2
        expect ref("site.3dm", name="Pin") ~= (10, 20, 0)
        """,
    )


def test_a_layer_gives_its_geometry(folder):
    holds(
        folder,
        """
        output posts = refs("site.3dm", layer="frame::columns")
        expect len(posts) == 2
        expect length(refs("site.3dm", layer="Site", kind="curve")) ~= 120
        """,
    )


def test_a_point_cloud_is_a_list_of_points(folder):
    holds(
        folder,
        """
        output ground = terrain(refs("survey.3dm", layer="Survey"))
        expect area(ground) ~= 5m2
        expect ref("survey.3dm", name="Scan") ~= [(0, 0, 0), (4m, 0, 3m), (4m, 1m, 3m)]
        expect [ref("survey.3dm", name=name, kind="points")[1].z for name in ["Scan", "Raised"]] ~= [3m, 13m]
        """,
    )


def test_a_name_may_be_worked_out_when_the_type_is_clear(folder):
    holds(
        folder,
        """
        output parts = [ref("solids.3dm", name=wanted) for wanted in ["A", "B"]]
        lots = [ref("site.3dm", name=wanted, kind="curve") for wanted in ["Lot"]]
        expect volume(parts[1]) ~= 2
        expect length(lots) ~= 120
        """,
    )


@pytest.mark.parametrize(
    ("call", "code", "words"),
    [
        ('ref("none.3dm", name="Lot")', "unreadable", "there is no file `none.3dm`"),
        ('ref("text.3dm", name="Lot")', "rhino-file", "isn't a Rhino file"),
        ('ref("cut.3dm", name="Lot")', "rhino-file", "damaged"),
        ('ref("custom.3dm", name="Slab")', "rhino-file", "custom unit"),
        (f'ref("site.3dm", "{GUID[1:]}")', "bad-guid", f'the nearest is the Brep "Slab" {GUID} on layer `Site`'),
        ('ref("site.3dm", "Lot")', "bad-guid", 'write name="Lot"'),
        (f'ref("site.3dm", "{GUID[:-1]}6")', "unknown-object", f'the nearest is the Brep "Slab" {GUID}'),
        ('ref("site.3dm", name="Lott")', "unknown-object", 'did you mean "Lot"?'),
        ('ref("site.3dm", name="")', "unknown-object", 'the curve "Lot"'),
        ('ref("site.3dm", name="Post")', "ambiguous-object", "2 objects"),
        ('ref("site.3dm", name="Scan", kind="solid")', "object-kind", 'the mesh "Scan"'),
        ('ref("survey.3dm", name="Scan", kind="point")', "object-kind", "is a list of points, not a point"),
        ('ref("site.3dm", name="Mixed")', "rhino-unsupported", "block instance of both Breps and meshes"),
        ('ref("site.3dm", name="Lot", kind="solid")', "object-kind", "is a curve, not a solid"),
        ('[ref("site.3dm", name=wanted) for wanted in ["Lot"]]', "object-kind", 'add kind="solid"'),
        ('refs("site.3dm", layer="Sight")', "unknown-object", "`Frame::Columns`"),
        ('refs("site.3dm", layer="Trees")', "ambiguous-object", "`Old::Trees` or `New::Trees`"),
        ('refs("site.3dm", layer="Site")', "object-kind", "1 × solid, 1 × curve"),
        ('refs("site.3dm", layer="Survey", kind="solid")', "object-kind", "1 × mesh"),
    ],
)
def test_a_reference_that_finds_nothing_usable_says_what_is_there(folder, call, code, words):
    (found,) = run(folder, f"output it = {call}")["diagnostics"]
    assert (found["code"], found["line"]) == (code, 1)
    assert words in f"{found['message']} {found['hint']}"


def test_an_object_of_the_wrong_type_is_a_type_error(folder):
    (found,) = run(folder, 'output it = drill(ref("site.3dm", name="Lot"), d=2)')["diagnostics"]
    assert "Curve" in found["message"] and "Solid" in found["message"]


def test_a_file_that_changes_is_read_again(tmp_path):
    for height in (1, 2):
        File().add(block(0, 1, 0, 1, 0, height), guid=GUID).save(tmp_path / "a.3dm")
        holds(tmp_path, f'output it = ref("a.3dm", "{GUID}")\nexpect volume(it) ~= {height}')


def test_checking_needs_no_kernel(folder):
    code = """if True:
        import sys
        from pacdsl.compiler.checking import check
        from pacdsl.runtimes.host import LocalHost
        host = LocalHost()
        found = check(host.plan("plan.pac", 'output it = ref("site.3dm", name="Nested")'), host).diagnostics
        print(found, {"OCP", "numpy", "rhino3dm"} & set(sys.modules))
    """
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True, timeout=60)
    assert done.stdout.strip() == "[] {'rhino3dm'}", done.stderr


def test_files_saved_by_rhino(shared, tmp_path):
    for name in ("boxes_in_in", "blocks"):
        packed = shared / "rhino" / "files" / f"{name}.3dm.gz"
        (tmp_path / f"{name}.3dm").write_bytes(gzip.decompress(packed.read_bytes()))
    holds(tmp_path, 'output it = ref("boxes_in_in.3dm", name="inch box ONE")\nexpect size(it) ~= (1in, 1in, 1in)')
    holds(tmp_path, 'all = refs("blocks.3dm", layer="Default")\noutput parts = pieces(all[0])\nexpect len(all) == 2')
