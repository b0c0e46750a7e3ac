param size: Length = 50
output part = cylinder(d=50, z=5) + cylinder(d=30, z=size) + cylinder(d=50, z=size - 5 .. size)
  |> drill(d=20)
  |> drill(d=6, at=ring(4, d=39))
