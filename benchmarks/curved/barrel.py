import time

import cadquery as cq
from baseline import argument, finish

started = time.perf_counter()
n = int(argument())
profile = cq.Workplane("XZ").moveTo(25, 0).lineTo(32, 0)
for z in range(4, 4 + n * 6, 6):
    profile = profile.lineTo(32, z - 1.2).lineTo(52, z - 1.2).threePointArc((53.2, z), (52, z + 1.2))
    profile = profile.lineTo(32, z + 1.2)
body = profile.lineTo(32, n * 6 + 2).lineTo(25, n * 6 + 2).close().revolve(360, (0, 0, 0), (0, 1, 0)).val()
stud = cq.Solid.makeCylinder(4, n * 6 + 4, (42, 0, -1))
finish(body.cut(*(stud.moved(rz=15 + i * 60) for i in range(6))), started)
