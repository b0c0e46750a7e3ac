import time

import cadquery as cq
from baseline import argument, finish

started = time.perf_counter()
n = int(argument())
bowl = cq.Solid.makeSphere(80, angleDegrees1=-90, angleDegrees2=0)
bowl = bowl.cut(cq.Workplane().sphere(78.5).val())
rings = [cq.Solid.makeCylinder(2, 80, (i * 9, 0, -90)) for i in range(1, n + 1)]
holes = [hole.moved(rz=j * 60 / i) for i, hole in enumerate(rings, start=1) for j in range(6 * i)]
finish(bowl.cut(*holes), started)
