import time

import cadquery as cq
from baseline import argument, finish
from cadquery import func

started = time.perf_counter()
n = int(argument())
widths = (0, 90), (60, 96), (120, 88), (160, 56)
body = cq.Solid.makeLoft([func.wire(func.ellipse(width / 2, 25)).moved(z=z) for z, width in widths])
ball, sag = func.sphere(8), (0.9, 0.2, 0, 0.2, 0.9)
sites = [((i - 2) * 8, 27.5 - 1.6 * sag[i], 25 + j * 72 / n) for i in range(5) for j in range(n)]
finish(body.cut(*(ball.moved(x=x, y=side * y, z=z) for x, y, z in sites for side in (-1, 1))), started)
