"""Steps and faces that other cores help with come out as they do on one."""

import math

import pytest

from pacdsl.runtimes.kernel import parallel
from pacdsl.runtimes.occt.memo import forget
from tests.plans import build, errors, run_plan

SIZES = range(10, 22)
CUPS = """
sizes = range(10mm, 22mm, 1mm)
cups = [cylinder(d=2 * r, z=20, at=(r * 50, 0)) |> shell(wall=WALL, open=faces(side=Z)) for r in sizes]
output cups
"""
VANES = """
fn rim(i: Int, k: Int) -> Surface {
  return place(ellipse(u=20 + i * 1mm, v=8 + k * k * 1mm) |> move(x=i * 40), z=k * 9)
}
output vanes = [loft([rim(i, k) for k in range(3)]) for i in range(9)]
"""


@pytest.fixture
def cores(monkeypatch):
    def use(idle):
        forget()
        monkeypatch.setattr(parallel, "idle_cores", lambda: 0 if parallel._is_child else idle)
        monkeypatch.setattr(parallel, "SECONDS_EACH", 1e-6)

    return use


def test_independent_steps_are_right(cores):
    cores(2)
    expected = sum(math.pi * (20 * r**2 - 18 * (r - 2) ** 2) for r in SIZES)
    assert build(CUPS.replace("WALL", "2"))["volume"] == pytest.approx(expected, rel=1e-9)


def test_the_files_do_not_depend_on_the_cores(cores, tmp_path):
    written = []
    for idle in (0, 2):
        cores(idle)
        files = [tmp_path / "part.step", tmp_path / "part.stl"]
        assert run_plan(VANES, files=list(map(str, files)))["ok"]
        written.append([files[0].read_bytes().partition(b"DATA;")[2], files[1].read_bytes()])
    assert written[0] == written[1]


def test_a_failure_on_any_core_is_explained_alike(cores):
    found = []
    for idle in (0, 2):
        cores(idle)
        found.append(errors(run_plan(CUPS.replace("WALL", "(18mm if r == 17mm else 2mm)"))))
    assert found[0] == found[1]
    assert [error["code"] for error in found[0]] == ["doesnt-fit"]


def test_a_curved_face_with_many_different_holes_is_measured(cores):
    cores(2)
    holes = "[sphere(d=4 + i * 0.2mm, at=(30mm * cos(i * 40deg), 30mm * sin(i * 40deg), 0)) for i in range(9)]"
    # The lens of two balls, where one has its centre on the other.
    lenses = sum(math.pi * r**3 * (2 / 3 - r / 120) for r in (2 + i / 10 for i in range(9)))
    ball = build(f"output part = sphere(d=60) - {holes}")
    assert ball["volume"] == pytest.approx(36_000 * math.pi - lenses, rel=1e-8)
