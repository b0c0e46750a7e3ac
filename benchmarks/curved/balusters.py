import math
import time

import cadquery as cq
from baseline import argument, finish
from cadquery import func

started = time.perf_counter()
n = int(argument())
rods = []
for i in range(n):
    wave = func.spline(*[(i * 110, 40 * math.sin(i * 0.5 + k * 1.3), k * 180) for k in range(6)])
    rods.append(cq.Solid.sweep(cq.Wire.makeCircle(10, wave.startPoint(), wave.tangentAt(0)), [], wave))
finish(cq.Compound.makeCompound(rods), started)
