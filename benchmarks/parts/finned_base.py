import cadquery as cq
from baseline import argument, finish

size = argument()
part = cq.Workplane().box(60, 40, 3).faces(">Z").workplane().rarray(12, 1, 5, 1).rect(2, 40).extrude(size)
finish(part.val())
