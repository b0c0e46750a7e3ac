import cadquery as cq
from baseline import argument, finish

size = argument()
part = cq.Workplane().polygon(6, 19.6).extrude(size).faces(">Z").workplane().hole(10)
finish(part.val())
