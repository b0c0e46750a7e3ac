import time

import cadquery as cq
from baseline import argument, finish

started = time.perf_counter()
n = int(argument())
long = 30 + n * 10
rib, flange = cq.Solid.makeTorus(50, 3.5), cq.Solid.makeCylinder(80, 10)
ribs = [rib.moved(z=20 + i * 10) for i in range(n)]
bolt = cq.Solid.makeCylinder(4.5, long, (68, 0, 0)).fuse(cq.Solid.makeCylinder(7, long - 12, (68, 0, 6))).clean()
body = cq.Solid.makeCylinder(50, long).fuse(flange, flange.moved(z=long - 10), *ribs).clean()
finish(body.cut(cq.Solid.makeCylinder(45, long), *(bolt.moved(rz=i * 22.5) for i in range(16))), started)
