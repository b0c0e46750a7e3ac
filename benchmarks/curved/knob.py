import time

import cadquery as cq
from baseline import argument, finish
from cadquery import func

started = time.perf_counter()
n = int(argument())
dimples = []
for i in range(n):
    ball = func.sphere(7 - i * 0.3).moved(x=41 - (7 + i * 8) / 5, z=7 + i * 8)
    dimples += [ball.moved(rz=i * 10 + j * 20) for j in range(18)]
finish(cq.Solid.makeCone(40, 27, 65).cut(*dimples), started)
