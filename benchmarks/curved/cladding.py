import math
import time

import cadquery as cq
from baseline import argument, finish
from cadquery import func

started = time.perf_counter()
n = int(argument())
panels = []
for i in range(n):
    ribs = []
    for k in range(3):
        rise, x, y = 40 + 25 * math.sin(i * 0.31 + k * 0.8), i % 12 * 620, i // 12 * 420 + k * 200
        ribs.append(func.spline((x, y, 0), (x + 300, y, rise), (x + 600, y, 0)))
    panels.append(func.loft(ribs).Faces()[0].thicken(6))
finish(cq.Compound.makeCompound(panels), started)
