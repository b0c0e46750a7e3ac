import time

import cadquery as cq
from baseline import argument, finish

started = time.perf_counter()
n = int(argument())


def tree(radius, branch_radius, reach, past):
    branch = cq.Solid.makeCylinder(branch_radius, reach)
    branches = [branch.moved(x=20 + i * 30, rx=lean) for i in range(n) for lean in (50, -50)]
    return cq.Solid.makeCylinder(radius, n * 30 + 10 + 2 * past, (-past, 0, 0), (1, 0, 0)).fuse(*branches)


finish(tree(25, 9, 60, 0).cut(tree(22, 7, 61, 1)), started)
