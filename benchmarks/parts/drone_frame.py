import cadquery as cq
from baseline import argument, finish

size = argument()
motors = [(size, 0), (0, size), (-size, 0), (0, -size)]
outline = cq.Sketch().rect(30, 30).rect(2 * size, 10).rect(10, 2 * size).push(motors).circle(9).circle(2.5, mode="s")
outline = outline.reset().rarray(20, 20, 2, 2).circle(1.6, mode="s").reset().clean()
part = cq.Workplane().placeSketch(outline).extrude(3)
finish(part.val())
