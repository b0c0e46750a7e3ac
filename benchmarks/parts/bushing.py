import cadquery as cq
from baseline import argument, finish

size = argument()
part = cq.Workplane().circle(15).extrude(3).faces(">Z").circle(10).extrude(size).faces(">Z").workplane().hole(10)
finish(part.val())
