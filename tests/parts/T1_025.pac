output washer = cylinder(d=50, z=4) |> drill(d=25)
