import time

import cadquery as cq
from baseline import argument, finish

started = time.perf_counter()
n = int(argument())
well = cq.Workplane(origin=(0, 0, 4)).circle(10).extrude(16).edges("<Z").fillet(5).val()
wells = [well.moved(x=26 * i).moved(rz=j * 60 / i) for i in range(1, n + 1) for j in range(6 * i)]
disc = cq.Solid.makeCylinder(26 * n + 18, 12).cut(*wells)
finish(cq.Workplane(obj=disc).edges(">Z").fillet(1.5).val(), started)
