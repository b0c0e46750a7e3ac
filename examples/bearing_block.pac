plan "Bearing block"

param bore: Length = 32mm in 22mm..35mm  "Outside diameter of the bearing"
param height: Length = 36mm in 34mm..40mm  "Height of the shaft"

foot = box(x=104, y=30, z=12)
tower = box(x=56, y=30, z=height + 26)

block = foot + tower
  |> chamfer(edges(along=Y, side=Z), size=8)
  |> fillet(edges(along=Y, z=12, convex=false), r=4)
  |> drill(d=bore - 8, at=(0, height), toward=Y)
  |> drill(d=bore, at=(0, height), toward=Y, depth=10, fit="H7")
  |> drill(screw="M8", at=[(-42, 0), (42, 0)])
  |> drill(thread="M4", at=[(-21, height), (21, height)], toward=Y, depth=12, thread_depth=9)
  |> style(name="Bearing block", material="aluminium", color="#9fb4c7")

expect count(block, holes(thread="M4")) == 2

output block
output sheet = drawing(
  block,
  dims=[dimension(holes(d=bore), faces(side=-Z), tolerance=0.02)],
  notes=["GENERAL TOLERANCES ISO 2768-m", "BREAK SHARP EDGES"],
)
