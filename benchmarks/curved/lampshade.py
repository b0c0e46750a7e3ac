import time

import cadquery as cq
from baseline import argument, finish

started = time.perf_counter()
n = int(argument())
shade = cq.Workplane("XZ").polyline([(110, 0), (112, 0), (62, 140), (60, 140)]).close().revolve(360, (0, 0), (0, 1))
rows = [cq.Solid.makeCylinder(4.5 - 2 * i / n, 90, (40, 0, 14 + i * 112 / n), (1, 0, 0)) for i in range(n)]
holes = [row.moved(rz=i * 7.5 + j * 15) for i, row in enumerate(rows) for j in range(24)]
finish(shade.val().cut(*holes), started)
