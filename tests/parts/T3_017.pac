output cross = cylinder(d=30, x=centered(100)) + cylinder(d=30, z=centered(100))
  |> drill(d=24, toward=X)
  |> drill(d=24)
