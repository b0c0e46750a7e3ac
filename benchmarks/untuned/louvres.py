import math
import time

import cadquery as cq
from baseline import argument, finish
from cadquery import func

started = time.perf_counter()
n = int(argument())
louvres = []
for i in range(n):
    sections = [cq.Wire.makeEllipse(120 + k * (3 - k) * 10, 20, (0, 0, 0), (0, 0, 1), (1, 0, 0)) for k in range(4)]
    placed = [wire.moved(x=i * 320, z=k * 1000, rz=k * 25 * math.sin(i * 0.35)) for k, wire in enumerate(sections)]
    louvres.append(func.loft(placed, cap=True, compat=False))
finish(cq.Compound.makeCompound(louvres), started)
