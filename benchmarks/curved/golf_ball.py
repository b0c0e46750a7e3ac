import math
import time

import cadquery as cq
from baseline import argument, finish

started = time.perf_counter()
n = int(argument())
dimple, dimples = cq.Workplane().sphere(4.2).val(), []
for i in range(n):
    h, angle = 1 - (2 * i + 1) / n, math.radians(i * 137.508)
    reach = 25 * math.sqrt(1 - h * h)
    dimples.append(dimple.moved(x=reach * math.cos(angle), y=reach * math.sin(angle), z=25 * h))
finish(cq.Workplane().sphere(21.35).val().cut(*dimples), started)
