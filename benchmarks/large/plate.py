import math
import time

import cadquery as cq
from baseline import argument, finish

started = time.perf_counter()
side = round(math.sqrt(argument()))
plate = cq.Workplane().box(side * 5, side * 5, 2).faces(">Z").workplane().rarray(5, 5, side, side).hole(3)
finish(plate.val(), started)
