import time

import cadquery as cq
from baseline import argument, finish
from cadquery import func

started = time.perf_counter()
n = int(argument())
arches = [
    func.spline((-w, y, 0), (-0.6 * w, y, 0.75 * h), (0, y, h), (0.6 * w, y, 0.75 * h), (w, y, 0))
    for y, w, h in ((0, 1500, 1600), (2000, 1900, 2100), (4000, 1400, 1300))
]
sheet = func.loft(arches).Faces()[0]
u0, u1, v0, v1 = sheet.uvBounds()
us, vs = [u0 + (u1 - u0) * i / 10 for i in range(11)], [v0 + (v1 - v0) * j / n for j in range(n + 1)]
panels = [sheet.trim(us[i], us[i + 1], vs[j], vs[j + 1]).thicken(20) for j in range(n) for i in range(10)]
finish(cq.Compound.makeCompound(panels), started)
