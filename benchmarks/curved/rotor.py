import time

import cadquery as cq
from baseline import argument, finish

started = time.perf_counter()
n = int(argument())
profiles = [
    cq.Wire.makeEllipse(11 - k, 1.5 - k * 0.2, (0, 0, 0), (1, 0, 0), (0, 0, 1)).moved(rx=15 + k * 12, x=36 + k * 16)
    for k in range(4)
]
blade, hub = cq.Solid.makeLoft(profiles), cq.Workplane(origin=(0, 0, -15)).circle(40).circle(10).extrude(30).val()
finish(hub.fuse(*(blade.moved(rz=5 + i * 360 / n) for i in range(n))), started)
