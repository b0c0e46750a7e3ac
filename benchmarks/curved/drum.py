import time

import cadquery as cq
from baseline import argument, finish

started = time.perf_counter()
n = int(argument())
slot = cq.Workplane("YZ", origin=(40, 0, 21)).slot2D(23, 5, 90).extrude(20).val()
slots = [slot.moved(z=i * 30, rz=j * 15) for i in range(n) for j in range(24)]
finish(cq.Workplane().circle(50).circle(48).extrude(12 + n * 30).val().cut(*slots), started)
