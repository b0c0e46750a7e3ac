import math
import time

import cadquery as cq
from baseline import argument, finish
from cadquery import func

started = time.perf_counter()
n = int(argument())
spike = cq.Solid.makeCone(4, 1, 11, (0, 0, 33))
spikes = [spike.moved(ry=math.degrees(math.acos(1 - (2 * i + 1) / n))).moved(rz=i * 137.508) for i in range(n)]
finish(func.sphere(70).fuse(*spikes), started)
