plan "Bearing bracket"

param bore: Length = 22mm in 12mm..32mm  "Bearing diameter"
param height: Length = 38mm in 34mm..60mm  "Height of the shaft"

base = extrude(rect(u=96, v=40, round=10), z=0..8)
boss = cylinder(d=bore + 14, y=-14..14, at=(0, height))
web = extrude(polygon([(-27, 8), (27, 8), (8, height), (-8, height)]), y=-5..5)

bracket = base + web + boss
  |> fillet(edges(on=[base, web]), r=3)
  |> drill(d=bore, at=(0, height), toward=Y, csink_d=bore + 2)
  |> drill(d=6.6, at=grid(2, 2, dx=76, dy=20), cbore_d=11, cbore_depth=3)
  |> style(color="steelblue")

expect count(bracket, holes(d=6.6, through=true)) == 4
output bracket
