import time

import cadquery as cq
from baseline import argument, finish

started = time.perf_counter()
n = int(argument())
tube = cq.Solid.makeTorus(120, 12).cut(cq.Solid.makeTorus(120, 10))
rows = [(cq.Solid.makeCylinder(1.5, 20, (radius, 0, 0)), start) for radius, start in ((116, 1), (124, 3))]
finish(tube.cut(*(hole.moved(rz=start + i * 360 / n) for hole, start in rows for i in range(n))), started)
