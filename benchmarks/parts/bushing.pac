param size: Length = 30
output part = cylinder(d=30, z=3) + cylinder(d=20, z=3 .. 3 + size)
  |> drill(d=10)
