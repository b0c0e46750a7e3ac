output spool = cylinder(d=50, z=5) + cylinder(d=30, z=50) + cylinder(d=50, z=45..50)
  |> drill(d=20)
  |> drill(d=6, at=ring(4, d=40))
