"""A site in national grid coordinates gives what the same site gives at the origin."""

import pytest
import rhino3dm as r3

from tests.plans import build, codes, errors, run_plan
from tests.read_back import read_solid

EAST, NORTH = 712345.678, 9987654.321
SITE = """units m
e = {east}
n = {north}
o = (e, n, 0)
lot = sketch(ref("site.3dm", name="Lot"))
old = ref("site.3dm", name="Old")
tower = extrude(offset(lot, by=-2), z=0..20)
roof = loft([spline([(e + x, n, 0), (e + x, n + 4, 2 + x / 9), (e + x, n + 10, 0)]) for x in [0m, 10m, 20m]])
"""
MEASURES = [
    "volume(tower + old)",
    "volume(old & tower)",
    "volume(fillet(tower, edges(along=Z), r=1))",
    "volume(shell(tower, wall=0.3, open=faces(side=Z)))",
    "volume(drill(tower, d=3, at=(e + 20.1, n + 15)))",
    "volume(tower - sphere(r=5, at=(e + 20, n + 15, 19)))",
    "volume(split(tower, by=plane(x=e + 20))[0])",
    "area(section(tower, y=n + 11))",
    "volume(mirror(tower, x=e + 30) + tower)",
    "volume(rotate(tower, 30deg, at=o) & tower)",
    "volume(scale(tower, 2, at=o))",
    "distance(tower, move(old, x=100))",
    "overlap(tower, old)",
    "volume(extrude(fillet(lot, r=3), z=4, taper=5deg))",
    "volume(loft([place(lot, z=0), place(circle(r=8, at=(e + 20, n + 15)), z=20)]))",
    "volume(pipe(spline([o, (e + 5, n + 3, 2), (e + 12, n, 5)]), d=1))",
    "volume(extrude(polygon([(e, n), (e + 9, n + 1), (e + 3, n + 7)]), z=3) + box(x=e..e + 4, y=n..n + 4, z=3..5))",
    "volume(thicken(roof, by=0.2))",
    "volume(move(tower, x=-e, y=-n) - sphere(r=9, at=(20, 15, 20)))",
]


def site(folder, east, north):
    def ring(*corners):
        return r3.PolylineCurve([r3.Point3d(east + x, north + y, 0) for x, y in (*corners, corners[0])])

    model = r3.File3dm()
    model.Settings.ModelUnitSystem = r3.UnitSystem.Meters
    old = r3.Extrusion.Create(ring((-5, -5), (15.3, -3.1), (14.1, 12.7), (-6.2, 10.8)), 6, True)
    for name, geometry in ("Lot", ring((0, 0), (50.123, 3.7), (47.3, 33.1), (-2.2, 29.9))), ("Old", old):
        attributes = r3.ObjectAttributes()
        attributes.Name = name
        model.Objects.Add(geometry, attributes)
    model.Write(str(folder / "site.3dm"), 7)
    return SITE.format(east=east, north=north)


def test_every_operation_gives_what_it_does_at_the_origin(tmp_path):
    def measured(east, north):
        outputs = "".join(f"output v{index} = {measure}\n" for index, measure in enumerate(MEASURES))
        report = run_plan(site(tmp_path, east, north) + outputs, directory=str(tmp_path))
        assert not errors(report)
        return [output["value"] for output in report["outputs"]]

    assert measured(EAST, NORTH) == pytest.approx(measured(0, 0), rel=1e-7)


def test_it_is_written_in_place(tmp_path):
    plan = site(tmp_path, EAST, NORTH) + "output a = drill(tower + old, d=2, at=(e + 30, n + 20))"
    made = build(plan, directory=str(tmp_path), files=["a.step", "a.3dm"])
    assert read_solid(tmp_path / "a.step") == (True, pytest.approx(made["volume"], rel=1e-6))
    back = build('output a = refs("a.3dm", layer="Default")[0]', directory=str(tmp_path))
    assert back["volume"] == pytest.approx(made["volume"], rel=1e-7)
    assert back["min"] == pytest.approx([(EAST - 6.2) * 1000, (NORTH - 5) * 1000, 0], abs=1e-3)


def test_stl_is_too_coarse_out_there(tmp_path):
    report = run_plan(site(tmp_path, EAST, NORTH) + "output tower", directory=str(tmp_path), files=["a.stl"])
    assert "stl-too-far" in codes(report) and not (tmp_path / "a.stl").exists()


def test_an_error_gives_the_plans_own_coordinates(tmp_path):
    plan = site(tmp_path, 530000, 180000) + "output a = drill(tower, d=1, at=(e + 500, n))"
    assert "530500" in errors(run_plan(plan, directory=str(tmp_path)))[0]["message"]
