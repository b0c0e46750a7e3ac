import time

import cadquery as cq
from baseline import argument, finish

started = time.perf_counter()
n = int(argument())
long = 20 + n * 30
tools = [cq.Solid.makeCylinder(7, long, (0, y, 25), (1, 0, 0)) for y in (-15, 15)]
for i in range(n):
    tools += [cq.Solid.makeCylinder(4, 35, (20 + i * 30, y, 25)) for y in (-15, 15)]
    tools += [cq.Solid.makeCylinder(5, 25, (32 + i * 30, y, 26), (0, y, 0)) for y in (-15, 15)]
finish(cq.Solid.makeBox(long, 70, 50, (0, -35, 0)).cut(*tools), started)
