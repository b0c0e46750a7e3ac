import time

import cadquery as cq
from baseline import argument, finish

started = time.perf_counter()
n = int(argument())
pocket = cq.Workplane(origin=(0, 0, 3)).rect(24, 16).extrude(17).edges("not >Z").fillet(3).val()
pockets = [pocket.moved(x=(i - 3.5) * 28, y=(j - (n - 1) / 2) * 20) for i in range(8) for j in range(n)]
finish(cq.Workplane().rect(230, n * 20 + 6).extrude(14).val().cut(*pockets), started)
