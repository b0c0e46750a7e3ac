"""Times `flange` and `unfold` against plain CadQuery, in CPU seconds within one process.

    python benchmarks/sheet_metal.py

Each side starts from a drilled plate, adds four flanges, checks the solid and measures it. CadQuery can't unfold, so
that is compared with its time for the flanges.
"""

from __future__ import annotations

from collections.abc import Callable
from math import sqrt
from time import process_time

import cadquery as cq

from pacdsl.runtimes.run import execute


def seconds(job: Callable[[], object]) -> float:
    started = process_time()
    job()
    return process_time() - started


def cadquery_flanges(plate: cq.Workplane) -> object:
    half = sqrt(0.5)
    walls = [
        cq.Workplane("XZ", origin=(reach, width / 2, 2))
        .threePointArc((2 * half, 2 - 2 * half), (2, 2))
        .polyline([(2, 22), (4, 22), (4, 2)], includeCurrent=True)
        .threePointArc((4 * half, 2 - 4 * half), (0, -2))
        .close()
        .extrude(width)
        .rotate((0, 0, 0), (0, 0, 1), 90 * turn)
        .val()
        for turn, (reach, width) in enumerate([(200, 250), (125, 400)] * 2)
    ]
    solid = plate.union(cq.Workplane().add(walls), clean=False).solids().val()
    return solid.isValid(), solid.Volume(), solid.Area(), solid.BoundingBox()


def run(plan: str) -> None:
    report = execute({"source": plan})
    assert report["ok"], report["diagnostics"]


def times(columns: int, rows: int) -> list[float]:
    """Each stage's time is that of its plan, less that of the plan before it."""
    holes = [cq.Wire.makeCircle(2, at, (0, 0, 1)) for at in cq.Workplane().rarray(9, 9, columns, rows).vals()]
    face = cq.Face.makeFromWires(cq.Workplane().rect(400, 250).val(), holes)
    plate = cq.Workplane(obj=cq.Solid.extrudeLinear(face, (0, 0, 2)))
    drilled = f"box(x=400, y=250, z=2) |> drill(d=4, at=grid({columns}, {rows}, dx=9, dy=9))"
    bent = f'{drilled} |> flange(edges(z=2, kind="line"), length=20)'
    stages = [
        seconds(lambda shape=shape: run(f"output x = {shape}")) for shape in (drilled, bent, f"unfold({bent}).blank")
    ]
    return [seconds(lambda: cadquery_flanges(plate)), stages[1] - stages[0], stages[2] - stages[1]]


def main() -> None:
    times(2, 1)
    print("| Holes | CadQuery | `flange` ÷ CadQuery | `unfold` ÷ CadQuery |\n" + "|---" * 4 + "|")
    for columns, rows in (2, 2), (40, 25):
        plain, flange, unfold = times(columns, rows)
        print(f"| {columns * rows:,} | {plain:.2f} s | {flange / plain:.1f} | {unfold / plain:.1f} |")


if __name__ == "__main__":
    main()
