import math

import cadquery as cq
from baseline import argument, finish

size = argument()
radii = [16.875 if i % 2 else 22.5 for i in range(32)]
points = [(r * math.cos(i * math.pi / 16), r * math.sin(i * math.pi / 16)) for i, r in enumerate(radii)]
gear = cq.Workplane().polyline(points).close().extrude(size)
part = gear.union(cq.Workplane().circle(8).extrude(20)).faces(">Z").workplane().hole(8)
finish(part.val())
