plan "Shaft"

param d: Length = 8mm in 6mm..12mm
param length: Length = 50mm in 40mm..80mm
param collar: Length = 7mm in 5mm..12mm  "The height of the collar that the gear rests on"

output shaft = cylinder(d=d, z=length) + cylinder(d=d + 4, z=collar .. collar + 2)
  - box(x=d / 2 - 1 .. d, y=d, z=length - 12 .. length)
  |> style(material="steel", color="#7d8894")
