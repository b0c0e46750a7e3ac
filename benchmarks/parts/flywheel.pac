param size: Length = 20
output part = cylinder(d=120, z=size) + cylinder(d=40, z=size .. size + 10)
  |> drill(d=22, at=ring(6, d=70))
  |> drill(d=16)
