"""The wall of a shell where it ends at an opening."""

from math import cos, pi, radians, sin

import numpy as np
import pytest
from cadquery import Solid, Vector

from pacdsl.compiler import instructions as ops
from pacdsl.runtimes.analysis.blends.offset_surface import OffsetSurface
from pacdsl.runtimes.cadquery.offset.shell import shell
from pacdsl.runtimes.cadquery.registry import STRATEGIES, Strategy
from tests.plans import build, errors, run_plan

TOP, BOTTOM = "open=faces(side=Z)", "open=faces(side=-Z)"
ELL = "extrude(rect(u=0..40, v=0..40) - rect(u=20..40, v=20..40), z=10)"


def wall_ends_at(start, way, wall):
    """Claims that the wall, which runs that way from a point of the solid's surface, is just that thick."""
    inner, outer = (tuple((start + way / np.linalg.norm(way) * (wall + step)).tolist()) for step in (-0.003, 0.003))
    return f"expect contains(part, {inner}) and not contains(part, {outer})"


@pytest.mark.parametrize("r", [1.5, 2, 2.5])
def test_the_mitre_of_two_fillets_at_the_opening_has_a_wall(r):
    turn = radians(85)
    mitre = np.array([20 - r + r * cos(turn), 20 - r + r * cos(turn), 10 - r + r * sin(turn)])
    claim = wall_ends_at(mitre, -np.array([cos(turn), cos(turn), 2 * sin(turn)]), 2)
    build(f"output part = shell(fillet({ELL}, edges(side=Z), r={r}), wall=2, {TOP})\n{claim}")


def test_a_fillet_that_ends_in_an_inside_corner_has_a_wall():
    turn = radians(80)
    end = np.array([20, 19 + cos(turn), 9 + sin(turn)])
    claim = wall_ends_at(end, -np.array([6, cos(turn), sin(turn)]), 2)
    build(f"output part = shell(fillet({ELL}, edges(z=10, along=X), r=1), wall=2, {TOP})\n{claim}")


def test_a_cavity_that_cuts_through_small_fillets_is_refused(monkeypatch):
    monkeypatch.setattr(OffsetSurface, "mitres", {})
    monkeypatch.setattr("pacdsl.runtimes.guards.shell.largest_below", lambda *arguments: None)
    (error,) = errors(run_plan(f"output part = shell(fillet({ELL}, edges(side=Z), r=2), wall=2, {TOP})"))
    assert error["code"] == "shell-failed"
    assert "near (18." in error["message"] or "near (19." in error["message"]


def test_an_outward_wall_ends_square_at_a_fillet():
    part = build(
        f"output part = shell(fillet(box(x=30, y=20, z=10), edges(side=-Z, along=X), r=2), wall=3, {BOTTOM}, "
        "outward=true)"
    )
    sides, ends = 30 * (3 * 36 + 2 * pi / 4 * (25 - 4 + 9)), 2 * 3 * (200 - 8 + 2 * pi)
    # The rounds about the ends' edges: three lines, two balls, and two arcs by Pappus's theorem.
    rounds = 2 * (9 * pi / 4 * 36 + 9 * pi + pi * (2 * 9 * pi / 4 + 9))
    assert part["volume"] == pytest.approx(sides + ends + rounds, rel=1e-6)


def test_an_outward_wall_stops_level_with_the_opening_beside_a_chamfer():
    body = "chamfer(box(x=30, y=20, z=10), edges(side=-Z), size=1)"
    claim = wall_ends_at(np.array([15, 0, 1]), np.array([1, 0, -0.3]), 3)
    build(f"output part = shell({body}, wall=3, {BOTTOM}, outward=true)\nexpect size(part) ~= (36, 26, 13)\n{claim}")


def test_a_nick_where_a_spline_runs_on_to_the_opening_is_refused(monkeypatch):
    def nicked(solid, faces, wall):
        right = shell(solid, faces, wall)
        rim = right.faces(">Z").innerWires()[0]
        return right.cut(Solid.makeBox(0.2, 0.2, 0.2, rim.positionAt(0.3) - Vector(0.1, 0.1, 0.1)))

    body = "loft([place(ellipse(u=45, v=40), z=0), place(ellipse(u=44, v=39), z=10), place(ellipse(u=31, v=27), z=20)])"
    build(plan := f"output part = shell({body}, wall=2, {TOP})")
    monkeypatch.setitem(STRATEGIES, ops.SHELL, {None: Strategy(nicked)})
    monkeypatch.setattr("pacdsl.runtimes.guards.shell.largest_below", lambda *arguments: None)
    (error,) = errors(run_plan(plan))
    assert ", near (" in error["message"]


def test_an_opening_that_the_cavity_cant_reach_is_named():
    (error,) = errors(run_plan(f"output part = shell(box(x=40, y=30, z=9) + box(x=20, y=2, z=15), wall=1.2, {TOP})"))
    assert "15) is too narrow for wall=1.2mm" in error["message"]
    assert "open a wider face" in error["hint"]
