import math
import time

import cadquery as cq
from baseline import argument, finish

started = time.perf_counter()
n = int(argument())
corners = (n - 2.5, 0), (n + 2, 0.22), (n + 2, 0.42), (n - 2.5, 0.64)
polar = [(radius, (i + at) * math.tau / n) for i in range(n) for radius, at in corners]
blank = cq.Workplane().polyline([(r * math.cos(a), r * math.sin(a)) for r, a in polar]).close().twistExtrude(16, 12)
hole = cq.Solid.makeCylinder(n / 8, 16, (n * 0.55, 0, 0))
finish(blank.val().cut(cq.Solid.makeCylinder(n / 4, 16), *(hole.moved(rz=i * 60) for i in range(6))), started)
