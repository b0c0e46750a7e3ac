import math
import time

import cadquery as cq
from baseline import argument, finish

started = time.perf_counter()
n = int(argument())
rows = round(math.sqrt(n * 0.8))
columns = n // rows
points = [((i - (columns - 1) / 2) * 10, (j - (rows - 1) / 2) * 10) for j in range(rows) for i in range(columns)]
reach = columns * 8
holes = [cq.Solid.makeCylinder(1 + 3 * min(math.dist(p, (30, 20)), reach) / reach, 3, (*p, 0)) for p in points]
panel = cq.Workplane().box(columns * 10 + 10, rows * 10 + 10, 3, centered=(True, True, False)).val()
finish(panel.cut(*holes), started)
