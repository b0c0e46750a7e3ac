output bushing = cylinder(d=30, z=3) + cylinder(d=20, z=3..33)
  |> drill(d=10)
