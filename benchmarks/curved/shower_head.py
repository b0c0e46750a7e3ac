import time

import cadquery as cq
from baseline import argument, finish
from cadquery import func

started = time.perf_counter()
n = int(argument())
dome = (func.sphere(300) - func.sphere(294)) * func.cylinder(400, 45).moved(z=115)
jet, steps = cq.Solid.makeCylinder(1.5, 60, (2, 3, 100)), [(i - (n - 1) / 2) * 10 for i in range(n)]
finish(dome.cut(*(jet.moved(x=x, y=y) for x in steps for y in steps)), started)
