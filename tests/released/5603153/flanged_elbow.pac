plan "Flanged elbow"

param bore: Length = 50mm in 25mm..80mm
param wall: Length = 4mm in 3mm..6mm
param bolts: Int = 8 in [4, 6, 8]

outside = bore + 2 * wall
bend_r = 1.25 * outside
reach = bend_r + 32mm
flange_d = outside + 62mm

# It stands on z=0, with a raised face for the gasket and a hub to weld to.
flange = cylinder(d=flange_d, z=2..14)
  |> chamfer(edges(), size=1)
  + cylinder(d=outside + 18, z=0..2)
  + cone(d1=outside + 14, d2=outside, z=14..28)
  |> drill(d=bore)
  |> drill(d=11, at=ring(bolts, d=flange_d - 22, start=180deg / bolts))

bend = pipe(path([(0, 0, 28), (0, 0, reach), (reach - 28, 0, reach)], round=bend_r), d=outside, wall=wall)
far_flange = flange |> rotate(-90deg, axis=Y) |> move(x=reach, z=reach)

elbow = flange + bend + far_flange
  |> style(color="#c4553f")

expect volume(elbow) ~= 2 * volume(flange) + pi * (bore + wall) * wall * (8mm + pi / 2 * bend_r)
expect count(elbow, holes(d=11, through=true)) == 2 * bolts
output elbow
