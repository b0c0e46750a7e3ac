import cadquery as cq
from baseline import argument, finish

size = argument()
disc = cq.Workplane().circle(60).extrude(size).faces(">Z").circle(20).extrude(10)
part = disc.faces(">Z").workplane().hole(16).polarArray(35, 0, 360, 6).hole(22)
finish(part.val())
