import math
import time

import cadquery as cq
from baseline import argument, finish

started = time.perf_counter()
side = round(math.sqrt(argument()))
base = cq.Workplane().box(side * 4 + 4, side * 4 + 4, 4)
finish(base.faces(">Z").workplane().rarray(4, 4, side, side).circle(1).extrude(20).val(), started)
