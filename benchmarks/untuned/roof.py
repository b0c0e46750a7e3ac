import time

import cadquery as cq
from baseline import argument, finish
from cadquery import func

started = time.perf_counter()
n = int(argument())
rises = (0, 1400), (3000, 2100), (6000, 1100)
arches = [func.spline((0, y, 0), (4000, y, rise), (8000, y, 0)) for y, rise in rises]
light = cq.Workplane(origin=(0, 0, -500)).placeSketch(cq.Sketch().rect(560, 480).vertices().fillet(90)).extrude(3500)
lights = [light.val().moved(x=850 + i * 900, y=600 + j * 5760 / n) for i in range(8) for j in range(n)]
finish(func.loft(arches).Faces()[0].thicken(120).cut(*lights), started)
