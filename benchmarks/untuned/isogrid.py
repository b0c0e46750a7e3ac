import time

import cadquery as cq
from baseline import argument, finish

started = time.perf_counter()
n = int(argument())
outline = cq.Sketch().regularPolygon(20, 3, angle=-90).vertices().fillet(5)
pocket = cq.Workplane(origin=(0, 0, 2)).placeSketch(outline).extrude(18).edges("<Z").fillet(2).val()
sites = [(j * 34, i * 21, (i + j) % 2) for i in range(10) for j in range(n)]
pockets = [pocket.moved(x=x + 10 * turned, y=y, rz=180 * turned) for x, y, turned in sites]
finish(cq.Solid.makeBox(n * 34 + 8, 233, 12, (-16, -22, 0)).cut(*pockets), started)
