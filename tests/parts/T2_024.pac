use "star"
output gear = extrude(star(16, 22.5, 16.875), z=8) + cylinder(d=16, z=20)
  |> drill(d=8)
