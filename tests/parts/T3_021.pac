output flange = cylinder(d=80, z=16)
  |> drill(d=32)
  |> drill(d=9, at=ring(6, d=55))
  - extrude(circle(d=50) - circle(d=38), z=14..16)
