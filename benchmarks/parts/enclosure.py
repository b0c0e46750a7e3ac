import cadquery as cq
from baseline import argument, finish

size = argument()
tray = cq.Workplane().box(80, 50, size).edges("|Z").fillet(8).faces(">Z").shell(-2)
part = tray.faces("<Z").workplane().rarray(64, 34, 2, 2).hole(3.2)
finish(part.val())
