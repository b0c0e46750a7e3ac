"""What is kept from one run to the next must save work, and change no result."""

import re
from math import pi

import cadquery as cq
import pytest
import trimesh

from pacdsl.runtimes import cache
from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.formats.step import faces, readback
from pacdsl.runtimes.occt import mass, memo
from pacdsl.runtimes.occt.mesh import patches
from tests.plans import build

BOWL = """
bowl = revolve((circle(r=40) - circle(r=38)) & rect(u=0..50, v=-50..0))
pierced = bowl - concat([around(cylinder(d=2, z=-50..-5, at=(i * 8, 0)), 5 * i) for i in range(1, 4)])
output part = pierced - sphere(d={}, at=(0, 38, -8))
"""
TRAY = """
tray = fillet(box(x=70, y=24, z=14) - box(x=16, y=16, z=3..20, at=grid(3, 1, dx=22, dy=22)), edges(convex=false), r=3)
output part = tray - sphere(d={}, at=(35, 0, 7))
"""


def written(folder, plan, **options):
    step, stl = folder / "part.step", folder / "part.stl"
    figures = build(plan, files=[str(step), str(stl)], **options)
    return figures, re.sub(r"FILE_NAME.*", "", step.read_text()), stl.read_bytes()


def counting(monkeypatch, module, name):
    calls, function = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: calls.append(given) or function(*given))
    return calls


@pytest.mark.parametrize("plan", [BOWL, TRAY], ids=["bowl", "tray"])
def test_an_edit_gives_the_files_of_a_first_run_and_works_only_on_new_faces(tmp_path, monkeypatch, plan):
    folder = str(tmp_path / "cache")
    written(tmp_path, plan.format(2), cache=folder)
    per_face = (patches, "_numbered"), (faces, "_loop"), (mass, "_with_holes_apart")
    work = [counting(monkeypatch, *at) for at in per_face]
    edited = written(tmp_path, plan.format(2.5), cache=folder)
    meshed, _, measured = ({id(call[0]) for call in calls} for calls in work)
    assert 0 < len(meshed) <= 10
    assert len({id(call[0]) for call in work[1]}) <= 10
    assert len(measured) <= 20
    cache.clear(folder)
    memo.forget()
    assert written(tmp_path, plan.format(2.5)) == edited
    assert trimesh.load(tmp_path / "part.stl").is_watertight


def test_a_face_with_many_holes_is_read_back_with_few_of_them(tmp_path, monkeypatch):
    read = counting(monkeypatch, readback, "_read")
    figures, _, _ = written(tmp_path, BOWL.format(2))
    assert 1 < max(data.count(b"FACE_BOUND") for (data,) in read) <= 6
    back = cq.importers.importStep(str(tmp_path / "part.step")).val()
    assert back.isValid()
    assert OcctBody(back, "solid").mass.volume == pytest.approx(figures["volume"], rel=1e-5)


def test_old_answers_make_room_and_used_ones_stay(monkeypatch):
    monkeypatch.setattr(memo, "MOST_BYTES", 100_000)
    asked = []
    radius = memo.remembered(lambda answer: 10_000)(lambda edge: asked.append(edge) or cq.Edge(edge).Length() / 2 / pi)
    circles = [cq.Edge.makeCircle(size).wrapped for size in range(1, 41)]
    for size, circle in enumerate(circles, start=1):
        assert (radius(circle), radius(circles[0].Reversed())) == pytest.approx((size, 1))
    assert len(asked) == 40
    radius(circles[1])
    assert len(asked) == 41
