import math
import time

import cadquery as cq
from baseline import argument, finish
from cadquery import func

started = time.perf_counter()
n = int(argument())
sections = [func.ellipse(120 + k * (3 - k) * 10, 20) for k in range(4)]
louvres = []
for i in range(n):
    placed = [edge.moved(x=i * 320, z=k * 1000, rz=k * 25 * math.sin(i * 0.35)) for k, edge in enumerate(sections)]
    louvres.append(cq.Solid.makeLoft([func.wire(edge) for edge in placed]))
finish(cq.Compound.makeCompound(louvres), started)
