import time

import cadquery as cq
from baseline import argument, finish

started = time.perf_counter()
n = int(argument())
stud = cq.Solid.makeCone(4, 1.5, 9, cq.Vector(22, 0, 10), cq.Vector(1, 0, 0))
studs = [stud.moved(z=i * 12, rz=i * 15 + j * 30) for i in range(n) for j in range(12)]
finish(cq.Solid.makeCylinder(25, 8 + n * 12).fuse(*studs), started)
