output flywheel = cylinder(d=120, z=20) + cylinder(d=40, z=20..30)
  |> drill(d=22, at=ring(6, d=70))
  |> drill(d=16)
