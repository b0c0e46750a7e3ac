import time

import cadquery as cq
from baseline import argument, finish

started = time.perf_counter()
n = int(argument())
flute = cq.Workplane(origin=(0, 0, -1)).moveTo(16.5, 0).circle(1.5).twistExtrude(42, 63).val()
grip = cq.Workplane().circle(16).circle(6).extrude(40).val()
finish(grip.cut(*(flute.moved(rz=i * 360 / n) for i in range(n))), started)
