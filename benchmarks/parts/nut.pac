param size: Length = 8
output part = extrude(ngon(6, d=19.6), z=size) |> drill(d=10)
