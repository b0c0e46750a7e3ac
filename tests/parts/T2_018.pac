use "star"
output gear = extrude(star(16, 20, 16), z=8) |> drill(d=10)
