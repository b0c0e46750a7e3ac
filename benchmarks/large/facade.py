import math
import time

import cadquery as cq
from baseline import argument, finish

started = time.perf_counter()
n = int(argument())
rows = round(math.sqrt(n * 0.4))
columns = n // rows
panels = []
for j in range(rows):
    for i in range(columns):
        share = 0.5 + 0.3 * math.sin(i * 0.37 + j * 0.23)
        plane = cq.Workplane("XZ", origin=(0, columns * 800, j * 3100))
        frame = plane.rect(1400, 3000).rect(1400 * share, 3000 * share).extrude(-80).val()
        panels.append(frame.moved(rz=i * 110 / columns))
finish(cq.Compound.makeCompound(panels), started)
