import time

import cadquery as cq
from baseline import argument, finish

started = time.perf_counter()
n = int(argument())
parts = []
for i in range(n):
    width = 36000 - 6000 * i / n
    outline = cq.Sketch().rect(width, width).vertices().fillet(5000).reset().rect(7000, 7000, mode="s")
    level = cq.Workplane(origin=(0, 0, i * 3500)).transformed(rotate=(0, 0, i * 2))
    parts += level.placeSketch(outline).extrude(300).solids().vals()
    if i < n - 1:
        columns = level.workplane(offset=300).polarArray(13000, 0, 360, 12).circle(300)
        parts += columns.extrude(3200, combine=False).solids().vals()
core = cq.Workplane().circle(6000).circle(5500).extrude(n * 3500).val()
finish(core.fuse(*parts).clean(), started)
