import math
import time

import cadquery as cq
from baseline import argument, finish

started = time.perf_counter()
n = int(argument())
planters = []
for i in range(n):
    radii = [45 + 7 * math.sin(i * 0.7 + k * 0.9) for k in range(5)]
    centres = [(i % 6 * 130, i // 6 * 100, k * 35) for k in range(5)]
    rims = [cq.Wire.makeEllipse(r, 0.7 * r, at, (0, 0, 1), (1, 0, 0)) for r, at in zip(radii, centres, strict=True)]
    planters.append(cq.Solid.makeLoft(rims))
finish(cq.Compound.makeCompound(planters), started)
