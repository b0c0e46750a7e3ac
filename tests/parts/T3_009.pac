use "star"
output gears = cylinder(d=16, z=40) + extrude(star(24, 27, 22), z=3..13) + extrude(star(14, 16, 13), z=20..30)
  |> drill(d=8)
