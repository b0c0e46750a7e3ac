import time

import cadquery as cq
from baseline import argument, finish

started = time.perf_counter()
n = int(argument())
outline = cq.Sketch().rect(14, 14).vertices().fillet(3)
key = cq.Workplane(origin=(0, 0, 2)).placeSketch(outline).extrude(7, taper=6).edges(">Z").fillet(1).val()
keys = [key.moved(x=(i - 5.5) * 19, y=(j - (n - 1) / 2) * 19) for i in range(12) for j in range(n)]
mat = cq.Workplane().rect(236, n * 19 + 8).extrude(2).val().fuse(*keys)
roots = cq.selectors.BoxSelector((-117, -n * 9.5, 1.9), (117, n * 9.5, 2.1))
finish(cq.Workplane(obj=mat).edges(roots).fillet(1).val(), started)
