import time

import cadquery as cq
from baseline import argument, finish

started = time.perf_counter()
n = int(argument())
spans, tubes = [40 + i * 22 for i in range(6)], []
for r in spans:
    bend = cq.Workplane("XZ").moveTo(-r, 0).lineTo(-r, 600).threePointArc((0, 600 + r), (r, 600)).lineTo(r, 0)
    tube = cq.Workplane(origin=(-r, 0, 0)).circle(8).circle(6.5).sweep(bend).val()
    tubes += [tube.moved(y=j * 22) for j in range(n)]
seats = [(side * r, j * 22) for r in spans for side in (-1, 1) for j in range(n)]
outline = cq.Workplane().center(0, n * 11 - 10).rect(360, n * 22 + 20).center(0, 10 - n * 11)
finish(cq.Compound.makeCompound([outline.pushPoints(seats).circle(8).extrude(20).val(), *tubes]), started)
