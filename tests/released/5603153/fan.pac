plan "Ducted fan"

param d: Length = 120mm in 80mm..160mm  "Over the ring"
param blades: Int = 7 in 3..9
param depth: Length = 24mm in 18mm..30mm
param wrap: Angle = 38deg in 20deg..50deg  "How far round each blade winds"

hub_d = 0.35 * d
ring_t = 2mm
blade_t = 3mm

hub = cylinder(d=hub_d, z=0 .. depth + 6)
  |> fillet(edges(side=Z), r=6)
shroud = extrude(circle(d=d) - circle(d=d - 2 * ring_t), z=0..depth)

# A twisted blade is steep at the hub and shallow at the tip, so it pushes evenly along its length.
reach = hub_d / 2 - 1 .. d / 2 - ring_t / 2
blade = extrude(rect(u=reach, v=blade_t), z=1 .. depth - 1, twist=wrap)

fan = hub + shroud + around(blade, blades)
  |> drill(d=5, toward=Z, depth=depth)
  |> style(color="#6f86c9")

# Twisting keeps the area of every level.
between = rect(u=0..d, v=blade_t) & circle(d=d - 2 * ring_t) - circle(d=hub_d)
bore = pi * (2.5mm)**2 * depth
expect volume(fan) ~= volume(hub) + volume(shroud) + blades * area(between) * (depth - 2) - bore
expect count(fan, holes(d=5, through=false)) == 1
output fan
