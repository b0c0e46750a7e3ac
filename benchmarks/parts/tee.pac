param size: Length = 50
output part = cylinder(d=30, x=centered(100)) + cylinder(d=30, z=size)
  |> drill(d=24, toward=X)
  |> drill(d=24, from=(0, 0, 0), toward=Z)
