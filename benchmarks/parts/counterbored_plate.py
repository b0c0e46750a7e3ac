import cadquery as cq
from baseline import argument, finish

size = argument()
part = cq.Workplane().box(60, 40, size).faces(">Z").workplane().rarray(44, 24, 2, 2).cboreHole(5.5, 10, 3)
finish(part.val())
