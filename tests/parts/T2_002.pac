output nut = extrude(ngon(6, d=19.6), z=8) |> drill(d=10)
