import time

import cadquery as cq
from baseline import argument, finish
from cadquery import func

started = time.perf_counter()
n = int(argument())
ribs = [[(0, y, 0), (250, y, h), (500, y, 0.2 * h)] for y, h in ((0, 70), (180, 30), (360, 55))]
sheet = func.loft([func.spline(*rib) for rib in ribs])
sites = [(7 + (i + j) / 2, (34 + i * 48, 30 + j * 300 / n, -50)) for i in range(10) for j in range(n)]
holes = [cq.Solid.makeCylinder(radius, 200, at) for radius, at in sites]
finish(func.extrude(sheet, (0, 0, 4)).cut(*holes), started)
