import cadquery as cq
from baseline import argument, finish

size = argument()
body = cq.Workplane().circle(25).extrude(5).faces(">Z").circle(15).extrude(size - 10).faces(">Z").circle(25).extrude(5)
part = body.faces(">Z").workplane().hole(20).polarArray(19.5, 0, 360, 4).hole(6)
finish(part.val())
