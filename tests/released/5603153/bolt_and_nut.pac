plan "Bolt and nut"
use "std/threads"

param d: Length = 8mm in [6mm, 8mm, 10mm, 12mm]  "Nominal diameter"
param length: Length = 25mm in 25mm..60mm
param grip: Length = 10mm in 3mm..12mm  "From the head to the nut"
param clearance: Length = 0.2mm in 0.05mm..0.4mm  "Between the threads, on the diameter"

bolt = hex_bolt(d, length) |> style(color="#9fb0c0")
nut = hex_nut(d, z=-grip - nut_height(d), clearance=clearance) |> style(color="#d9a441")

expect size(bolt).z ~= length + head_height(d)
expect overlap(bolt, nut) ~= 0, "the threads clash"
expect overlap(bolt, move(nut, z=coarse_pitch(d) / 2)) > 1mm3, "the nut slides without turning"
output bolt
output nut
