plan "Handwheel"

param d: Length = 160mm in 120mm..240mm  "Over the rim"
param spokes: Int = 5 in 3..6
param shaft: Length = 12mm in 8mm..16mm  "The side of the square shaft"
param dish: Length = 22mm in 10mm..30mm  "How far the rim stands above the spokes' roots"

grip_d = 18mm
rim_r = (d - grip_d) / 2

hub = cylinder(d=40, z=-14..14) |> fillet(edges(), r=3)
rim = torus(ring_r=rim_r, tube_d=grip_d, at=(0, 0, dish))
course = path([(10, 0, 0), (30, 0, 0), (rim_r, 0, dish)], round=25)
spoke = sweep(ellipse(u=15, v=9), course)

wheel = hub + rim + around(spoke, spokes)
  - extrude(rect(u=shaft, v=shaft, round=1), z=-14..14)
  |> style(color="#3f8f6b")

expect size(wheel) ~= (d, d, 14 + dish + grip_d / 2)
expect len(pieces(wheel - hub - rim)) == spokes
output wheel
