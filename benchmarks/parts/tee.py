import cadquery as cq
from baseline import argument, finish

size = argument()
run, branch = cq.Workplane("YZ"), cq.Workplane()
body = run.circle(15).extrude(50, both=True).union(branch.circle(15).extrude(size))
part = body.cut(run.circle(12).extrude(50, both=True)).cut(branch.circle(12).extrude(size))
finish(part.val())
