import time

import cadquery as cq
from baseline import argument, finish

started = time.perf_counter()
n = int(argument())
port = cq.Solid.makeCylinder(1.3, 18, (-9, 0, 0), (1, 0, 0)).moved(ry=-25)
ports = [port.moved(x=55 - i * 4, z=6 + i * 8).moved(rz=i * 5 + j * 360 / n) for i in range(4) for j in range(n)]
finish(cq.Solid.makeCone(60, 40, 40).cut(cq.Solid.makeCone(56, 38, 36)).cut(*ports), started)
